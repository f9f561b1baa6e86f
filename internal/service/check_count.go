package service

import (
	"context"
	"slices"

	"shorten/internal/api"
	"shorten/internal/promtext"
	"shorten/store"
)

// FlaggedCheckStates lists the states of checked links other than ok, worst first.
func FlaggedCheckStates() []store.CheckState {
	return []store.CheckState{store.CheckDead, store.CheckFailing, store.CheckMoved, store.CheckUnknown}
}

// HasChecks reports whether any destination has ever been checked.
func (s *Service) HasChecks(ctx context.Context) bool { return s.store.HasChecks(ctx) }

// linksInCheckState returns the set that a list's filter by result selects.
func (s *Service) linksInCheckState(ctx context.Context, state string) (*store.IDSet, error) {
	if state == "" {
		return nil, nil
	}
	if !slices.Contains(store.CheckStates(), store.CheckState(state)) {
		return nil, store.Invalid("check", "unknown result %.40q; use one of %v", state, store.CheckStates())
	}
	return s.store.LinksInCheckState(ctx, store.CheckState(state))
}

// CountChecks returns how many of the links that the caller may see are in each of the FlaggedCheckStates.
func (s *Service) CountChecks(ctx context.Context, who Caller) (map[store.CheckState]int, error) {
	q, err := s.query(who, api.LinkQuery{})
	if err != nil {
		return nil, err
	}
	flagged, err := s.store.FlaggedLinks(ctx)
	if err != nil {
		return nil, err
	}
	counts := map[store.CheckState]int{}
	for state, ids := range flagged {
		if q.Owner == nil {
			counts[state] = len(ids)
			continue
		}
		q.Within = &store.IDSet{IDs: ids}
		for _, err := range s.store.All(ctx, q) {
			if err != nil {
				return nil, err
			}
			counts[state]++
		}
	}
	return counts, nil
}

// checkMetrics returns the counts of results as they are now. It leaves them out while
// they cannot be read, since the other metrics matter most in an outage.
func (s *Service) checkMetrics(ctx context.Context) []promtext.Family {
	flagged, err := s.store.FlaggedLinks(ctx)
	if err != nil {
		return nil
	}
	var samples []promtext.Sample
	for _, state := range FlaggedCheckStates() {
		samples = append(samples, promtext.Sample{Label: "state", LabelValue: string(state), Value: int64(len(flagged[state]))})
	}
	return []promtext.Family{promtext.Gauge("shorten_checked_links", "Links whose destination's last check was not ok, by its result.", samples...)}
}
