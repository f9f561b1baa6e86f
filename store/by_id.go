package store

import (
	"context"
	"slices"
)

// LinksByID returns those of the links that exist, deleted ones too.
func (s *Store) LinksByID(ctx context.Context, ids []uint64) (map[uint64]*Link, error) {
	links := make(map[uint64]*Link, len(ids))
	missing := slices.Compact(slices.Sorted(slices.Values(ids)))
	for len(missing) > 0 {
		page, err := s.List(ctx, Query{Within: &IDSet{IDs: missing}, State: AnyState, Sort: Newest, Limit: len(missing), Bytes: PageBytes})
		if err != nil || len(page) == 0 {
			return links, err
		}
		for i := range page {
			links[page[i].ID] = &page[i]
		}
		missing = slices.DeleteFunc(missing, func(id uint64) bool { return links[id] != nil })
	}
	return links, nil
}
