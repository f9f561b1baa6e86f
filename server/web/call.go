package web

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/server"
	"shorten/store"
)

// A call is one request for a page.
type call struct {
	*Pages
	w     http.ResponseWriter
	r     *http.Request
	query url.Values
	who   service.Caller
	zone  *time.Location // the browser's time zone, or UTC if that is unknown
}

func (p *Pages) handler(answer func(*call) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := &call{Pages: p, w: w, r: r, query: r.URL.Query(), zone: time.UTC}
		w.Header().Set("Cache-Control", "no-store")
		err := c.identify()
		if err == nil {
			err = answer(c)
		}
		if err != nil {
			problem := c.problem(err)
			c.render(problem.Status, "problem", http.StatusText(problem.Status), explain(problem))
		}
	})
}

// identify refuses a request from another site, and sets who is calling and their time
// zone.
func (c *call) identify() (err error) {
	if c.origins.Check(c.r) != nil {
		return api.Problemf(http.StatusForbidden, "this form was sent from another site, so nothing was done")
	}
	if zone, err := service.ParseZone(c.cookie(zoneCookie)); err == nil && zone.String() != "" {
		c.zone = zone
	}
	if session := c.cookie(sessionCookie); session != "" {
		c.who, err = c.srv.Session(c.r.Context(), session)
		if err == nil {
			server.Trust(c.r)
		}
		if !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	c.who, err = c.srv.Identify(c.r)
	return err
}

func (c *call) signedIn() bool { return c.who.Need(store.RoleCreate, store.RoleRead) == nil }

// members wraps a page so that anyone who is not signed in is asked to sign in first.
func members(answer func(*call) error) func(*call) error {
	return func(c *call) error {
		switch {
		case c.signedIn():
			return answer(c)
		case c.r.Method == http.MethodPost:
			return c.interrupt(draft{Page: c.r.URL.RequestURI()}, errSignedOut)
		}
		return c.redirect("/-/login", url.Values{"next": {c.r.URL.RequestURI()}})
	}
}

// problem turns an error into a problem, and sets the headers that go with it.
func (c *call) problem(err error) *api.Problem {
	problem := c.srv.Problem(err)
	server.ProblemHeaders(c.w, problem)
	return problem
}

// readForm returns the fields of a posted form, with line breaks as "\n".
func (c *call) readForm() (url.Values, error) {
	limit := int64(server.MaxBody)
	if c.signedIn() && c.r.URL.Path == "/-/edit" {
		limit *= 6 // Each field comes twice, and escaping may triple it.
	}
	if err := server.LimitBody(c.w, c.r, limit); err != nil {
		return nil, err
	}
	if err := c.r.ParseForm(); err != nil {
		return nil, formError(err)
	}
	for _, values := range c.r.PostForm {
		for i := range values {
			values[i] = strings.ReplaceAll(values[i], "\r\n", "\n")
		}
	}
	return c.r.PostForm, nil
}

// formError returns the error to show when a form could not be read.
func formError(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return err
	}
	return errMalformedForm
}

var errMalformedForm = store.Invalidf("the form did not arrive as it was laid out; load its page again")

// address returns where a browser finds one of our paths.
func (p *Pages) address(path string, query url.Values) string {
	if encoded := query.Encode(); encoded != "" {
		path += "?" + encoded
	}
	return p.prefix + path
}

func (c *call) redirect(path string, query url.Values) error {
	return c.sendOn(http.StatusSeeOther, c.address(path, query))
}

func (c *call) sendOn(status int, location string) error {
	c.w.Header().Set("Location", location)
	c.w.WriteHeader(status)
	return nil
}

// with returns a copy of a query in which name has these values, or is gone.
func with(query url.Values, name string, values ...string) url.Values {
	changed := url.Values{name: values}
	for other, kept := range query {
		if other != name {
			changed[other] = kept
		}
	}
	return changed
}
