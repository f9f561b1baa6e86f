package store

import (
	"context"
	"maps"
	"slices"
)

// An IDSet is the links with some IDs, or all the others. A nil *IDSet holds every link.
type IDSet struct {
	IDs      []uint64 // sorted
	Inverted bool
}

// Has reports whether the set holds a link.
func (s *IDSet) Has(id uint64) bool { return s == nil || hasID(s.IDs, id) != s.Inverted }

// Nearest returns the first ID from id on, upward or downward, that the set may hold.
func (s *IDSet) Nearest(id uint64, ascending bool) (nearest uint64, found bool) {
	if s == nil || s.Inverted {
		return id, true
	}
	i, exact := slices.BinarySearch(s.IDs, id)
	if !exact && !ascending {
		i--
	}
	if i < 0 || i == len(s.IDs) {
		return 0, false
	}
	return s.IDs[i], true
}

func hasID(sorted []uint64, id uint64) bool {
	_, found := slices.BinarySearch(sorted, id)
	return found
}

// LinksInCheckState returns the set of the links whose result has a state.
func (s *Store) LinksInCheckState(ctx context.Context, state CheckState) (*IDSet, error) {
	flagged, err := s.FlaggedLinks(ctx)
	if err != nil || state != CheckOK && state != CheckUnchecked {
		return &IDSet{IDs: flagged[state]}, err
	}
	var excluded []uint64
	if state == CheckOK {
		excluded = slices.Concat(slices.Collect(maps.Values(flagged))...)
		slices.Sort(excluded)
	}
	set := &IDSet{Inverted: state == CheckUnchecked}
	return set, eachRecord(ctx, s.Records(), checkResults(), func(id uint64, _ Record) error {
		if !hasID(excluded, id) {
			set.IDs = append(set.IDs, id)
		}
		return nil
	})
}
