package store

import (
	"slices"
)

// TopK keeps the first links of an order, out of all that it is offered, in
// memory for twice as many.
type TopK struct {
	page Query // the order, and when the first links are enough
	list []Ranked
	size int // of the links in list
	Bar  *Position
}

// A Ranked is a link and its place.
type Ranked struct {
	Position
	Link *Link // nil if only the place was offered
}

// NewTopK returns room for the first count links in a query's order, or for
// as many as reach its Bytes.
func NewTopK(order *Query, count int) *TopK {
	b := &TopK{page: *order}
	b.page.Limit = count
	return b
}

// Admits is false for a position that can no longer be among the first, or lies on an earlier page.
func (b *TopK) Admits(p Position) bool {
	return b.page.Limit > 0 && (b.Bar == nil || b.page.Compare(p, *b.Bar) < 0) && b.page.Admits(p)
}

// Offer keeps a copy of a link, if its position is admitted.
func (b *TopK) Offer(p Position, l *Link) {
	if !b.Admits(p) {
		return
	}
	if l != nil {
		l = new(*l)
		b.size += l.Size()
	}
	b.list = append(b.list, Ranked{p, l})
	if b.page.Full(len(b.list)/2, b.size/2) {
		b.List()
	}
}

// List returns the first so far, in order. Admits is exact until the next Offer.
func (b *TopK) List() []Ranked {
	slices.SortFunc(b.list, func(x, y Ranked) int { return b.page.Compare(x.Position, y.Position) })
	b.size = 0
	for i, leader := range b.list {
		if leader.Link != nil {
			b.size += leader.Link.Size()
		}
		if b.page.Full(i+1, b.size) {
			b.list, b.Bar = slices.Delete(b.list, i+1, len(b.list)), new(leader.Position)
			break
		}
	}
	return b.list
}

// Links returns the links of List.
func (b *TopK) Links() []Link {
	links := make([]Link, len(b.List()))
	for i, leader := range b.list {
		links[i] = *leader.Link
	}
	return links
}
