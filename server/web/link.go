package web

import (
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

type linkView struct {
	api.Link
	Form                     form
	EditPage, ListPage       string
	Created, Starts, Expires moment
	RuleLines                []string
	QRCodes                  []qrCode // that of the link's code first, and then those of its aliases
	Stats                    statsView
	History                  []change
	Older                    int64 // changes that History leaves out
	Checked                  linkCheckView
	Sharing                  *sharingView
	Undo                     *undoView
	Ownership                ownership
}

type change struct {
	At       moment
	By, Verb string
	Fields   []api.Difference
}

func (c *call) link() error {
	if c.wantsCSV() && c.ref().Code != "" {
		return c.sendCSV(c.statsPage("/-/link", nil, c.ref()))
	}
	return c.showLink(nil, nil)
}

func (c *call) showLink(_ url.Values, problem error) error {
	link, err := c.srv.Link(c.r.Context(), c.who, c.ref())
	if err != nil {
		return err
	}
	history, err := c.srv.History(c.r.Context(), c.who, c.ref())
	if err != nil {
		return err
	}
	if errors.Is(problem, store.ErrStale) {
		problem = store.Refuse(store.ErrStale, "nothing was done, because your page was out of date. This is the link that has the code now")
	}
	view := linkView{
		Link: link, Created: c.moment(&link.CreatedAt), Starts: c.moment(link.StartsAt), Expires: c.moment(link.ExpiresAt),
		Form: c.form(nil, problem), RuleLines: ruleLines(link.Rules), EditPage: c.address("/-/edit", c.onward(link)),
		ListPage: c.address("/-/links", c.listBehind()) + "#link-" + strconv.FormatUint(link.ID, 10),
	}
	view.Checked = c.linkCheck(link)
	view.Form.Action = c.address("/-/link", c.onward(link))
	if view.Stats, err = c.stats(c.statsPage("/-/link", c.onward(link), c.ref())); err != nil {
		return err
	}
	if view.Sharing, err = c.sharing(link); err != nil {
		return err
	}
	if view.Undo, err = c.nextUndo(link); err != nil {
		return err
	}
	view.Ownership = c.ownership(link)
	view.QRCodes = c.qrCodes(link)
	const shownChanges = 30
	for _, entry := range history.Changes[:min(len(history.Changes), shownChanges)] {
		view.History = append(view.History, c.change(entry))
	}
	view.Older = int64(len(history.Changes) - len(view.History))
	pg := c.page("link", readable(link.ShortURL), view)
	pg.Notice = pg.Notice.about(link)
	c.send(c.w, max(view.Form.status(), view.Stats.status()), pg)
	return nil
}

func ruleLines(rules []store.Rule) (lines []string) {
	for _, rule := range rules {
		lines = append(lines, api.FormatRule(rule))
	}
	return lines
}

func (c *call) change(entry api.Change) change {
	shown := change{At: c.moment(&entry.At), By: entry.By, Verb: map[store.Action]string{
		store.ActionCreate: "Created", store.ActionEdit: "Edited", store.ActionRenew: "Renewed",
		store.ActionDelete: "Deleted", store.ActionPurge: "Erased", store.ActionUndo: "Undone",
	}[entry.Action]}
	for _, d := range entry.Fields {
		if entry.Action == store.ActionCreate && d.Field != "url" {
			continue
		}
		for _, text := range []*string{&d.From, &d.To} {
			if t, err := time.Parse(time.RFC3339, *text); err == nil && strings.HasSuffix(d.Field, "_at") {
				*text = c.moment(&t).Full()
			}
		}
		d.Field = fieldLabel(d.Field)
		shown.Fields = append(shown.Fields, d)
	}
	return shown
}
