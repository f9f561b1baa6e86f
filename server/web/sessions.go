package web

import (
	"net/url"

	"shorten/internal/api"
	"shorten/store"
)

// A sessionsView is the data of the page that lists the viewer's signed-in browsers.
type sessionsView struct {
	form
	Sessions []sessionRow
	Login    loginView
}

type sessionRow struct {
	store.SessionInfo
	Since, Until moment
}

// A loginView is a sign-in link. It is set only in the answer to the form that made it.
type loginView struct {
	URL     string
	Expires moment
}

func (c *call) loginView(login api.Login) loginView {
	return loginView{URL: login.URL, Expires: c.moment(&login.ExpiresAt)}
}

func (c *call) sessions() error { return c.showSessions(nil, nil) }

func (c *call) showSessions(_ url.Values, problem error) error {
	return c.renderSessions(api.Login{}, problem)
}

func (c *call) showOwnLogin(login api.Login) error { return c.renderSessions(login, nil) }

func (c *call) renderSessions(login api.Login, problem error) error {
	sessions, err := c.srv.Sessions(c.r.Context(), c.who, c.cookie(sessionCookie))
	if err != nil {
		return err
	}
	view := sessionsView{form: c.form(nil, problem), Login: c.loginView(login)}
	for _, s := range sessions {
		view.Sessions = append(view.Sessions, sessionRow{s, c.moment(&s.Started), c.moment(&s.Expires)})
	}
	c.render(view.status(), "sessions", "Sessions", view)
	return nil
}

func (c *call) changeSessions(values url.Values) (outcome, error) {
	if values.Has("end") {
		err := c.srv.EndOwnSession(c.r.Context(), c.who, values.Get("end"))
		return c.goTo("/-/sessions", nil, notice{Text: "That browser is signed out."}), err
	}
	login, err := c.srv.Login(c.r.Context(), c.who)
	return outcome{Login: &login}, err
}
