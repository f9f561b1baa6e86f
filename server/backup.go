package server

import (
	"errors"
	"fmt"
	"io"
	"net/http"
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
	backup, err := file.Snapshot()
	if err != nil {
		return err
	}
	defer backup.Close()
	offerDownload(w, "application/octet-stream", "db")
	w.Header().Set("Content-Length", strconv.FormatInt(backup.Size, 10))
	// The client sees by the length if this fails.
	if _, err := io.CopyBuffer(patient, backup, make([]byte, 256<<10)); err != nil {
		s.log.Warn("a backup was not downloaded in full", "error", err)
	}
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
