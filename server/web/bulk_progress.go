package web

import (
	"context"
	"io"
	"net/http"
	"time"

	"shorten/internal/api"
	"shorten/server"
)

// progressEvery is how long a bulk change runs before a page says how far it is.
const progressEvery = time.Second

// A progressPage is the answer to a form whose work may take long. Until the work
// reports, it is the plain ResponseWriter. After that it is a page that arrives in
// pieces, the last of which takes the place of the form's redirect.
type progressPage struct {
	http.ResponseWriter
	call    *call
	pieces  io.Writer
	started bool
}

// showingProgress lets a form's action use withProgress.
func showingProgress(form formRoute) func(*call) error {
	return func(c *call) error {
		c.w = &progressPage{ResponseWriter: c.w, call: c}
		return form.answer(c)
	}
}

// Unwrap serves http.ResponseController.
func (p *progressPage) Unwrap() http.ResponseWriter { return p.ResponseWriter }

func (p *progressPage) WriteHeader(status int) {
	if p.started {
		p.send("bulk-end", p.Header().Get("Location"))
	} else {
		p.ResponseWriter.WriteHeader(status)
	}
}

func (p *progressPage) send(piece string, data any) {
	if !p.started {
		p.started = true
		setHeaders(p, false)
		p.Header().Set("X-Accel-Buffering", "no") // Otherwise nginx would hold the pieces back.
		p.send("bulk-start", nil)
	}
	html, err := p.call.html(piece, p.call.page("bulk", "Working", data))
	if err != nil {
		_ = p.call.srv.Problem(err) // This logs the error.
	}
	_, _ = io.WriteString(p.pieces, html) // The work goes on if the browser has left.
}

// withProgress runs a bulk change to its end, however long that takes, and returns
// its report with the first links and problems of all steps.
func (c *call) withProgress(work func(context.Context, func(api.BulkReport)) (api.BulkReport, error)) (api.BulkReport, error) {
	page := c.w.(*progressPage)
	long := server.NewLongTransfer(page, c.r)
	defer long.Done()
	page.pieces = long
	var links, problems []api.BulkLink
	keep := func(step api.BulkReport) {
		links, problems = api.AppendSome(links, step.Links), api.AppendSome(problems, step.Problems)
	}
	shown := time.Now()
	report, err := work(context.WithoutCancel(c.r.Context()), func(step api.BulkReport) {
		keep(step)
		if time.Since(shown) >= progressEvery {
			shown = time.Now()
			page.send("bulk-progress", step)
		}
	})
	keep(report)
	report.Links, report.Problems = links, problems
	return report, err
}
