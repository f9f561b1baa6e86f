package server

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"shorten/internal/api"
	"shorten/internal/transfer"
	"shorten/store"
)

// ImportOptions say how a file is read, and whether anything is stored.
type ImportOptions struct {
	transfer.Options
	DryRun bool
}

// MapColumn adds a mapping written as Header=field.
func (o *ImportOptions) MapColumn(mapping string) error {
	at := strings.LastIndexByte(mapping, '=')
	if at < 0 {
		return store.Invalid("column", "a column is mapped as Header=field, not %.80q", mapping)
	}
	if o.Columns == nil {
		o.Columns = map[string]string{}
	}
	o.Columns[mapping[:at]] = mapping[at+1:]
	return nil
}

// maxReportedProblems bounds a report that is not streamed.
const maxReportedProblems = 1000

// Import reads another shortener's export. If progress is given, it gets a
// report after each step, with the problems and warnings since the last; otherwise
// the final report holds the first thousand of each. An error means that no row was
// read. The file is first copied to a scratch file, unless it is an *io.SectionReader.
func (s *Server) Import(ctx context.Context, who Caller, file io.Reader, o ImportOptions, progress func(api.ImportReport)) (api.ImportReport, error) {
	if err := who.Need(); err != nil {
		return api.ImportReport{}, err
	}
	section, inPlace := file.(*io.SectionReader)
	if !inPlace {
		spool, err := s.store.Scratch()
		if err != nil {
			return api.ImportReport{}, err
		}
		defer spool.Close()
		size, err := io.Copy(spool, uploadReader{file})
		if err != nil {
			return api.ImportReport{}, store.DiskError(err)
		}
		section = io.NewSectionReader(spool, 0, size)
	}
	o.Domains = s.config.Domains
	source, err := transfer.Open(section, section.Size(), o.Options)
	if err != nil {
		return api.ImportReport{}, err
	}
	job := importJob{Server: s, who: who, target: s.store, origins: origins{}, progress: progress}
	job.report = api.ImportReport{
		Format: source.Format(), Program: source.Program(), DryRun: o.DryRun,
		Problems: []api.RowProblem{}, Warnings: []api.RowProblem{}, Unused: source.Unused(),
	}
	if o.DryRun {
		rehearsal, err := s.store.Rehearse()
		if err != nil {
			return api.ImportReport{}, err
		}
		defer rehearsal.Close()
		job.target = rehearsal
	}
	if err := job.run(ctx, source); err != nil {
		if job.report.Created+job.report.Unchanged+job.report.Failed == 0 {
			return api.ImportReport{}, err
		}
		job.report.Error = s.Problem(err).Detail
	}
	job.report.Done = true
	return job.report, nil
}

type uploadReader struct{ io.Reader }

func (u uploadReader) Read(b []byte) (int, error) {
	n, err := u.Reader.Read(b)
	if err == io.EOF {
		return n, err
	}
	return n, unreadable(err)
}

func (h *Handler) postImport(w http.ResponseWriter, r *http.Request, who Caller) error {
	if err := who.Need(); err != nil {
		return err
	}
	o, err := importOptions(r)
	if err != nil {
		return err
	}
	if err := LimitBody(w, r, transfer.MaxFile); err != nil {
		return err
	}
	patient := NewPatient(w, r)
	defer patient.Done()
	var progress func(api.ImportReport)
	if r.Header.Get("Accept") == api.ImportStream {
		progress = func(report api.ImportReport) {
			setType(w, api.ImportStream)
			_ = json.NewEncoder(patient).Encode(report) // If the client has left, the context ends.
		}
	}
	report, err := h.Import(r.Context(), who, patient, o, progress)
	if err != nil || progress == nil {
		patient.Done()
		return reply(w, report, err)
	}
	progress(report)
	return nil
}

func importOptions(r *http.Request) (o ImportOptions, err error) {
	query, err := parameters(r, "dry_run", "column", "date_order", "encoding")
	if err != nil {
		return o, err
	}
	o.DateOrder, o.Encoding = query.Get("date_order"), query.Get("encoding")
	for _, mapping := range query["column"] {
		if err := o.MapColumn(mapping); err != nil {
			return o, err
		}
	}
	o.DryRun, err = boolParameter(query, "dry_run")
	return o, err
}
