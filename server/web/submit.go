package web

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"shorten/internal/api"
	"shorten/internal/once"
	"shorten/server"
)

// A formRoute is a form that changes something. All such forms behave alike: one
// that is sent twice does its work once, and one that is refused, or that has
// outlived its session, comes back with what was typed.
type formRoute struct {
	// do does the work, and writes no answer. After an error nothing has changed.
	do func(*call, url.Values) (outcome, error)
	// show shows the form's page, with these values and this error, if any.
	show func(*call, url.Values, error) error
	// showLogin shows the page with the sign-in link that the form has made, if it makes any.
	showLogin func(*call, api.Login) error
	forGuests bool
}

// An outcome is what a form has done, as far as its answer needs to know.
type outcome struct {
	Location string     `json:",omitempty"`
	Session  string     `json:",omitempty"` // the session that it started
	Key      *api.Key   `json:",omitempty"` // the key that it made
	Hook     *api.Hook  `json:",omitempty"` // the webhook that it made
	Login    *api.Login `json:",omitempty"` // the sign-in link that it made
	// MadeLink makes a repetition say that it is one, since a new link may have been wanted.
	MadeLink bool `json:",omitempty"`
}

// repeated is the parameter that marks a result as that of an earlier request.
const repeated = "repeated"

func newFormGuard(srv *server.Server, senders string) *once.Guard[outcome] {
	return once.New(once.Options[outcome]{Keep: time.Minute, Timeout: time.Minute, Capacity: 2000, Receipts: srv.Receipts(senders)})
}

func (f formRoute) answer(c *call) error {
	values, err := c.readForm()
	if err != nil {
		return err
	}
	// A member's form is not done in a guest's name, for the link would have another owner.
	asGuest := f.forGuests && c.who.MayCreate() && !values.Has("member")
	if !c.signedIn() && !asGuest {
		return c.interrupt(newDraft(c.r.URL.RequestURI(), values), errSignedOut)
	}
	collectRules(values)
	if c.query.Has(resumed) || values.Has(redraw) {
		return f.show(c, values, nil)
	}
	guard := c.memberForms
	if !c.signedIn() {
		guard = c.guestForms
	}
	result, err := c.doOnce(guard, values, f.do)
	switch {
	case err != nil:
		return f.show(c, values, err)
	case result.Key != nil:
		// No redirect follows, so that the secret is in no address.
		return c.renderSettings(nil, *result.Key, nil)
	case result.Hook != nil:
		return c.renderHooks(nil, *result.Hook, nil)
	case result.Login != nil:
		return f.showLogin(c, *result.Login)
	}
	return c.sendOn(http.StatusSeeOther, result.Location)
}

// doOnce runs a form's action. If the same copy of the form has just been sent with the
// same values, it returns that first outcome instead.
func (c *call) doOnce(guard *once.Guard[outcome], values url.Values, do func(*call, url.Values) (outcome, error)) (outcome, error) {
	key := once.NewKey(values.Get(once.Field), c.r.URL.RequestURI(), values.Encode())
	isRepetition := true
	result, err := guard.Do(c.r.Context(), key, func(ctx context.Context) (outcome, error) {
		isRepetition = false
		detached := *c
		detached.r = c.r.WithContext(ctx)
		return do(&detached, values)
	})
	if isRepetition && result.MadeLink {
		result.Location += "&" + repeated
	}
	return result, err
}
