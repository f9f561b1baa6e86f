package store

import "slices"

// Leaders keeps the first links of an order, out of all that it is offered, in
// memory for twice as many.
type Leaders struct {
	order *Query
	size  int
	list  []Leader
	bar   *Position
}

// A Leader is a link and its place.
type Leader struct {
	Position
	Link *Link // nil if only the place was offered
}

// NewLeaders returns room for the first size links in a query's order.
func NewLeaders(order *Query, size int) *Leaders { return &Leaders{order: order, size: size} }

// Admits is false for a position that can no longer be among the first, or lies on an earlier page.
func (b *Leaders) Admits(p Position) bool {
	return b.size > 0 && (b.bar == nil || b.order.Compare(p, *b.bar) < 0) && b.order.Admits(p)
}

// Offer keeps a copy of a link, if its position is admitted.
func (b *Leaders) Offer(p Position, l *Link) {
	if !b.Admits(p) {
		return
	}
	if l != nil {
		l = new(*l)
	}
	if b.list = append(b.list, Leader{p, l}); len(b.list) == 2*b.size {
		b.List()
	}
}

// List returns the first so far, in order. Admits is exact until the next Offer.
func (b *Leaders) List() []Leader {
	slices.SortFunc(b.list, func(x, y Leader) int { return b.order.Compare(x.Position, y.Position) })
	if b.size > 0 && len(b.list) >= b.size {
		b.list, b.bar = b.list[:b.size], new(b.list[b.size-1].Position)
	}
	return b.list
}

// Links returns the links of List.
func (b *Leaders) Links() []Link {
	links := make([]Link, len(b.List()))
	for i, leader := range b.list {
		links[i] = *leader.Link
	}
	return links
}
