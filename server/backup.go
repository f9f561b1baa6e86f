package server

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"shorten/internal/service"
)

// SendBackup answers with a consistent copy of the data, unless it returns an error.
func (s *Server) SendBackup(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	long := NewLongTransfer(w, r)
	defer long.Done()
	backup, size, err := s.Backup(r.Context(), who)
	if err != nil {
		return err
	}
	defer backup.Close()
	offerDownload(w, "application/octet-stream", "db")
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	// If the copy fails, the client can tell from Content-Length.
	if _, err := io.CopyBuffer(long, backup, make([]byte, 256<<10)); err != nil {
		s.log.Warn("a backup was not downloaded in full", "error", err)
	}
	return nil
}

func offerDownload(w http.ResponseWriter, mediaType, extension string) {
	setType(w, mediaType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="shorten-%s.%s"`, time.Now().UTC().Format(time.DateOnly), extension))
}

func (h *Handler) postVerify(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	long := NewLongTransfer(w, r)
	report, err := h.Verify(who)
	long.Done()
	return reply(w, report, err)
}
