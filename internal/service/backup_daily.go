package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// keptBackups is how many daily backups stay.
const keptBackups = 14

// backUpAndReport is backUpDaily, and tells the webhooks if that fails.
func (s *Service) backUpAndReport(ctx context.Context, dir string) error {
	err := s.backUpDaily(dir, time.Now())
	if err != nil {
		s.hooks.BackupFailed(ctx, err)
	}
	return err
}

// backUpDaily saves a verified backup in dir unless the day has one, and removes the oldest.
func (s *Service) backUpDaily(dir string, now time.Time) error {
	backups, err := s.store.Backups()
	if err != nil {
		return err
	}
	// The mark keeps apart the backups of different data files in one folder.
	mark := sha256.Sum256(s.store.Codes().Secret)
	prefix := fmt.Sprintf("shorten-%x-", mark[:4])
	path := filepath.Join(dir, prefix+now.UTC().Format(time.DateOnly)+".db")
	if info, err := os.Stat(path); err == nil {
		s.metrics.lastBackup.Set(float64(info.ModTime().Unix()))
		return nil
	}
	report, err := backups.SaveBackup(path)
	if err != nil {
		return err
	}
	s.metrics.lastBackup.SetToCurrentTime()
	s.log.Info("backup written", "file", path, "links", report.Links)
	names, err := fs.Glob(os.DirFS(dir), prefix+"[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].db")
	for _, old := range names[:max(len(names)-keptBackups, 0)] {
		err = errors.Join(err, os.Remove(filepath.Join(dir, old)))
	}
	return err
}
