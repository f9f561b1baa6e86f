package store

import (
	"slices"
)

// A TopK keeps the first K links of an order, out of all that are offered to it. It holds
// at most twice that many, and then sorts them and drops the surplus.
type TopK struct {
	page Query // the order, and when the first links are enough
	list []Ranked
	size int // of the links in list

	// Bar is the position of the Kth link at the last sort, which a new link must
	// come before. It is nil until there have been K links.
	Bar *Position
}

// A Ranked is a link with its position in an order.
type Ranked struct {
	Position
	Link *Link // nil if only the position was offered
}

// NewTopK returns a TopK for the first count links in a query's order. It keeps fewer if
// they reach the query's Bytes.
func NewTopK(order *Query, count int) *TopK {
	t := &TopK{page: *order}
	t.page.Limit = count
	return t
}

// Admits is false for a position that can no longer be among the first, or lies on an earlier page.
func (t *TopK) Admits(p Position) bool {
	return t.page.Limit > 0 && (t.Bar == nil || t.page.Compare(p, *t.Bar) < 0) && t.page.Admits(p)
}

// Offer keeps a copy of a link, if its position is admitted.
func (t *TopK) Offer(p Position, l *Link) {
	if !t.Admits(p) {
		return
	}
	if l != nil {
		l = new(*l)
		t.size += l.Size()
	}
	t.list = append(t.list, Ranked{p, l})
	if t.page.Full(len(t.list)/2, t.size/2) {
		t.List()
	}
}

// List returns the first so far, in order. Admits is exact until the next Offer.
func (t *TopK) List() []Ranked {
	slices.SortFunc(t.list, func(x, y Ranked) int { return t.page.Compare(x.Position, y.Position) })
	t.size = 0
	for i, ranked := range t.list {
		if ranked.Link != nil {
			t.size += ranked.Link.Size()
		}
		if t.page.Full(i+1, t.size) {
			t.Bar = new(ranked.Position)
			t.list = slices.Delete(t.list, i+1, len(t.list))
			break
		}
	}
	return t.list
}

// Links returns the links of List.
func (t *TopK) Links() []Link {
	links := make([]Link, len(t.List()))
	for i, ranked := range t.list {
		links[i] = *ranked.Link
	}
	return links
}
