package web

import (
	"net/http"
	"net/url"
	"time"

	"shorten/internal/api"
	"shorten/internal/envelope"
)

// A notice tells the user what a form has done. It travels encrypted in the address of the
// next page, so that nobody can craft a link that puts text there.
type notice struct {
	Text    string
	Warning bool   `json:",omitempty"` // not all went as the user had asked
	Version string `json:",omitempty"` // of the link that it is true of
}

const noticeLife = time.Minute

// sealingKey returns the key for one kind of value that the browser carries for us.
func (p *Pages) sealingKey(kind string) envelope.Key {
	return p.srv.DerivedKey("pages: " + kind)
}

// goTo returns the outcome that leads to a page with a notice.
func (c *call) goTo(path string, query url.Values, n notice) outcome {
	encrypted := envelope.Seal(c.sealingKey("notice"), n, noticeLife)
	return outcome{Location: c.address(path, with(query, "done", encrypted))}
}

// goToLink is goTo for the page of a link that a form has just changed.
func (c *call) goToLink(link api.Link, n notice) outcome {
	n.Version = link.Version
	return c.goTo("/-/link", c.onward(link), n)
}

// about returns the notice for a link's page. A form that is sent again gets its
// first notice, which may no longer be true.
func (n notice) about(link api.Link) notice {
	if n.Version != "" && n.Version != link.Version {
		return notice{Text: "That was done, but the link has changed again since. This is how it is now.", Warning: true}
	}
	return n
}

func (c *call) notice() notice {
	if c.query.Has(resumed) && c.r.Method == http.MethodPost && c.signedIn() {
		return notice{Text: "You are signed in again. The form has not been sent yet."}
	}
	n, _ := envelope.Open[notice](c.sealingKey("notice"), c.query.Get("done"))
	return n
}
