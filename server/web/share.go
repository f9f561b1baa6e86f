package web

import (
	"cmp"
	"errors"
	"net/url"

	"shorten/internal/api"
	"shorten/store"
)

// A sharingView is the part of a link's page that shares its clicks.
type sharingView struct {
	Action string
	URL    string // empty while they are not shared
}

// sharing returns nil for those who may not share the link.
func (c *call) sharing(link api.Link) (*sharingView, error) {
	share, err := c.srv.ShareOf(c.r.Context(), c.who, c.ref())
	if _, refused := errors.AsType[*api.Problem](err); refused {
		return nil, nil
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	return &sharingView{Action: c.address("/-/share", c.onward(link)), URL: share.URL}, nil
}

func (c *call) changeSharing(values url.Values) (outcome, error) {
	ref, err := parseShown(values.Get("link"))
	if err != nil {
		return outcome{}, err
	}
	ref.Version = "" // An edit since is no reason to refuse, as long as it is the same link.
	link, err := c.srv.Link(c.r.Context(), c.who, ref)
	if err != nil {
		return outcome{}, err
	}
	if values.Has("revoke") {
		err = c.srv.Unshare(c.r.Context(), c.who, ref)
		return c.goToLink(link, notice{Text: "The shared address no longer works."}), err
	}
	_, err = c.srv.Share(c.r.Context(), c.who, ref)
	return c.goToLink(link, notice{Text: "Anyone with the address under Sharing can now see this link’s clicks."}), err
}

// shared shows a link's clicks to whoever has its token.
func (c *call) shared() error {
	token := c.query.Get("token")
	link, err := c.srv.SharedLink(c.r.Context(), token)
	if err != nil {
		return err
	}
	period := url.Values{"token": {token}}
	for _, name := range []string{"range", "from", "to"} {
		period[name] = c.query[name]
	}
	view, err := c.statsFrom(statsPage{path: "/-/shared", query: period}, link.Stats)
	if err != nil {
		return err
	}
	view.Breakdowns = nil
	for _, list := range api.FilterLists() {
		if len(list.Of(&view.Stats)) > 0 {
			view.Breakdowns = append(view.Breakdowns, newBreakdown(list, &view.Stats, func(string) string { return "" }))
		}
	}
	title := "Clicks of " + cmp.Or(readable(link.ShortURL), "a shared link")
	c.send(c.w, view.status(), page{Name: "shared", Title: title, Visitor: true, Data: view})
	return nil
}
