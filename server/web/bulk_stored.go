package web

import (
	"context"
	"fmt"
	"net/url"

	"shorten/internal/api"
)

// A bulkView is the data of the page of a stored bulk change.
type bulkView struct {
	form
	api.BulkPage
	When     moment
	Rows     []bulkRow
	Ask      string
	NextPage string
}

func (c *call) bulk() error { return c.showBulk(nil, nil) }

func (c *call) showBulk(_ url.Values, problem error) error {
	const shownLinks = 100
	page, err := c.srv.BulkPage(c.r.Context(), c.who, c.query.Get("id"), c.query.Get("cursor"), shownLinks)
	if err != nil {
		return err
	}
	here := url.Values{"id": {page.ID}}
	view := bulkView{
		form: c.form(nil, problem), BulkPage: page, When: c.moment(&page.At), Rows: c.bulkRows(page.Links),
		Ask: fmt.Sprintf(wordingOf("undo").ask, count(page.Changed, "link")),
	}
	view.Action = c.address("/-/bulk", here)
	if page.Next != "" {
		view.NextPage = c.address("/-/bulk", with(here, "cursor", page.Next))
	}
	c.render(view.status(), "bulk", "Bulk change", view)
	return nil
}

func (c *call) undoBulk(url.Values) (outcome, error) {
	id := c.query.Get("id")
	report, err := c.withProgress(func(ctx context.Context, progress func(api.BulkReport)) (api.BulkReport, error) {
		return c.srv.UndoBulk(ctx, c.who, id, api.UndoRequest{}, progress)
	})
	if err != nil {
		return outcome{}, err
	}
	if report.ID != "" {
		id = report.ID
	}
	return c.goTo("/-/bulk", url.Values{"id": {id}}, bulkNotice("undo", report)), nil
}
