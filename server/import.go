package server

import (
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
	return sendReports(w, r, long, func(progress func(api.ImportReport)) (api.ImportReport, error) {
		return h.Import(r.Context(), who, uploadReader{long}, o, progress)
	})
}

func importOptions(r *http.Request) (o service.ImportOptions, err error) {
	query, err := parameters(r, "dry_run", "update", "column", "date_order", "encoding")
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
	if o.Update, err = boolParameter(query, "update"); err != nil {
		return o, err
	}
	o.DryRun, err = boolParameter(query, "dry_run")
	return o, err
}
