package web

import (
	"io"
	"mime/multipart"
	"net/url"
	"strings"

	"shorten/internal/api"
	"shorten/internal/transfer"
	"shorten/server"
)

const shownProblems = 1000

type importView struct {
	form
	Orders []choice
	Report api.ImportReport
}

func (c *call) importView(values url.Values, problem error) *importView {
	return &importView{
		form:   c.form(values, problem, "file", "column", "date_order", "encoding"),
		Orders: choices(values.Get("date_order"), "", "As the file shows", "dmy", "Day first", "mdy", "Month first"),
	}
}

func (c *call) importForm() error {
	if err := c.who.Need(); err != nil {
		return err
	}
	return c.showImport(nil, nil)
}

func (c *call) showImport(values url.Values, problem error) error {
	view := c.importView(values, problem)
	c.render(view.status(), "import", "Import", view)
	return nil
}

// upload sends its page in pieces, so that a long import shows how far it is.
func (c *call) upload() error {
	if err := c.who.Need(); err != nil {
		return err
	}
	if err := server.LimitBody(c.w, c.r, transfer.MaxFile); err != nil {
		return err
	}
	patient := server.NewPatient(c.w, c.r)
	defer patient.Done()
	c.r.Body = io.NopCloser(patient)
	values, file, err := c.readUpload()
	if err != nil {
		return err
	}
	options, err := importOptions(values)
	if err != nil {
		// A browser shows no answer until it has sent all.
		_, _ = io.Copy(io.Discard, file)
		return c.showImport(values, err)
	}

	view := c.importView(values, nil)
	started := false
	write := func(piece string) {
		html, err := c.html(piece, c.page("import", "Import", view))
		if err != nil {
			_ = c.srv.Problem(err) // for the log
		}
		_, _ = io.WriteString(patient, html) // If the browser has left, the context ends.
	}
	progress := func(report api.ImportReport) {
		problems := append(view.Report.Problems, report.Problems...)
		view.Report = report
		view.Report.Problems = problems[:min(len(problems), shownProblems)]
		if !started {
			started = true
			setHeaders(c.w, false)
			c.w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the pieces back
			write("import-start")
		}
		write("import-progress")
	}
	report, err := c.srv.Import(c.r.Context(), c.who, file, options, progress)
	switch {
	case err != nil && !started:
		return c.showImport(values, err)
	case err != nil:
		report.Error = c.srv.Problem(err).Detail
	}
	progress(report)
	write("import-end")
	return nil
}

// readUpload reads up to the file, which comes last so that it need not be held anywhere.
func (c *call) readUpload() (url.Values, io.Reader, error) {
	parts, err := c.r.MultipartReader()
	if err != nil {
		return nil, nil, errMalformedForm
	}
	const mostFields, longestField = 8, 64 << 10
	values := url.Values{}
	for range mostFields {
		part, err := parts.NextPart()
		if err != nil {
			break
		}
		if part.FormName() == "file" {
			return values, lastPart{part, parts}, nil
		}
		text, err := io.ReadAll(io.LimitReader(part, longestField+1))
		if err != nil || len(text) > longestField {
			break
		}
		values.Set(part.FormName(), strings.TrimSpace(string(text)))
	}
	return nil, nil, errMalformedForm
}

// lastPart fails if a field follows, which might have asked for a dry run.
type lastPart struct {
	part  io.Reader
	parts *multipart.Reader
}

func (l lastPart) Read(b []byte) (int, error) {
	n, err := l.part.Read(b)
	if err == io.EOF {
		if _, err = l.parts.NextPart(); err == nil {
			err = errMalformedForm
		}
	}
	return n, err
}

func importOptions(values url.Values) (o server.ImportOptions, err error) {
	o.DryRun, o.DateOrder, o.Encoding = values.Get("dry_run") != "", values.Get("date_order"), values.Get("encoding")
	for line := range strings.Lines(values.Get("column")) {
		if line = strings.TrimSpace(line); line != "" && err == nil {
			err = o.MapColumn(line)
		}
	}
	return o, err
}
