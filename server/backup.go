package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// DataFile returns the data file, or says whose job backups are instead.
func (s *Server) DataFile() (*store.File, error) {
	file, ok := s.store.Engine().(*store.File)
	if !ok {
		return nil, store.Refuse(store.ErrUnsupported, "this server's data is in PostgreSQL: back it up with pg_dump, and check it with amcheck")
	}
	return file, nil
}

func (s *Server) fileFor(who Caller) (*store.File, error) {
	if err := who.Need(); err != nil {
		return nil, err
	}
	return s.DataFile()
}

// Backup answers with a consistent copy of the data file, unless it returns an error.
func (s *Server) Backup(w http.ResponseWriter, r *http.Request, who Caller) error {
	file, err := s.fileFor(who)
	if err != nil {
		return err
	}
	patient := NewPatient(w, r)
	defer patient.Done()
	s.store.Settle(r.Context())
	backup, err := file.Copy()
	if err != nil {
		return err
	}
	defer backup.Close()
	info, err := backup.Stat()
	if err != nil {
		return err
	}
	offerDownload(w, "application/octet-stream", "db")
	w.Header().Set("Content-Length", strconv.FormatInt(info.Size(), 10))
	// The client sees by the length if this fails.
	_, _ = io.CopyBuffer(patient, io.LimitReader(backup, info.Size()), make([]byte, 256<<10))
	return nil
}

func offerDownload(w http.ResponseWriter, mediaType, extension string) {
	setType(w, mediaType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="shorten-%s.%s"`, time.Now().UTC().Format(time.DateOnly), extension))
}

func (h *Handler) postVerify(w http.ResponseWriter, r *http.Request, who Caller) error {
	file, err := h.fileFor(who)
	if err != nil {
		return err
	}
	patient := NewPatient(w, r)
	report, err := file.Verify()
	patient.Done()
	if errors.Is(err, store.ErrDamaged) {
		return api.Problemf(http.StatusInternalServerError, "%v", err)
	}
	return reply(w, report, err)
}

// keptBackups is how many daily backups stay.
const keptBackups = 14

// KeepBackups keeps a verified backup of each day in dir, until ctx ends.
func (s *Server) KeepBackups(ctx context.Context, dir string) {
	for {
		if err := s.backUpDaily(dir, time.Now()); err != nil {
			s.log.Error("the daily backup failed, and will be tried again in an hour", "error", err)
		}
		select {
		case <-time.After(time.Hour):
		case <-ctx.Done():
			return
		}
	}
}

func (s *Server) backUpDaily(dir string, now time.Time) error {
	file, err := s.DataFile()
	if err != nil {
		return err
	}
	// The mark keeps apart the backups of different data files in one folder.
	mark := sha256.Sum256(file.Codes().Secret)
	prefix := fmt.Sprintf("shorten-%x-", mark[:4])
	path := filepath.Join(dir, prefix+now.UTC().Format(time.DateOnly)+".db")
	if info, err := os.Stat(path); err == nil {
		s.metrics.lastBackup.Set(float64(info.ModTime().Unix()))
		return nil
	}
	backup, err := file.Copy()
	if err != nil {
		return err
	}
	defer backup.Close()
	report, err := store.SaveBackup(backup, path)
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
