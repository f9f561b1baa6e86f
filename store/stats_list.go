package store

import (
	"cmp"
	"slices"
	"strings"
)

// topLength is how many names a list has, apart from Other.
const topLength = 50

// maxCountedNames bounds the memory of one list while it is counted. A flood may
// have left MaxNames invented ones for every link and day.
const maxCountedNames = 1 << 15

// nameCounts are the clicks of each name of a list.
type nameCounts map[string]*int64

func (c nameCounts) add(name string, clicks int64) {
	if clicks == 0 {
		return
	}
	if count := c[name]; count != nil {
		*count += clicks
		return
	}
	if len(c) >= maxCountedNames && name != Other {
		c.keepCommonest(maxCountedNames / 2)
	}
	c[strings.Clone(name)] = new(clicks) // The name may be part of a long record.
}

// keepCommonest counts all but limit names as Other, and returns those in their order.
func (c nameCounts) keepCommonest(limit int) []Share {
	shares := make([]Share, 0, len(c))
	for name, count := range c {
		if name != Other {
			shares = append(shares, Share{name, *count})
		}
	}
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), strings.Compare(a.Name, b.Name))
	})
	limit = min(limit, len(shares))
	for _, rare := range shares[limit:] {
		delete(c, rare.Name)
		c.add(Other, rare.Clicks)
	}
	return shares[:limit]
}

// fillUp counts as Other what the names lack of a total.
func (c nameCounts) fillUp(total int64) {
	for _, count := range c {
		total -= *count
	}
	c.add(Other, max(total, 0))
}

// top returns the commonest names, and then Other if there are more.
func (c nameCounts) top() []Share {
	shares := c.keepCommonest(topLength)
	if other := c[Other]; other != nil {
		shares = append(shares, Share{Other, *other})
	}
	return shares
}

// linkCounts are the clicks of each link. A year may have ten million counts to
// add, so those of neighbouring links share a page, where a map would be too slow.
type linkCounts struct {
	pages      map[uint64][]int64
	pageBits   uint8
	page       []int64 // the one that was used last
	pageNumber uint64
}

// newLinkCounts returns large pages only for all links. Those of a set may lie far apart.
func newLinkCounts(links LinkSet) *linkCounts {
	c := &linkCounts{pages: map[uint64][]int64{}, pageNumber: 1<<64 - 1}
	if links == nil {
		c.pageBits = 10
	}
	return c
}

func (c *linkCounts) add(link uint64, clicks int64) {
	if link>>c.pageBits != c.pageNumber {
		c.turnTo(link >> c.pageBits)
	}
	c.page[link&uint64(len(c.page)-1)] += clicks
}

func (c *linkCounts) turnTo(number uint64) {
	c.pageNumber, c.page = number, c.pages[number]
	if c.page == nil {
		c.page = make([]int64, 1<<c.pageBits)
		c.pages[number] = c.page
	}
}

// top returns the clicks of the topLength links that have most, and those of the next link.
func (c *linkCounts) top() (top map[uint64]int64, runnerUp int64) {
	leaders := NewTopK(&Query{}, topLength+1)
	for number, page := range c.pages {
		for i, clicks := range page {
			if clicks > 0 && (leaders.Bar == nil || clicks >= leaders.Bar.Number) {
				leaders.Offer(Position{Number: clicks, ID: number<<c.pageBits + uint64(i)}, nil)
			}
		}
	}
	top = map[uint64]int64{}
	for i, leader := range leaders.List() {
		if i == topLength {
			return top, leader.Number
		}
		top[leader.ID] = leader.Number
	}
	return top, 0
}
