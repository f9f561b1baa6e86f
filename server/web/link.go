package web

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/internal/qr"
	"shorten/server"
	"shorten/store"
)

type linkView struct {
	api.Link
	Created, Starts, Expires moment
	RuleLines                []string
	HasQR                    bool
	Stats                    statsView
	History                  []change
	Older                    int64 // changes that History leaves out
	Version                  string
	Undoable                 bool
}

type change struct {
	At       moment
	By, Verb string
	Fields   []api.Difference
}

func (c *call) link() error {
	link, err := c.srv.Link(c.r.Context(), c.who, c.ref())
	if err != nil {
		return err
	}
	history, err := c.srv.History(c.r.Context(), c.who, c.ref())
	if err != nil {
		return err
	}
	view := linkView{
		Link: link, Created: c.moment(&link.CreatedAt), Starts: c.moment(link.StartsAt), Expires: c.moment(link.ExpiresAt),
		Version: version(history), Undoable: link.State != store.Deleted && undoable(history),
	}
	if view.Stats, err = c.stats("/-/link", c.naming(link), c.ref()); err != nil {
		return err
	}
	_, err = qr.New(link.ShortURL)
	view.HasQR = err == nil
	for _, rule := range link.Rules {
		view.RuleLines = append(view.RuleLines, api.FormatRule(rule))
	}
	const shownChanges = 30
	for _, entry := range history.Changes[:min(len(history.Changes), shownChanges)] {
		view.History = append(view.History, c.change(entry))
	}
	view.Older = int64(len(history.Changes) - len(view.History))
	c.render(view.Stats.status(), "link", readable(link.ShortURL), view)
	return nil
}

func (c *call) change(entry api.Change) change {
	shown := change{At: c.moment(&entry.At), By: entry.By, Verb: map[store.Action]string{
		store.ActionCreate: "Created", store.ActionEdit: "Edited", store.ActionRenew: "Renewed",
		store.ActionDelete: "Deleted", store.ActionPurge: "Erased", store.ActionUndo: "Undone",
	}[entry.Action]}
	labels := map[string]string{"url": "destination", "starts_at": "starts", "expires_at": "expires", "max_clicks": "click limit"}
	for _, d := range entry.Fields {
		if entry.Action == store.ActionCreate && d.Field != "url" {
			continue
		}
		for _, text := range []*string{&d.From, &d.To} {
			if t, err := time.Parse(time.RFC3339, *text); err == nil && strings.HasSuffix(d.Field, "_at") {
				*text = c.moment(&t).Full()
			}
		}
		if label, ok := labels[d.Field]; ok {
			d.Field = label
		}
		shown.Fields = append(shown.Fields, d)
	}
	return shown
}

// version differs after each change.
func version(history api.ChangePage) string {
	return strconv.Itoa(len(history.Changes)) + "-" + strconv.FormatInt(history.Changes[0].At.Unix(), 10)
}

func undoable(history api.ChangePage) bool {
	standing := 0
	for _, entry := range history.Changes {
		switch entry.Action {
		case store.ActionUndo:
			standing--
		case store.ActionEdit, store.ActionRenew, store.ActionDelete:
			if standing++; standing > 0 {
				return true
			}
		}
	}
	return false
}

func (c *call) changeLink() error {
	values, err := c.readForm(server.MaxBody)
	if err != nil {
		return err
	}
	link, err := c.linkToEdit()
	action := values.Get("do")
	switch {
	case err != nil:
	case action == "undo":
		link, err = c.undo(values.Get("version"))
	default:
		err = c.changeOne(c.ref(), action, nil)
	}
	if err != nil {
		return err
	}
	return c.redirect("/-/link", with(c.naming(link), "done", action))
}

// undo takes back only the change that the page showed, however often it is pressed.
func (c *call) undo(seen string) (api.Link, error) {
	history, err := c.srv.History(c.r.Context(), c.who, c.ref())
	if err != nil {
		return api.Link{}, err
	}
	if version(history) != seen {
		return api.Link{}, api.Problemf(http.StatusConflict, "the link has changed since its page was loaded; look at it again")
	}
	undone, err := c.srv.Undo(c.r.Context(), c.who, c.ref())
	return undone.Link, err
}

func (c *call) qrCode() error {
	link, err := c.srv.Link(c.r.Context(), c.who, c.ref())
	if err != nil {
		return err
	}
	return server.SendQR(c.w, link.ShortURL, strings.HasSuffix(c.r.URL.Path, ".svg"))
}
