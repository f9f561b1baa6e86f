package web

import (
	"html/template"
	"net/http"
	"strings"

	"shorten/internal/api"
	"shorten/internal/once"
	"shorten/server"
)

// An explanation is a problem in the form that a page shows.
type explanation struct {
	Status                int
	Icon, Heading, Detail string
}

func explain(p *api.Problem) explanation {
	e := explanation{p.Status, "alert", "That did not work", p.Detail}
	switch p.Status {
	case http.StatusNotFound:
		e.Icon, e.Heading = "search", "Nothing here"
	case http.StatusGone:
		e.Icon, e.Heading = "clock", "No longer available"
	case http.StatusUnauthorized, http.StatusForbidden:
		e.Icon, e.Heading = "ban", "Access denied"
	case http.StatusTooManyRequests:
		e.Icon, e.Heading = "clock", "Wait a moment"
	}
	return e
}

// Problem tells a visitor why a link leads nowhere.
func (p *Pages) Problem(w http.ResponseWriter, _ *http.Request, problem *api.Problem) {
	f, err := p.problemFrame(problem.Status)
	html := f.before + template.HTMLEscapeString(sentence(problem.Detail)) + f.after
	p.sendHTML(w, problem.Status, page{Visitor: true}, html, err)
}

// A frame is the HTML of a problem's page before and after its detail.
type frame struct{ before, after string }

// problemFrame renders each status once, so that a flood of misses costs little.
func (p *Pages) problemFrame(status int) (frame, error) {
	if known, ok := p.frames.Load(status); ok {
		return known.(frame), nil
	}
	const gap = "DETAIL"
	e := explain(&api.Problem{Status: status, Detail: gap})
	html, err := p.html("problem.html", page{Name: "problem", Title: e.Heading, Visitor: true, Data: e})
	if err != nil {
		return frame{}, err
	}
	before, after, _ := strings.Cut(html, "<p>"+gap)
	f := frame{before + "<p>", after}
	p.frames.Store(status, f)
	return f, nil
}

// Gate asks a visitor for a password, or whether to use up a click.
func (p *Pages) Gate(w http.ResponseWriter, r *http.Request, gate server.Gate) {
	title := "This link opens a limited number of times"
	switch {
	case gate.Locked:
		title = "This link needs a password"
	case gate.Once:
		title = "This link opens only once"
	}
	// A browser does not fetch the answer to a POST again, so Back needs a copy of it.
	revisited := r.Method == http.MethodPost
	p.send(w, gate.Status(), page{Name: "gate", Title: title, Visitor: true, Revisited: revisited, Token: once.NewToken(), Data: gate})
}

// Preview shows a visitor where a link leads.
func (p *Pages) Preview(w http.ResponseWriter, _ *http.Request, preview server.Preview) {
	p.send(w, http.StatusOK, page{Name: "preview", Title: "Link preview", Visitor: true, Data: preview})
}
