package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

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
func (c *call) act(shown, action string, tags []string) (e effect, err error) {
	ctx := c.r.Context()
	ref, err := parseShown(shown)
	if err != nil {
		return e, err
	}
	if action == "tag" || action == "untag" {
		ref.Version = "" // Adding or removing a tag undoes nobody's change.
	}
	before, err := c.srv.Link(ctx, c.who, ref)
	if err != nil {
		return e, err
	}
	switch action {
	case "tag":
		e.Link, err = c.srv.Update(ctx, c.who, ref, api.Fields{AddTags: api.Set(tags)})
	case "untag":
		e.Link, err = c.srv.Update(ctx, c.who, ref, api.Fields{RemoveTags: api.Set(tags)})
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
	e, err := c.act(values.Get("link"), values.Get("do"), nil)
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
	n.addLostCodes([]effect{e})
	return c.goToLink(e.Link, n), nil
}

// changeSeveral applies one action to each ticked link. A failure on one link does not
// stop the others.
func (c *call) changeSeveral(values url.Values) (outcome, error) {
	if err := c.who.Need(store.RoleCreate); err != nil {
		return outcome{}, err
	}
	action, ticked := values.Get("do"), values["link"]
	var named api.Fields
	if err := named.SetText("tags", values.Get("tags")); err != nil {
		return outcome{}, err
	}
	switch {
	case !slices.Contains([]string{"tag", "untag", "delete", "restore"}, action):
		return outcome{}, errMalformedForm
	case len(ticked) == 0 || len(ticked) > pageLength:
		return outcome{}, store.Invalid("link", "tick from 1 to %d links first", pageLength)
	case (action == "tag" || action == "untag") && len(named.Tags.Value) == 0:
		return outcome{}, store.Invalid("tags", "type the tag to add or remove")
	}
	var effects []effect
	var firstErr error
	for _, shown := range ticked {
		e, err := c.act(shown, action, named.Tags.Value)
		if err == nil {
			effects = append(effects, e)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if len(effects) == 0 {
		return outcome{}, firstErr
	}
	n := summarize(action, effects)
	if firstErr != nil {
		n.Text += fmt.Sprintf(" %d of %d could not be changed: %s.", len(ticked)-len(effects), len(ticked), c.srv.Problem(firstErr).Detail)
		n.Warning = true
	}
	return c.goTo("/-/links", c.linkQuery().Values(), n), nil
}

// summarize returns the notice for an action on several links. It counts only the links
// that did change.
func summarize(action string, effects []effect) notice {
	var changed int64
	for _, e := range effects {
		if e.changed {
			changed++
		}
	}
	wording := map[string]struct{ some, none string }{
		"tag":     {"Tag added to %s.", "No tag was added: the ticked links have it already."},
		"untag":   {"Tag removed from %s.", "No tag was removed: none of the ticked links has it."},
		"delete":  {"Deleted %s. You can restore deleted links.", "The ticked links were deleted already."},
		"restore": {"Restored %s.", "None of the ticked links was deleted."},
	}[action]
	if changed == 0 {
		return notice{Text: wording.none, Warning: true}
	}
	n := notice{Text: fmt.Sprintf(wording.some, count(changed, "link"))}
	n.addLostCodes(effects)
	return n
}

// addLostCodes tells of links that came back without all of their codes.
func (n *notice) addLostCodes(effects []effect) {
	var lost, now []string
	for _, e := range effects {
		if len(e.LostCodes) > 0 {
			lost = append(lost, asPaths(e.LostCodes)...)
			now = append(now, "/"+e.Code)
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
