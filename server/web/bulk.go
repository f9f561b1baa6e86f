package web

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"shorten/internal/api"
	"shorten/internal/once"
	"shorten/server"
	"shorten/store"
)

// confirmed is the field that only the form below a dry run has.
const confirmed = "confirmed"

var errUnconfirmed = errors.New("the dry run has not been shown yet")

// bulkWording is what the pages say of one action on many links. Each %s is a number of links.
type bulkWording struct{ ask, done, none string }

func wordingOf(action string) bulkWording {
	return map[string]bulkWording{
		"tag":     {"Add the tag to %s", "Tag added to %s.", "No tag was added: the links have it already."},
		"untag":   {"Remove the tag from %s", "Tag removed from %s.", "No tag was removed: none of the links has it."},
		"delete":  {"Delete %s", "Deleted %s. You can restore deleted links.", "The links were deleted already."},
		"restore": {"Restore %s", "Restored %s.", "None of the links was deleted."},
		"replace": {"Change %s", "Changed %s.", "No destination starts that way."},
		"undo":    {"Undo the change of %s", "Undone for %s.", "There was nothing to take back."},
	}[action]
}

// bulkRequest reads what a form asks for: an action, and the ticked links or all that match the list's filter.
func (c *call) bulkRequest(values url.Values) (request api.BulkRequest, err error) {
	if err := c.who.Need(store.RoleCreate); err != nil {
		return request, err
	}
	action := values.Get("do")
	if values.Has("matching") {
		request.Filter = c.linkQuery().Filter()
	} else if request.Refs, err = tickedRefs(values["link"]); err != nil {
		return request, err
	}
	switch action {
	case "tag", "untag":
		for i := range request.Refs {
			request.Refs[i].Version = "" // Adding or removing a tag undoes nobody's change.
		}
		request.Patch, err = tagPatch(action, values.Get("tags"))
	case "delete":
		request.Delete = true
	case "restore":
		request.Restore = true
	case "replace":
		request.Replace = &api.FromTo{From: values.Get("from"), To: values.Get("to")}
	default:
		err = errMalformedForm
	}
	return request, err
}

func tickedRefs(ticked []string) (refs []api.Ref, err error) {
	if len(ticked) == 0 || len(ticked) > pageLength {
		return nil, store.Invalid("link", "tick from 1 to %d links first", pageLength)
	}
	for _, shown := range ticked {
		ref, err := parseShown(shown)
		if err != nil {
			return nil, err
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

func tagPatch(action, typed string) (*api.Fields, error) {
	var named api.Fields
	if err := named.SetText("tags", typed); err != nil {
		return nil, err
	}
	switch {
	case len(named.Tags.Value) == 0:
		return nil, store.Invalid("tags", "type the tag to add or remove")
	case action == "tag":
		return &api.Fields{AddTags: named.Tags}, nil
	}
	return &api.Fields{RemoveTags: named.Tags}, nil
}

// changeMany makes a bulk change, once the user has seen its dry run.
func (c *call) changeMany(values url.Values) (outcome, error) {
	request, err := c.bulkRequest(values)
	if err != nil {
		return outcome{}, err
	}
	if !values.Has(confirmed) {
		return outcome{}, errUnconfirmed
	}
	report, err := c.withProgress(func(ctx context.Context, progress func(api.BulkReport)) (api.BulkReport, error) {
		return c.srv.Bulk(ctx, c.who, request, progress)
	})
	if err != nil {
		return outcome{}, err
	}
	list := c.linkQuery().Values()
	if report.ID != "" {
		list.Set("bulk", report.ID)
	}
	return c.goTo("/-/links", list, bulkNotice(values.Get("do"), report)), nil
}

// bulkNotice counts only the links that did change, and names the first of those that failed.
func bulkNotice(action string, report api.BulkReport) notice {
	wording := wordingOf(action)
	n := notice{Warning: report.Changed == 0 || report.Failed > 0 || report.Error != ""}
	switch {
	case report.Changed > 0:
		n.Text = fmt.Sprintf(wording.done, count(report.Changed, "link"))
	case report.Failed > 0 || report.Error != "":
		n.Text = "No link was changed."
	default:
		n.Text = wording.none
	}
	n.addLostCodes(report.Links)
	if report.Failed > 0 {
		var codes []string
		for _, problem := range report.Problems {
			codes = append(codes, problem.Code)
		}
		n.Text += fmt.Sprintf(" %s of %s could not be changed: %s. %s.", number(report.Failed),
			number(report.Seen()), enumerate(asPaths(codes)), sentence(brief(report.Problems[0].Reason)))
	}
	if report.Error != "" {
		n.Text += " It stopped early, so do it again to finish it: " + report.Error + "."
	}
	return n
}

// A dryRunView is the data of the page that shows a bulk change before it is made.
type dryRunView struct {
	form
	Report api.BulkReport
	Links  []bulkRow
	Left   []api.BulkLink // those that would fail or be skipped
	Hidden url.Values     // what was asked for
	Ask    string
	Back   string
}

// A bulkRow is one link of a bulk change.
type bulkRow struct {
	api.BulkLink
	Lost string
}

func (c *call) bulkRows(links []api.BulkLink) (rows []bulkRow) {
	for _, link := range links {
		link.Fields = c.change(api.Change{Fields: link.Fields}).Fields
		rows = append(rows, bulkRow{link, enumerate(asPaths(link.LostCodes))})
	}
	return rows
}

// showMany shows the dry run of a form that is sound, and otherwise the form.
func (c *call) showMany(values url.Values, problem error) error {
	awaitsConfirmation := errors.Is(problem, errUnconfirmed) || problem == nil && values.Has(confirmed)
	if awaitsConfirmation {
		problem = c.showDryRun(values)
		if problem == nil {
			return nil
		}
	}
	if values.Get("do") == "replace" {
		return c.showReplace(values, problem)
	}
	return c.showList(values, problem)
}

func (c *call) showDryRun(values url.Values) error {
	request, err := c.bulkRequest(values)
	if err != nil {
		return err
	}
	request.DryRun = true
	long := server.NewLongTransfer(c.w, c.r)
	report, err := c.srv.Bulk(c.r.Context(), c.who, request, nil)
	long.Done()
	if err != nil {
		return err
	}
	list := c.linkQuery().Values()
	view := dryRunView{
		form: c.form(values, nil), Report: report, Links: c.bulkRows(report.Links), Left: append(report.Problems, report.Skips...),
		Hidden: with(with(values, once.Field), confirmed, "yes"),
		Ask:    fmt.Sprintf(wordingOf(values.Get("do")).ask, count(report.Changed, "link")),
		Back:   c.address("/-/links", list),
	}
	view.Action = view.Back
	if request.Replace != nil {
		list.Set("from", request.Replace.From)
		list.Set("to", request.Replace.To)
		view.Back = c.address("/-/replace", list)
	}
	c.render(view.status(), "dryrun", "Dry run", view)
	return nil
}

// A replaceView is the data of the form that swaps the start of destinations.
type replaceView struct {
	form
	Filtered bool
}

func (c *call) replaceForm() error { return c.showReplace(c.query, nil) }

func (c *call) showReplace(values url.Values, problem error) error {
	if err := c.who.Need(store.RoleCreate); err != nil {
		return err
	}
	q := c.linkQuery()
	view := replaceView{form: c.form(values, problem, "from", "to"), Filtered: q.Filter().Query().Values().Encode() != ""}
	view.Action = c.address("/-/links", q.Values())
	c.render(view.status(), "replace", "Replace in destinations", view)
	return nil
}
