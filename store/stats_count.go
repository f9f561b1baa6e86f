package store

import (
	"context"
	"slices"
	"time"
)

// A counter adds up the stored clicks that a query selects.
type counter struct {
	links  LinkSet
	filter Filter
	// The period is the quarters first to last, and the one before it starts at previous.
	previous, first, last Quarter
	series                []Point
	pointStarts           []Quarter

	total          Clicks
	previousPeople int64
	lists          []nameCounts // by dimension, up to DimDestination
	byLink         *linkCounts
	byCode         map[uint64]nameCounts // by link; nil if there are too many links for that
	onlyGenerated  bool                  // whether all records so far had clicks on generated codes only

	summarized           int64 // the people of total who were found in summaries
	cutDays, skippedDays map[Day]bool

	// The rest is scratch space for one record.
	record  rollupReader
	members []int
	rows    []int32
	weights []int64
	sums    []int64
	names   []Share
}

func newCounter(q *StatsQuery, series []Point) *counter {
	c := &counter{
		links: q.Links, filter: q.Filter, first: QuarterOf(q.From), last: QuarterOf(q.To.Add(-time.Nanosecond)),
		series: series, byLink: newLinkCounts(q.Links), cutDays: map[Day]bool{}, skippedDays: map[Day]bool{},
		onlyGenerated: true,
	}
	c.previous = max(0, c.first-(c.last+1-c.first))
	for _, point := range series {
		c.pointStarts = append(c.pointStarts, QuarterOf(point.Start.Add(quarterSeconds*time.Second-1)))
	}
	for range DimDestination + 1 {
		c.lists = append(c.lists, nameCounts{})
	}
	if q.Links != nil && len(q.Links) <= topLength {
		c.byCode = map[uint64]nameCounts{}
	}
	return c
}

// newCodeCounter returns a counter that is good only for the codes of a few links.
func newCodeCounter(q *StatsQuery, links LinkSet) *counter {
	c := newCounter(&StatsQuery{Period: q.Period, Links: links, Filter: q.Filter}, []Point{{Start: q.From}})
	c.previous, c.lists = c.first, nil
	return c
}

func (c *counter) read(ctx context.Context, engine Engine) error {
	if c.links != nil && len(c.links) == 0 {
		return nil
	}
	if err := c.readRollups(ctx, engine); err != nil {
		return err
	}
	return engine.Summaries(ctx, c.links, c.previous.Day(), c.last.Day(), c.countSummary)
}

func (c *counter) readRollups(ctx context.Context, engine Engine) error {
	return engine.Rollups(ctx, c.links, c.previous.Day(), c.last.Day(), c.countRecord)
}

func (c *counter) inPeriod(q Quarter) bool { return c.first <= q && q <= c.last }

// pointOf returns the index in the series of a quarter of the period.
func (c *counter) pointOf(q Quarter) int {
	next, _ := slices.BinarySearch(c.pointStarts, q+1)
	return max(next-1, 0)
}

// countQuarters adds a day's clicks to the series and the totals.
func (c *counter) countQuarters(day Day, quarters *[quartersPerDay]Clicks) {
	point := c.pointOf(day.firstQuarter())
	for i, clicks := range quarters {
		q := day.firstQuarter() + Quarter(i)
		switch {
		case clicks == Clicks{}:
		case c.inPeriod(q):
			for point+1 < len(c.series) && c.pointStarts[point+1] <= q {
				point++
			}
			c.series[point].Clicks += clicks.People
			c.total = c.total.Plus(clicks)
		case c.previous <= q && q < c.first:
			c.previousPeople += clicks.People
		}
	}
}

// countRecord counts the record of a rollup, from its totals where those will do.
func (c *counter) countRecord(day Day, data []byte) error {
	r := &c.record
	if err := r.open(day, data); err != nil {
		return err
	}
	allMembers := c.links == nil
	if !allMembers {
		c.members = r.appendMembers(c.members[:0], c.links)
		if len(c.members) == 0 {
			return nil
		}
		allMembers = len(c.members) == r.linkCount
	}
	if err := r.readTotals(); err != nil {
		return err
	}
	conditions, possible := c.conditions()
	if !possible {
		return nil
	}
	c.onlyGenerated = c.onlyGenerated && c.hasOnlyGeneratedCodes()
	start, end := day.firstQuarter(), (day+1).firstQuarter()-1
	before, within := end < c.first, c.first <= start && end <= c.last
	codesApart := c.byCode != nil && r.linkCount > 1
	if allMembers && len(conditions) == 0 && (before || within && !codesApart) {
		c.countTotals(within)
		return nil
	}
	if err := r.readRows(); err != nil {
		return err
	}
	c.selectRows(allMembers, conditions)
	c.countRows()
	return nil
}

// hasOnlyGeneratedCodes reports whether the record names no code but the empty one.
func (c *counter) hasOnlyGeneratedCodes() bool {
	c.names = c.record.appendNames(c.names[:0], DimCode)
	return len(c.names) == 1 && c.names[0].Name == ""
}

// A condition is a part of the filter, in the terms of one record.
type condition struct {
	dimension Dimension
	name      uint64
}

// conditions returns the parts of the filter that not every row of the record
// meets, unless no row can meet them all.
func (c *counter) conditions() (conditions []condition, possible bool) {
	for d := range c.filter {
		c.names = c.record.appendNames(c.names[:0], d)
		i := slices.IndexFunc(c.names, func(s Share) bool { return c.filter.matches(d, s.Name) })
		if i < 0 {
			return nil, false
		}
		if len(c.names) > 1 {
			conditions = append(conditions, condition{d, uint64(i)})
		}
	}
	return conditions, true
}

// countTotals counts a whole record. The lists get it only if it lies within the period.
func (c *counter) countTotals(within bool) {
	r := &c.record
	var quarters [quartersPerDay]Clicks
	countsBots := c.filter.admitsBots()
	for i := range quarters {
		quarters[i].People = int64(r.quarterPeople.At(i))
		if countsBots {
			quarters[i].Bots = int64(r.quarterBots.At(i))
		}
	}
	c.countQuarters(r.day, &quarters)
	if !within {
		return
	}
	for d, list := range c.lists {
		c.names = r.appendNames(c.names[:0], Dimension(d))
		list.addAll(c.names)
	}
	if c.byCode != nil {
		c.names = r.appendNames(c.names[:0], DimCode)
		c.codesOf(r.link(0)).addAll(c.names)
	}
	c.byLink.addRecord(r)
}

func (c nameCounts) addAll(shares []Share) {
	for _, share := range shares {
		c.add(share.Name, share.Clicks)
	}
}

func (c *counter) codesOf(link uint64) nameCounts {
	if c.byCode[link] == nil {
		c.byCode[link] = nameCounts{}
	}
	return c.byCode[link]
}
