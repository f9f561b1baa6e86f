package server

import (
	"encoding/json"
	"io"
	"net/http"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/internal/transfer"
)

// An uploadReader reports a failed read as the client's fault.
type uploadReader struct{ io.Reader }

func (u uploadReader) Read(b []byte) (int, error) {
	n, err := u.Reader.Read(b)
	if err == io.EOF {
		return n, err
	}
	return n, unreadable(err)
}

func (h *Handler) postImport(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	if err := who.NeedAdmin(); err != nil {
		return err
	}
	o, err := importOptions(r)
	if err != nil {
		return err
	}
	if err := LimitBody(w, r, transfer.MaxFile); err != nil {
		return err
	}
	long := NewLongTransfer(w, r)
	defer long.Done()
	var progress func(api.ImportReport)
	if r.Header.Get("Accept") == api.ImportStream {
		progress = func(report api.ImportReport) {
			setType(w, api.ImportStream)
			_ = json.NewEncoder(long).Encode(report) // If the client has left, the context ends.
		}
	}
	report, err := h.Import(r.Context(), who, uploadReader{long}, o, progress)
	if err != nil || progress == nil {
		long.Done()
		return reply(w, report, err)
	}
	progress(report)
	return nil
}

func importOptions(r *http.Request) (o service.ImportOptions, err error) {
	query, err := parameters(r, "dry_run", "column", "date_order", "encoding")
	if err != nil {
		return o, err
	}
	o.DateOrder = query.Get("date_order")
	o.Encoding = query.Get("encoding")
	for _, mapping := range query["column"] {
		if err := o.MapColumn(mapping); err != nil {
			return o, err
		}
	}
	o.DryRun, err = boolParameter(query, "dry_run")
	return o, err
}
