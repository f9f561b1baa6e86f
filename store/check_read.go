package store

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// readChecks returns the results of the links with these sorted IDs. It reads the
// results of neighbours as one range, since each read may be a call to a database.
func readChecks(ctx context.Context, from RecordReader, ids []uint64) (map[uint64]Check, error) {
	const widestGap = 8
	results := make(map[uint64]Check, len(ids))
	for len(ids) > 0 {
		last := 0
		for last+1 < len(ids) && ids[last+1]-ids[last] <= widestGap {
			last++
		}
		page, err := checkResults().Page(ctx, from, "", NumberKey(ids[0]-1), int(ids[last]-ids[0])+1)
		if err != nil || len(page) == 0 {
			return results, err
		}
		var id uint64
		for _, entry := range page {
			id = linkOfKey(entry.Key)
			results[id] = entry.Value
		}
		covered, _ := slices.BinarySearch(ids, id+1)
		ids = ids[max(covered, 1):]
	}
	return results, nil
}

// linkOfKey returns the ID that a key, with or without its collection's name, ends in.
func linkOfKey(key string) uint64 {
	id, _ := strconv.ParseUint(key[strings.LastIndexByte(key, '/')+1:], 10, 64) // A damaged key names no link.
	return id
}

// fillChecks gives each link that has been checked its Check.
func (s *Store) fillChecks(ctx context.Context, links []Link) error {
	if !s.HasChecks(ctx) {
		return nil
	}
	ids := make([]uint64, len(links))
	for i := range links {
		ids[i] = links[i].ID
	}
	slices.Sort(ids)
	results, err := readChecks(ctx, s.Records(), ids)
	for i := range links {
		if result, checked := results[links[i].ID]; checked {
			links[i].Check = &result
		}
	}
	return err
}

// CheckOf returns a link's result, or nil if it has none.
func (s *Store) CheckOf(ctx context.Context, id uint64) (*Check, error) {
	if !s.HasChecks(ctx) {
		return nil, nil
	}
	result, err := checkResults().GetOrZero(ctx, s.Records(), NumberKey(id))
	if err != nil || result.State == "" {
		return nil, err
	}
	return &result, nil
}

// eachRecord calls visit with a collection's records, undecoded, in the order of their
// links. Its pages are large, because the collection may hold a record for every link.
func eachRecord[T any](ctx context.Context, from RecordReader, c Collection[T], visit func(id uint64, r Record) error) error {
	span := RecordRange{Prefix: c.recordKey(""), Limit: 4096}
	for ctx.Err() == nil {
		page, err := from.Records(ctx, span)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, r := range page {
			if err := visit(linkOfKey(r.Key), r); err != nil {
				return err
			}
		}
		span.After = page[len(page)-1].Key
	}
	return ctx.Err()
}

// FlaggedLinks returns the sorted IDs of the links in each state but ok and unchecked.
func (s *Store) FlaggedLinks(ctx context.Context) (map[CheckState][]uint64, error) {
	flagged := map[CheckState][]uint64{}
	if !s.HasChecks(ctx) {
		return flagged, nil
	}
	return flagged, eachRecord(ctx, s.Records(), checkFlags(), func(id uint64, r Record) error {
		state, err := decodeRecord[CheckState](r)
		flagged[state] = append(flagged[state], id)
		return err
	})
}

// SoundLinks returns the sorted IDs of some links whose last check was ok.
func (s *Store) SoundLinks(ctx context.Context) (ids []uint64, err error) {
	const sample = 1000
	page, err := checkResults().Page(ctx, s.Records(), "", "", sample)
	for _, entry := range page {
		if entry.Value.State == CheckOK {
			ids = append(ids, linkOfKey(entry.Key))
		}
	}
	return ids, err
}
