package web

import (
	"context"
	"encoding/base64"
	"html/template"
	"io"
	"net/url"
	"time"

	"shorten/internal/api"
	"shorten/internal/once"
	"shorten/internal/transfer"
	"shorten/server"
)

// An importView is the data of the import page: its form, and the result so far.
type importView struct {
	form
	importResult
	Orders   []choice
	Download template.URL
	Again    *importAgain
	Updates  []bulkRow
}

// An importAgain is the form that imports the file of a dry run. It holds the
// file itself, so that the server need not, and any node can answer it.
type importAgain struct {
	Options url.Values
	File    string // in base64, or empty if it is larger than largestKeptFile
}

const largestKeptFile = 1 << 20

func newImportGuard(srv *server.Server) *once.Guard[importResult] {
	return once.New(once.Options[importResult]{
		Keep: time.Minute, Timeout: 6 * time.Hour, Capacity: 4, Receipts: srv.Receipts("imports"), Abridge: importResult.counts,
	})
}

func (c *call) importView(values url.Values, problem error) *importView {
	if problem != nil {
		reworded := *c.srv.Problem(problem)
		reworded.Detail = reworded.Reword(reworded.Detail, onThisPage)
		problem = &reworded
	}
	return &importView{
		form:   c.form(values, problem, "file", "column", "date_order", "encoding"),
		Orders: choices(values.Get("date_order"), "", "As the file shows", "dmy", "Day first", "mdy", "Month first"),
	}
}

// onThisPage says how an option of an import is given in its form.
func onThisPage(option, value string) string {
	switch option {
	case "column":
		return "write " + value + " under Columns"
	case "date_order":
		return "choose “" + map[string]string{"dmy": "Day first", "mdy": "Month first"}[value] + "” under Dates"
	case "encoding":
		return "write " + value + " under Encoding"
	}
	return api.AsParameter(option, value)
}

func (c *call) importForm() error {
	if err := c.who.NeedAdmin(); err != nil {
		return err
	}
	return c.showImport(nil, nil)
}

func (c *call) showImport(values url.Values, problem error) error {
	view := c.importView(values, problem)
	c.render(view.status(), "import", "Import", view)
	return nil
}

func (c *call) upload() error {
	if err := c.who.NeedAdmin(); err != nil {
		return err
	}
	if err := server.LimitBody(c.w, c.r, transfer.MaxFile); err != nil {
		return err
	}
	scratch, err := c.srv.Scratch()
	if err != nil {
		return err
	}
	defer scratch.Close()
	long := server.NewLongTransfer(c.w, c.r)
	defer long.Done()
	c.r.Body = io.NopCloser(long)
	u, err := c.receive(scratch)
	if err != nil {
		return err
	}
	return c.runImport(u, long)
}

// runImport sends its page in pieces, so that a long import shows how far it is.
func (c *call) runImport(u upload, w io.Writer) error {
	options, err := importOptions(u.values)
	if err != nil {
		return c.showImport(u.values, err)
	}
	view := c.importView(u.values, nil)
	stream := importStream{call: c, to: w, view: view}
	result, err := c.imports.Do(c.r.Context(), u.key, func(ctx context.Context) (result importResult, err error) {
		last, err := c.srv.Import(ctx, c.who, u.file, options, func(step api.ImportReport) {
			result.add(step)
			view.importResult = result
			stream.send("import-progress")
		})
		if err != nil {
			return result, err
		}
		result.add(last)
		return result, nil
	})
	if err != nil && !stream.started {
		return c.showImport(u.values, err)
	}
	view.importResult = result
	if err != nil {
		view.Report.Error = c.srv.Problem(err).Detail
	}
	view.Download = dataURL("text/csv;charset=utf-8", result.LeftOut)
	view.Updates = c.bulkRows(result.Report.Links)
	if options.DryRun {
		view.Again = offerAgain(u)
	}
	stream.send("import-end")
	return nil
}

// offerAgain returns the form that repeats a dry run as a real import.
func offerAgain(u upload) *importAgain {
	again := &importAgain{Options: with(with(u.values, "dry_run"), once.Field)}
	if u.file.Size() <= largestKeptFile {
		if content, err := io.ReadAll(io.NewSectionReader(u.file, 0, u.file.Size())); err == nil {
			again.File = base64.RawURLEncoding.EncodeToString(content)
		}
	}
	return again
}

// An importStream sends the pieces of an import's page. It starts with the first
// of them, so that a file that cannot be read still gets a status of its own.
type importStream struct {
	*call
	to      io.Writer
	view    *importView
	started bool
}

func (s *importStream) send(piece string) {
	if !s.started {
		s.started = true
		setHeaders(s.w, false)
		s.w.Header().Set("X-Accel-Buffering", "no") // Otherwise nginx would hold the pieces back.
		s.send("import-start")
	}
	html, err := s.html(piece, s.page("import", "Import", s.view))
	if err != nil {
		_ = s.srv.Problem(err) // This logs the error.
	}
	_, _ = io.WriteString(s.to, html) // The import goes on if the browser has left.
}
