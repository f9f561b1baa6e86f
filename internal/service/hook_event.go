package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"shorten/internal/api"
	"shorten/internal/hook"
	"shorten/internal/sorting"
	"shorten/store"
)

func (s *Service) newHookManager() *hook.Manager {
	return hook.New(hook.Options{Store: s.store, Describe: s.describeEvent, UserAgent: "shorten/" + s.config.Version, Log: s.log})
}

// describeEvent reads what a stored event refers to.
func (s *Service) describeEvent(ctx context.Context, e hook.Event) (event api.Event, err error) {
	event = api.Event{Type: e.Type, Timestamp: e.At, Data: api.EventData{By: e.By, Action: e.Action, Error: e.Error}}
	switch {
	case e.Link != 0:
		err = s.describeLink(ctx, e, &event.Data)
	case e.Clicks != nil:
		event.Data.Clicks, err = s.describeClicks(ctx, e.Clicks)
	case e.Type == api.BulkChanged || e.Type == api.BulkImported:
		event.Data.Bulk, err = s.describeBulk(ctx, e)
	}
	if err != nil {
		return api.Event{}, err
	}
	event.Text = eventText(&event, s.config.Domains[0].BaseURL)
	return event, nil
}

// describeLink shows an event's link as it was then, unless it has been purged since.
func (s *Service) describeLink(ctx context.Context, e hook.Event, data *api.EventData) error {
	links, err := s.store.LinksByID(ctx, []uint64{e.Link})
	if err != nil {
		return err
	}
	l := links[e.Link]
	if l == nil {
		return fmt.Errorf("the link number %d of an event is missing", e.Link)
	}
	if e.Change == 0 {
		l, err = s.store.LinkAt(ctx, l, e.At)
	} else {
		l, data.Fields, err = s.linkAfterChange(ctx, l, e.Change)
	}
	if err != nil {
		return err
	}
	shown := s.show(l)
	shown.State = l.State(e.At)
	data.Link, data.Purged = &shown, l.Purged()
	return nil
}

func (s *Service) linkAfterChange(ctx context.Context, l *store.Link, change uint64) (*store.Link, []api.Difference, error) {
	c, err := s.store.ChangeOf(ctx, l.ID, change)
	if errors.Is(err, store.ErrNotFound) {
		return l, nil, nil // A purge has erased it.
	}
	if err != nil {
		return nil, nil, err
	}
	c.After.Total = l.Total
	return c.After, s.showChange(c).Fields, nil
}

func (s *Service) describeClicks(ctx context.Context, clicks *hook.Clicks) (*api.ClickCounts, error) {
	links, err := s.store.LinksByID(ctx, slices.Collect(maps.Keys(clicks.ByLink)))
	if err != nil {
		return nil, err
	}
	counts := &api.ClickCounts{Since: clicks.Since, Clicks: clicks.Total.People, BotClicks: clicks.Total.Bots, Links: []api.LinkClickCount{}}
	for id, l := range links {
		counts.Links = append(counts.Links, api.LinkClickCount{
			Code: l.Code, ShortURL: s.config.Domains.ByID(l.Domain).ShortURL(l.Code),
			Clicks: clicks.ByLink[id].People, BotClicks: clicks.ByLink[id].Bots,
		})
	}
	sorting.Stable(counts.Links, func(a, b api.LinkClickCount) int {
		return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(a.ShortURL, b.ShortURL))
	})
	return counts, nil
}

func (s *Service) describeBulk(ctx context.Context, e hook.Event) (*api.BulkTotals, error) {
	summary := &api.BulkTotals{ID: e.Bulk.String()}
	if e.Bulk != 0 {
		info, err := s.store.BulkInfo(ctx, store.LocalAdmin(), e.Bulk)
		if err != nil {
			return nil, err
		}
		summary.Kind, summary.Changed, summary.Done = info.Kind, info.Changed, info.Done
	}
	if e.Type == api.BulkImported {
		summary.Kind = store.BulkImport
	}
	if e.Import != nil {
		summary.Created, summary.Done = &e.Import.Created, e.Import.Done
	}
	return summary, nil
}
