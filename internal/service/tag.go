package service

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"

	"shorten/internal/api"
	"shorten/store"
)

// Tags returns the tags of the caller's links that are not deleted, by name.
func (s *Service) Tags(ctx context.Context, who Caller) ([]api.Tag, error) {
	return s.tags(ctx, who, 0)
}

// SuggestTags returns the tags that the caller is likeliest to type, most used first. It
// looks only at the newest tagged links, so that its time does not grow with the others.
func (s *Service) SuggestTags(ctx context.Context, who Caller) ([]string, error) {
	const sampledLinks, most = 5000, 1000
	tags, err := s.tags(ctx, who, sampledLinks)
	slices.SortStableFunc(tags, func(a, b api.Tag) int { return cmp.Compare(b.Links, a.Links) })
	names := make([]string, min(len(tags), most))
	for i := range names {
		names[i] = tags[i].Name
	}
	return names, err
}

func (s *Service) tags(ctx context.Context, who Caller, newest int) ([]api.Tag, error) {
	q, err := s.query(who, api.LinkQuery{})
	if err != nil {
		return nil, err
	}
	counts, err := s.store.Tags(ctx, store.TagQuery{Owner: q.Owner, Newest: newest})
	if err != nil {
		return nil, err
	}
	tags := make([]api.Tag, 0, len(counts))
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		count := counts[name]
		tags = append(tags, api.Tag{Name: name, Links: count.Links, Clicks: count.Clicks.People, BotClicks: count.Clicks.Bots})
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
