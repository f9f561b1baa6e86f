package store

import (
	"cmp"
	"math"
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

// linksPerPage is how many neighbouring links share a page of linkCounts.
const linksPerPage = 1 << 14

// linkCounts are the clicks of each link. A year may have ten million counts to
// add, which is fast only while they stay in the processor's cache. So a link has
// one byte in a page, and what does not fit there moves to a map. Its clicks are
// the sum of the two.
type linkCounts struct {
	large      map[uint64]int64
	pages      map[uint64]*[linksPerPage]uint8 // nil if all counts are in large
	page       *[linksPerPage]uint8            // the one that was used last
	pageNumber uint64
}

// newLinkCounts uses pages only for all links. Those of a set may lie far apart.
func newLinkCounts(links LinkSet) *linkCounts {
	c := &linkCounts{large: map[uint64]int64{}, pageNumber: math.MaxUint64}
	if links == nil {
		c.pages = map[uint64]*[linksPerPage]uint8{}
	}
	return c
}

func (c *linkCounts) add(link uint64, clicks int64) {
	if !c.addSmall(link, clicks) {
		c.addSlowly(link, clicks)
	}
}

// addSmall adds clicks if the link is on the current page and they fit there.
// It makes no call, so that the compiler inlines it.
func (c *linkCounts) addSmall(link uint64, clicks int64) bool {
	if link/linksPerPage != c.pageNumber {
		return false
	}
	count := &c.page[link%linksPerPage]
	if int64(*count)+clicks > math.MaxUint8 {
		return false
	}
	*count += uint8(clicks)
	return true
}

func (c *linkCounts) addSlowly(link uint64, clicks int64) {
	if c.pages != nil {
		c.turnTo(link / linksPerPage)
	}
	if !c.addSmall(link, clicks) {
		c.large[link] += clicks + c.takeSmall(link)
	}
}

// addRecord adds the people of all links of a record.
func (c *linkCounts) addRecord(r *rollupReader) {
	for i := range r.linkCount {
		link, people := r.link(i), int64(r.linkPeople.At(i))
		if !c.addSmall(link, people) {
			c.addSlowly(link, people)
		}
	}
}

// takeSmall returns the part of a link's clicks that is in a page, and clears it.
func (c *linkCounts) takeSmall(link uint64) int64 {
	page := c.pages[link/linksPerPage]
	if page == nil {
		return 0
	}
	clicks := int64(page[link%linksPerPage])
	page[link%linksPerPage] = 0
	return clicks
}

func (c *linkCounts) turnTo(number uint64) {
	c.pageNumber, c.page = number, c.pages[number]
	if c.page == nil {
		c.page = new([linksPerPage]uint8)
		c.pages[number] = c.page
	}
}

// top returns the clicks of the topLength links that have most, and those of the next link.
func (c *linkCounts) top() (top map[uint64]int64, runnerUp int64) {
	leaders := NewTopK(&Query{}, topLength+1)
	offer := func(link uint64, clicks int64) {
		if clicks > 0 && (leaders.Bar == nil || clicks >= leaders.Bar.Number) {
			leaders.Offer(Position{Number: clicks, ID: link}, nil)
		}
	}
	for link := range c.large {
		c.large[link] += c.takeSmall(link)
		offer(link, c.large[link])
	}
	for number, page := range c.pages {
		for i, clicks := range page {
			offer(number*linksPerPage+uint64(i), int64(clicks))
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
