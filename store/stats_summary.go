package store

// dimension returns what a list of names counts.
func (l summaryList) dimension() Dimension { return DimReferrer + Dimension(l-byReferrer) }

func (s Summary) quarters() (quarters [quartersPerDay]Clicks) {
	for _, count := range s {
		switch count.list {
		case byQuarter:
			quarters[count.name[0]].People += count.n
		case botsByQuarter:
			quarters[count.name[0]].Bots += count.n
		}
	}
	return quarters
}

// people returns the clicks of people in the quarters from first to last.
func (s Summary) people(day Day, first, last Quarter) (people int64) {
	for _, count := range s {
		if count.list != byQuarter {
			continue
		}
		if q := day.firstQuarter() + Quarter(count.name[0]); first <= q && q <= last {
			people += count.n
		}
	}
	return people
}

// matching returns the people that pass a filter in one dimension, and whether the summary can tell.
func (s Summary) matching(f Filter, d Dimension) (match Share, known bool) {
	known = d <= DimDevice
	for _, count := range s {
		if count.list < byReferrer || count.list.dimension() != d {
			continue
		}
		if f.matches(d, count.name) {
			return Share{count.name, count.n}, true
		}
		known = known && (count.name != Other || f[d] == "")
	}
	return Share{}, known
}

// countSummary counts a day that format 1 stored.
func (c *counter) countSummary(link uint64, day Day, s Summary) error {
	if len(c.filter) > 0 {
		if link != AllLinks {
			c.countFilteredSummary(link, day, s)
		}
		return nil
	}
	people := s.people(day, c.first, c.last)
	if link != AllLinks {
		c.byLink.add(link, people)
		if c.links == nil {
			return nil // The summary of AllLinks has the rest.
		}
	}
	c.countQuarters(day, new(s.quarters()))
	if people == 0 {
		return nil
	}
	if people != s.people(day, day.firstQuarter(), (day+1).firstQuarter()) {
		c.cutDays[day] = true
	}
	for _, count := range s {
		if count.list >= byReferrer {
			c.lists[count.list.dimension()].add(count.name, count.n)
		}
	}
	c.lists[DimSource].add(NotRecorded, people)
	c.lists[DimDestination].add(NotRecorded, people)
	c.summarized += people
	return nil
}

// countFilteredSummary counts a summary's clicks where it can tell how many pass
// the filter, and to which point of the series they belong. Otherwise it marks the day.
func (c *counter) countFilteredSummary(link uint64, day Day, s Summary) {
	if s.people(day, c.previous, c.last) == 0 {
		return
	}
	var match Share
	known := false
	for d := range c.filter {
		match, known = s.matching(c.filter, d)
		if known && match.Clicks == 0 {
			return
		}
	}
	quarter, together := c.commonQuarter(day, s)
	if len(c.filter) > 1 || !known || !together {
		c.skippedDays[day] = true
		return
	}
	people := match.Clicks
	var quarters [quartersPerDay]Clicks
	quarters[quarter-day.firstQuarter()].People = people
	c.countQuarters(day, &quarters)
	if !c.inPeriod(quarter) {
		return
	}
	for d, list := range c.lists {
		name := NotRecorded
		if _, filtered := c.filter[Dimension(d)]; filtered {
			name = match.Name
		}
		list.add(name, people)
	}
	c.byLink.add(link, people)
	c.summarized += people
}

// commonQuarter returns a quarter that can stand for all of a summary's people,
// if they all fall into one point of the series or into the previous period.
func (c *counter) commonQuarter(day Day, s Summary) (quarter Quarter, together bool) {
	first, last := (day + 1).firstQuarter(), day.firstQuarter()
	for _, count := range s {
		if count.list == byQuarter {
			q := day.firstQuarter() + Quarter(count.name[0])
			first, last = min(first, q), max(last, q)
		}
	}
	if c.previous <= first && last < c.first {
		return first, true
	}
	return first, c.inPeriod(first) && c.inPeriod(last) && c.pointOf(first) == c.pointOf(last)
}
