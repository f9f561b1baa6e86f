package service

import (
	"context"
	"io"
	"strings"

	"shorten/internal/api"
	"shorten/internal/hook"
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
func (s *Service) Import(ctx context.Context, who Caller, file io.Reader, o ImportOptions, progress func(api.ImportReport)) (api.ImportReport, error) {
	if err := who.NeedAdmin(); err != nil {
		return api.ImportReport{}, err
	}
	section, inPlace := file.(*io.SectionReader)
	if !inPlace {
		spool, err := s.store.Scratch()
		if err != nil {
			return api.ImportReport{}, err
		}
		defer spool.Close()
		size, err := io.Copy(spool, file)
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
	job := importJob{Service: s, who: who, target: s.store, origins: origins{}, progress: progress}
	job.report = api.ImportReport{
		Format: source.Format(), Program: source.Program(), DryRun: o.DryRun,
		Problems: []api.RowProblem{}, Unused: source.Unused(),
		Warned: int64(len(source.Warnings())), Warnings: append([]api.RowProblem{}, source.Warnings()...),
	}
	if o.DryRun {
		dryRun, err := s.store.StartDryRun(s.config.NewEngine)
		if err != nil {
			return api.ImportReport{}, err
		}
		defer dryRun.Close()
		job.target = dryRun
	}
	ctx, announce := s.hooks.StartImport(ctx, who.Actor)
	err = job.run(ctx, source)
	announce(hook.Import{Created: job.report.Created, Done: err == nil})
	if err != nil {
		if job.report.Rows() == 0 && job.report.ID == "" {
			return api.ImportReport{}, err
		}
		job.report.Error = s.Problem(err).Detail
	}
	job.report.Done = true
	return job.report, nil
}
