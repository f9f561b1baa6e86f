package store

import (
	"context"
	"iter"
	"math"
)

// All returns every link that q selects, by arrival. It reads a page at a time, so that
// a slow consumer holds nothing up.
func (s *Store) All(ctx context.Context, q Query) iter.Seq2[*Link, error] {
	q.Limit = 1000
	return func(yield func(*Link, error) bool) {
		for page, err := range s.pagesByArrival(ctx, q) {
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range page {
				if !yield(&page[i], nil) {
					return
				}
			}
		}
	}
}

func (s *Store) pagesByArrival(ctx context.Context, q Query) iter.Seq2[[]Link, error] {
	return func(yield func([]Link, error) bool) {
		s.FlushClicks(ctx)
		q := q
		q.Sort, q.Bytes, q.Now = Newest, PageBytes, now()
		titles, err := s.searchTitles(ctx, q)
		for more := true; more && err == nil; {
			var page []Link
			page, err = s.listWithTitles(ctx, q, titles)
			if err != nil || len(page) == 0 {
				break
			}
			q.After = new(page[len(page)-1].Position(Newest))
			more = q.Full(len(page), SizeOf(page))
			if !yield(page, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// Pages returns every link that q selects and admits, in its order and with its Check, in
// pages of at most q.Limit. Its time grows in step with the links, whereas a List in
// most orders may read them all for each page.
func (s *Store) Pages(ctx context.Context, q Query) iter.Seq2[[]Link, error] {
	if q.Sort != Newest {
		return s.sortedPages(ctx, q)
	}
	return func(yield func([]Link, error) bool) {
		for page, err := range s.pagesByArrival(ctx, q) {
			if err == nil {
				err = s.fillChecks(ctx, page)
			}
			if !yield(page, err) || err != nil {
				return
			}
		}
	}
}

func (s *Store) sortedPages(ctx context.Context, q Query) iter.Seq2[[]Link, error] {
	return func(yield func([]Link, error) bool) {
		sorter := s.NewSorter(q, math.MaxInt)
		defer sorter.Close()
		unordered := q
		unordered.After = nil
		for l, err := range s.All(ctx, unordered) {
			if err == nil {
				err = sorter.Add(l.Position(q.Sort), l)
			}
			if err != nil {
				yield(nil, err)
				return
			}
		}
		sorter.Pages(ctx, 0)(yield)
	}
}
