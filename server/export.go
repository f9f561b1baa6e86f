package server

import (
	"cmp"
	"net/http"

	"shorten/internal/service"
	"shorten/internal/transfer"
)

// SendExport answers with the caller's links in the format that the query names,
// unless it returns an error.
func (s *Server) SendExport(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	query, err := parameters(r, "format")
	if err != nil {
		return err
	}
	format, mediaType := cmp.Or(query.Get("format"), "jsonl"), "text/csv; charset=utf-8"
	if format == "jsonl" {
		mediaType = "application/jsonl"
	}
	records, err := s.Records(r.Context(), who, format)
	if err != nil {
		return err
	}
	patient := NewLongTransfer(w, r)
	defer patient.Done()
	file, err := transfer.NewWriter(patient, format)
	if err != nil {
		return err
	}
	offerDownload(w, mediaType, format)
	started := false
	for record, err := range records {
		if err != nil && !started {
			return err
		}
		started = true
		if err != nil {
			_ = s.Problem(err) // It logs.
		}
		if err != nil || file.Write(record) != nil {
			// A cut connection shows the client that the file is not whole.
			panic(http.ErrAbortHandler)
		}
	}
	if file.Flush() != nil {
		panic(http.ErrAbortHandler)
	}
	return nil
}
