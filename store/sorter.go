package store

import (
	"context"
	"iter"
	"slices"
	"strings"
)

// A Sorter puts any number of links in a query's order, in bounded memory. It keeps only
// their positions, and reads the links again when they are due. It must be closed.
type Sorter struct {
	store *Store
	order Query
	keep  int       // how many of the first links are wanted
	bar   *Position // no link beyond it is among them

	run     []sortedLink
	spilled sortedRuns
}

// runLinks is how many positions a Sorter holds in memory. They take at most 5 MB.
const runLinks = 1 << 15

type sortedLink struct {
	Position
	size int
}

// NewSorter returns a Sorter for the first links that q admits, up to a number.
func (s *Store) NewSorter(q Query, keep int) *Sorter {
	return &Sorter{store: s, order: q, keep: keep, spilled: sortedRuns{newFile: s.Scratch}}
}

// Close removes what the Sorter has written.
func (s *Sorter) Close() { s.spilled.close() }

// Add notes a link at a position.
func (s *Sorter) Add(p Position, l *Link) error {
	if s.keep == 0 || !s.order.Admits(p) || s.bar != nil && s.order.Compare(p, *s.bar) > 0 {
		return nil
	}
	p.Text = strings.Clone(p.Text) // It would keep the link's whole record in memory.
	s.run = append(s.run, sortedLink{p, l.Size()})
	switch {
	case len(s.run)/2 >= s.keep:
		s.sortRun()
	case len(s.run) == runLinks:
		s.sortRun()
		err := s.spilled.add(s.run)
		s.run = s.run[:0]
		return err
	}
	return nil
}

func (s *Sorter) sortRun() {
	slices.SortFunc(s.run, func(a, b sortedLink) int { return s.order.Compare(a.Position, b.Position) })
	if len(s.run) > s.keep {
		s.run = s.run[:s.keep]
		s.bar = new(s.run[s.keep-1].Position)
	}
}

// Pages returns the links in order, but for the first skip, in pages that stay within
// PageBytes. It leaves out a link that has since changed its owner, state or tags and
// is no longer selected, so a page may be empty.
func (s *Sorter) Pages(ctx context.Context, skip int) iter.Seq2[[]Link, error] {
	return func(yield func([]Link, error) bool) {
		s.sortRun()
		var ids []uint64
		place, size := 0, 0
		for l, err := range s.spilled.merge(&s.order, s.run) {
			if err != nil {
				yield(nil, err)
				return
			}
			place++
			if place <= skip {
				continue
			}
			if place > s.keep {
				break
			}
			ids, size = append(ids, l.ID), size+l.size
			if len(ids) >= s.order.Limit || size >= PageBytes {
				if page, err := s.read(ctx, ids); !yield(page, err) || err != nil {
					return
				}
				ids, size = ids[:0], 0
			}
		}
		if len(ids) > 0 {
			yield(s.read(ctx, ids))
		}
	}
}

func (s *Sorter) read(ctx context.Context, ids []uint64) ([]Link, error) {
	found, err := s.store.LinksByID(ctx, ids)
	selects := Query{Owner: s.order.Owner, State: s.order.State, Tags: s.order.Tags, Now: now()}
	page := make([]Link, 0, len(ids))
	for _, id := range ids {
		if l := found[id]; l != nil && selects.Matches(l) {
			page = append(page, *l)
		}
	}
	return page, err
}
