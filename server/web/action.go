package web

import (
	"fmt"
	"net/url"

	"shorten/internal/api"
	"shorten/store"
)

// An effect is the result of one action on one link.
type effect struct {
	api.Undone // the link afterwards, and the codes that it could not get back
	changed    bool
}

// act applies an action to a link. shown names the link and its version, as shownValue
// writes them.
func (c *call) act(shown, action string) (e effect, err error) {
	ctx := c.r.Context()
	ref, err := parseShown(shown)
	if err != nil {
		return e, err
	}
	before, err := c.srv.Link(ctx, c.who, ref)
	if err != nil {
		return e, err
	}
	switch action {
	case "delete", "purge":
		e.Link, err = c.srv.Delete(ctx, c.who, ref, action == "purge")
	case "restore", "undo":
		if action == "restore" && before.State != store.Deleted {
			return effect{Undone: api.Undone{Link: before}}, nil
		}
		e.Undone, err = c.srv.Undo(ctx, c.who, ref)
	default:
		err = errMalformedForm
	}
	e.changed = e.Version != before.Version
	return e, err
}

func (c *call) changeLink(values url.Values) (outcome, error) {
	if err := c.who.Need(store.RoleCreate); err != nil {
		return outcome{}, err
	}
	e, err := c.act(values.Get("link"), values.Get("do"))
	if err != nil {
		return outcome{}, err
	}
	texts := map[string]string{
		"undo":    "The change was taken back.",
		"delete":  "Deleted. You can restore it.",
		"restore": "Restored.",
		"purge":   "Erased for good.",
	}
	n := notice{Text: texts[values.Get("do")]}
	if !e.changed {
		n.Text = "There was nothing to change."
	}
	n.addLostCodes([]api.BulkLink{{Code: e.Code, LostCodes: e.LostCodes}})
	return c.goToLink(e.Link, n), nil
}

// addLostCodes tells of links that came back without all of their codes.
func (n *notice) addLostCodes(links []api.BulkLink) {
	var lost, now []string
	for _, link := range links {
		if len(link.LostCodes) > 0 {
			lost = append(lost, asPaths(link.LostCodes)...)
			now = append(now, "/"+link.Code)
		}
	}
	if len(lost) > 0 {
		n.Text += fmt.Sprintf(" Another link has taken %s meanwhile, so use %s.", enumerate(lost), enumerate(now))
		n.Warning = true
	}
}

func asPaths(codes []string) (paths []string) {
	for _, code := range codes {
		paths = append(paths, "/"+code)
	}
	return paths
}
