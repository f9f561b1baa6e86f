package service

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"shorten/internal/api"
	"shorten/internal/check"
	"shorten/internal/sorting"
	"shorten/store"
)

// maxCheckRuns bounds the memory and the connections of the checks that callers have asked for.
const maxCheckRuns = 8

// CheckLinks requests the destinations of the selected links that the caller controls, and
// stores the results. It calls progress, unless that is nil, every few seconds. An error
// after the first call is in the report.
func (s *Service) CheckLinks(ctx context.Context, who Caller, request api.CheckRequest, progress func(api.CheckReport)) (api.CheckReport, error) {
	if len(request.FetchAllow) > 0 && who.Actor != store.LocalAdmin() {
		return api.CheckReport{}, api.Problemf(http.StatusForbidden,
			"only a command on the server's machine may name private addresses; or start the server with --fetch-allow")
	}
	q, err := s.checkQuery(ctx, who, request.CheckFilter, request.Check)
	if err != nil {
		return api.CheckReport{}, err
	}
	return s.checkNow(ctx, who, q, request, progress)
}

// CheckLink is CheckLinks for one link.
func (s *Service) CheckLink(ctx context.Context, who Caller, ref api.Ref) (api.CheckReport, error) {
	l, err := s.findToChange(ctx, who, ref)
	if err != nil {
		return api.CheckReport{}, err
	}
	return s.checkNow(ctx, who, store.Query{Within: &store.IDSet{IDs: []uint64{l.ID}}}, api.CheckRequest{}, nil)
}

// checkQuery returns the query for the links that a filter selects. A short URL selects its link alone.
func (s *Service) checkQuery(ctx context.Context, who Caller, filter api.CheckFilter, state string) (store.Query, error) {
	if err := who.Need(store.RoleCreate); err != nil {
		return store.Query{}, err
	}
	// A list ignores an empty tag. Here that would turn a script's unset variable into all links.
	if slices.Contains(filter.Tags, "") {
		return store.Query{}, store.Invalid("tag", "the tag is empty")
	}
	list, err := s.listing(ctx, who, api.LinkQuery{Search: filter.Search, Tags: filter.Tags, Check: state})
	if list.pasted != nil {
		return store.Query{Within: &store.IDSet{IDs: []uint64{list.pasted.ID}}}, err
	}
	return list.query, err
}

func (s *Service) checkNow(ctx context.Context, who Caller, q store.Query, request api.CheckRequest, progress func(api.CheckReport)) (api.CheckReport, error) {
	defer s.checks.runs.Add(-1)
	if s.checks.runs.Add(1) > maxCheckRuns {
		return api.CheckReport{}, tooMany("checks are running", time.Minute)
	}
	report := api.CheckReport{States: map[store.CheckState]int{}, Links: []api.CheckedLink{}}
	var named []api.CheckedLink
	begun := false
	sweep := s.newSweep(request.FetchAllow)
	defer sweep.close()
	sweep.strangers = who.Role == store.RoleAdmin
	sweep.selects = who.Controls
	sweep.saved = func(links []store.Link) {
		begun = true
		for i := range links {
			report.Checked++
			report.States[links[i].Check.State]++
			named = s.nameInReport(named, &links[i])
		}
		report.Skipped, report.Postponed = sweep.skipped, sweep.run.Postponed
		if progress != nil {
			progress(report)
		}
	}
	err := sweep.check(ctx, q, nil)
	switch {
	case errors.Is(err, check.ErrNetworkDown):
		report.NetworkDown = true
	case err != nil && (!begun || ctx.Err() != nil):
		return report, err
	case err != nil:
		report.Problem = s.Problem(err)
	}
	report.Skipped, report.Postponed = sweep.skipped, sweep.run.Postponed
	report.Links, report.Done = orEmpty(worstFirst(named)), true
	return report, nil
}

// nameInReport adds a link to those that a report names, unless it is ok.
func (s *Service) nameInReport(named []api.CheckedLink, l *store.Link) []api.CheckedLink {
	if l.Check.State == store.CheckOK {
		return named
	}
	if len(named) >= 2*api.MaxCheckedLinks {
		named = worstFirst(named)
	}
	shown := s.show(l)
	return append(named, api.CheckedLink{Code: shown.Code, ShortURL: shown.ShortURL, URL: shown.URL, Check: shown.Check})
}

// worstFirst sorts links by their states, and keeps as many as a report may name.
func worstFirst(links []api.CheckedLink) []api.CheckedLink {
	order := FlaggedCheckStates()
	sorting.Stable(links, func(a, b api.CheckedLink) int {
		return slices.Index(order, a.Check.State) - slices.Index(order, b.Check.State)
	})
	return links[:min(len(links), api.MaxCheckedLinks)]
}
