package service

import (
	"context"
	"errors"
	"io"
	"net/http"

	"shorten/internal/api"
	"shorten/store"
)

// Backup starts a consistent copy of the data, which must be closed.
func (s *Service) Backup(ctx context.Context, who Caller) (backup io.ReadCloser, size int64, err error) {
	backups, err := s.backupsFor(who, store.RoleBackup)
	if err != nil {
		return nil, 0, err
	}
	s.store.FlushClicks(ctx)
	return backups.Backup()
}

// Verify checks all of the data.
func (s *Service) Verify(who Caller) (store.Report, error) {
	backups, err := s.backupsFor(who, store.RoleAdmin)
	if err != nil {
		return store.Report{}, err
	}
	report, err := backups.Verify()
	if errors.Is(err, store.ErrDamaged) { // Problem would keep the details for the log.
		return report, api.Problemf(http.StatusInternalServerError, "%v", err)
	}
	return report, err
}

// CanBackUp reports whether Backup and Verify work on this server's engine.
func (s *Service) CanBackUp() bool {
	_, err := s.store.Backups()
	return err == nil
}

func (s *Service) backupsFor(who Caller, role store.Role) (store.Backuper, error) {
	if err := who.Need(role); err != nil {
		return nil, err
	}
	return s.store.Backups()
}
