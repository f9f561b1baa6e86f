package service

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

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

// RenameTag renames a tag on all the links that the caller controls, as one bulk
// change. An empty new name removes the tag.
func (s *Service) RenameTag(ctx context.Context, who Caller, from, to string) (change api.TagChange, err error) {
	request := api.BulkRequest{RenameTag: &api.FromTo{From: from, To: to}}
	op, err := renameTagOperation(*request.RenameTag)
	if err := cmp.Or(who.Need(store.RoleCreate), err); err != nil {
		return change, err
	}
	op.concerns = func(l *store.Link) bool {
		if !l.Deleted {
			change.Links++
		}
		return true
	}
	// A caller who leaves must not leave the tag half renamed.
	report, err := s.runOperation(context.WithoutCancel(ctx), who, op, request, nil)
	change.ID = report.ID
	switch {
	case err != nil:
		return change, err
	case report.Error != "":
		return change, api.Problemf(http.StatusServiceUnavailable, "the tag is changed on only some links, so try again: %s", report.Error)
	case report.Failed > 0:
		first := report.Problems[0]
		return change, store.Refuse(store.ErrConflict, "the tag stays on %d links, such as %q: %s", report.Failed, first.Code, first.Reason)
	case report.Changed+report.Unchanged == 0:
		return change, store.Refuse(store.ErrNotFound, "none of your links has the tag %q", from)
	}
	return change, nil
}
