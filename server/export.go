package server

import (
	"cmp"
	"net/http"

	"shorten/internal/api"
	"shorten/internal/transfer"
	"shorten/store"
)

// Export answers with every link that the caller may see, oldest first, in the
// format that the query names, unless it returns an error.
func (s *Server) Export(w http.ResponseWriter, r *http.Request, who Caller) error {
	q, err := s.query(who, api.LinkQuery{State: string(store.AnyState), Sort: "oldest"})
	if err != nil {
		return err
	}
	query, err := parameters(r, "format")
	if err != nil {
		return err
	}
	format, mediaType := cmp.Or(query.Get("format"), "jsonl"), "text/csv; charset=utf-8"
	if format == "jsonl" {
		// It holds the hashes of passwords.
		if mediaType = "application/jsonl"; who.Need() != nil {
			return api.Problemf(http.StatusForbidden, "the JSON Lines export is for admins; ask for the format csv")
		}
	}
	patient := NewPatient(w, r)
	defer patient.Done()
	file, err := transfer.NewWriter(patient, format)
	if err != nil {
		return err
	}
	offerDownload(w, mediaType, format)
	started := false
	for l, err := range s.store.All(r.Context(), q) {
		if err != nil && !started {
			return err
		}
		if started = true; err != nil {
			_ = s.Problem(err) // It logs.
			// A cut connection shows the client that the file is not whole.
			panic(http.ErrAbortHandler)
		}
		if file.Write(api.Record{Link: s.show(l), PasswordHash: l.PasswordHash}) != nil {
			panic(http.ErrAbortHandler)
		}
	}
	if file.Flush() != nil {
		panic(http.ErrAbortHandler)
	}
	return nil
}
