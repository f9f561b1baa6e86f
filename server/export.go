package server

import (
	"cmp"
	"io"
	"net/http"
	"net/url"
	"strings"

	"shorten/internal/service"
	"shorten/internal/static"
	"shorten/internal/transfer"
	"shorten/store"
)

// An export is a file that is ready to be written. One with no extension is shown, and not saved.
type export struct {
	mediaType, extension string
	write                func(io.Writer) error
}

// SendExport answers with the caller's links in the format that the query names,
// unless it returns an error.
func (s *Server) SendExport(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	file, err := s.chooseExport(r, who)
	if err != nil {
		return err
	}
	if file.extension == "" {
		setType(w, file.mediaType)
	} else {
		offerDownload(w, file.mediaType, file.extension)
	}
	return s.sendLong(w, r, who, file.write)
}

func (s *Server) chooseExport(r *http.Request, who service.Caller) (export, error) {
	query, err := parameters(r, "format", "clicks", "domain", "report")
	if err != nil {
		return export{}, err
	}
	name := cmp.Or(query.Get("format"), "jsonl")
	if format, ok := static.Named(name); ok {
		return s.staticExport(r, who, format, query)
	}
	mediaType, ok := map[string]string{"jsonl": "application/jsonl", "csv": "text/csv; charset=utf-8"}[name]
	if !ok {
		return export{}, store.Invalid("format", "the format is jsonl, csv, nginx, caddy, netlify or html, not %.20q", name)
	}
	for _, parameter := range []string{"domain", "report"} {
		if query.Has(parameter) {
			return export{}, store.Invalid(parameter, "%s is for the formats nginx, caddy, netlify and html; %s has every link", parameter, name)
		}
	}
	clicks, err := boolParameter(query, "clicks")
	if err != nil {
		return export{}, err
	}
	records, err := s.Records(r.Context(), who, name, clicks || !query.Has("clicks"))
	return export{mediaType, name, func(w io.Writer) error {
		file, err := transfer.NewWriter(w, name)
		if err != nil {
			return err
		}
		for record, err := range records {
			if err != nil {
				return err
			}
			if err := file.Write(record); err != nil {
				return err
			}
		}
		return file.Flush()
	}}, err
}

func (s *Server) staticExport(r *http.Request, who service.Caller, format static.Format, query url.Values) (export, error) {
	report, err := boolParameter(query, "report")
	if err != nil {
		return export{}, err
	}
	site, err := s.Site(r.Context(), who, query.Get("domain"), cmp.Or(s.config.Status, http.StatusMovedPermanently))
	if report {
		return export{"text/plain; charset=utf-8", "", func(w io.Writer) error {
			lines := &watchedWriter{Writer: w}
			err := format.Report(lines, site)
			if err == nil && !lines.started && strings.Contains(r.Header.Get("Accept"), "text/html") {
				_, err = io.WriteString(w, "Nothing is left out.\n") // An empty page would look like a failure.
			}
			return err
		}}, err
	}
	return export{format.MediaType, format.Extension, func(w io.Writer) error { return format.Write(w, site) }}, err
}
