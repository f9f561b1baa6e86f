package web

import (
	"context"
	"net/url"
	"time"

	"shorten/internal/api"
	"shorten/internal/check"
	"shorten/internal/service"
	"shorten/store"
)

// A checkCount is how many links have one result.
type checkCount struct {
	State store.CheckState
	Links int64
	List  string // the address of those links
}

// A careView is the counts of the results other than ok, and the sum of those that need attention.
type careView struct {
	Counts []checkCount
	Links  int64
}

func (c *call) care() (view careView, err error) {
	counts, err := c.srv.CountChecks(c.r.Context(), c.who)
	for _, state := range service.FlaggedCheckStates() {
		links := int64(counts[state])
		if links > 0 {
			view.Counts = append(view.Counts, checkCount{state, links, c.address("/-/links", url.Values{"check": {string(state)}})})
		}
		if state.NeedsCare() {
			view.Links += links
		}
	}
	return view, err
}

// A checksView is the data of the page of checks.
type checksView struct {
	form
	Care  careView
	Run   *api.CheckReport
	Moves api.BulkReport // a dry run
	Rows  []bulkRow      // of the Moves
}

func (c *call) checks() error { return c.showChecks(nil, nil) }

func (c *call) showChecks(_ url.Values, problem error) (err error) {
	view := checksView{form: c.form(nil, problem), Run: c.srv.StartedCheck(c.who)}
	view.Action = c.address("/-/checks", nil)
	if view.Care, err = c.care(); err != nil {
		return err
	}
	if c.who.MayCreate() && c.query.Has("moves") {
		if view.Moves, err = c.srv.FollowMoves(c.r.Context(), c.who, api.MovesRequest{DryRun: true}, nil); err != nil {
			return err
		}
		view.Rows = c.bulkRows(view.Moves.Links)
	}
	c.render(view.status(), "checks", "Checks", view)
	return nil
}

func (c *call) changeChecks(values url.Values) (outcome, error) {
	switch values.Get("do") {
	case "check":
		return c.checkAll()
	case "follow":
		return c.followMoves()
	}
	return outcome{}, errMalformedForm
}

// checkAll starts a check, and waits a moment so that a short one shows its results at once.
func (c *call) checkAll() (outcome, error) {
	const maxWait, pollInterval = 5 * time.Second, 50 * time.Millisecond
	if err := c.srv.StartCheck(c.who); err != nil {
		return outcome{}, err
	}
	for deadline := time.Now().Add(maxWait); time.Now().Before(deadline); time.Sleep(pollInterval) {
		if run := c.srv.StartedCheck(c.who); run == nil || run.Done {
			break
		}
	}
	return outcome{Location: c.address("/-/checks", nil)}, nil
}

// followMoves leads to the page of the bulk change, which can undo it.
func (c *call) followMoves() (outcome, error) {
	report, err := c.withProgress(func(ctx context.Context, progress func(api.BulkReport)) (api.BulkReport, error) {
		return c.srv.FollowMoves(ctx, c.who, api.MovesRequest{}, progress)
	})
	switch {
	case err != nil:
		return outcome{}, err
	case report.ID != "":
		return c.goTo("/-/bulk", url.Values{"id": {report.ID}}, bulkNotice("replace", report)), nil
	case report.Failed > 0 || report.Error != "":
		return c.goTo("/-/checks", nil, bulkNotice("replace", report)), nil
	}
	return c.goTo("/-/checks", nil, notice{Text: "There is no move to follow.", Warning: true}), nil
}

// checkLink checks the link of a link's page.
func (c *call) checkLink(url.Values) (outcome, error) {
	link, err := c.srv.Link(c.r.Context(), c.who, c.ref())
	if err != nil {
		return outcome{}, err
	}
	report, err := c.srv.CheckLink(c.r.Context(), c.who, c.ref())
	if err != nil {
		return outcome{}, err
	}
	n := notice{Text: report.Summary(), Warning: report.States[store.CheckOK] == 0}
	if report.NetworkDown {
		n.Text = sentence(check.ErrNetworkDown.Error())
	}
	return c.goTo("/-/link", c.onward(link), n), nil
}

// A linkCheckView is the result on a link's page.
type linkCheckView struct {
	api.Check
	Checked, Since moment
	Action         string // empty if the link cannot be checked
}

func (c *call) linkCheck(link api.Link) linkCheckView {
	view := linkCheckView{Check: link.Check, Checked: c.moment(&link.Check.CheckedAt), Since: c.moment(&link.Check.FailingSince)}
	if c.who.MayCreate() && link.State == store.Active && !link.HasPassword && link.MaxClicks == nil && !link.Template {
		view.Action = c.address("/-/check", c.onward(link))
	}
	return view
}
