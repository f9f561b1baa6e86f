package service

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"shorten/internal/api"
	"shorten/store"
)

// Tags returns the tags of the caller's links that are not deleted, by name.
func (s *Service) Tags(ctx context.Context, who Caller) ([]api.Tag, error) {
	q, err := s.query(who, api.LinkQuery{})
	if err != nil {
		return nil, err
	}
	q.Tagged = true
	counts := map[string]api.Tag{}
	for l, err := range s.store.All(ctx, q) {
		if err != nil {
			return nil, err
		}
		for _, name := range l.Tags {
			name = strings.Clone(name) // The original would keep the link's whole record in memory.
			tag := counts[name]
			tag.Name = name
			tag.Links++
			tag.Clicks += l.Clicks().People
			tag.BotClicks += l.Total.Bots
			counts[name] = tag
		}
	}
	tags := make([]api.Tag, 0, len(counts))
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		tags = append(tags, counts[name])
	}
	return tags, nil
}

// RenameTag renames a tag on all the links that the caller controls, and returns
// how many of those are not deleted. An empty new name removes the tag.
func (s *Service) RenameTag(ctx context.Context, who Caller, from, to string) (links int64, err error) {
	if err := cmp.Or(who.Need(store.RoleCreate), store.ValidateTag(from)); err != nil {
		return 0, err
	}
	q, err := s.query(who, api.LinkQuery{Tags: []string{from}, State: string(store.AnyState)})
	if err == nil && to != "" {
		err = store.ValidateTag(to)
	}
	if err != nil {
		return 0, err
	}
	// A caller who leaves must not leave the tag half renamed.
	edits, ctx := errgroup.WithContext(context.WithoutCancel(ctx))
	edits.SetLimit(64) // Edits that run together share a commit.
	found := false
	for l, err := range s.store.All(ctx, q) {
		if err != nil {
			return links, cmp.Or(edits.Wait(), err)
		}
		found = true
		if !l.Deleted {
			links++
		}
		edits.Go(func() error {
			_, err := s.store.RenameTag(ctx, who.Actor, l.ID, from, to)
			return err
		})
	}
	if err := edits.Wait(); err != nil || found {
		return links, err
	}
	return 0, store.Refuse(store.ErrNotFound, "no link has the tag %q", from)
}
