package store

import (
	"slices"
	"sort"

	"shorten/store/internal/record"
)

// selectRows sets c.rows to the rows of the members that meet the conditions, in their order.
func (c *counter) selectRows(allMembers bool, conditions []condition) {
	r := &c.record
	c.rows = c.rows[:0]
	if allMembers {
		c.selectRange(0, r.rowsBefore(r.linkCount), conditions)
	} else {
		for _, i := range c.members {
			c.selectRange(r.rowsBefore(i), r.rowsBefore(i+1), conditions)
		}
	}
	for _, cond := range conditions[min(1, len(conditions)):] {
		column := &r.names[cond.dimension]
		c.rows = slices.DeleteFunc(c.rows, func(row int32) bool { return column.At(int(row)) != cond.name })
	}
}

// selectRange appends the rows from start up to end that meet the first condition, if there is one.
func (c *counter) selectRange(start, end int, conditions []condition) {
	if len(conditions) > 0 {
		c.rows = c.record.names[conditions[0].dimension].AppendEqual(c.rows, start, end, conditions[0].name)
		return
	}
	for row := start; row < end; row++ {
		c.rows = append(c.rows, int32(row))
	}
}

// countRows counts the selected rows.
func (c *counter) countRows() {
	r := &c.record
	var quarters [quartersPerDay]Clicks
	countsBots := c.filter.admitsBots() && !r.bots.AllZero()
	// The lists count the rows that lie in the period, each with its people as its weight.
	rows, weights := c.rows[:0], c.weights[:0]
	dayStart := r.day.firstQuarter()
	for _, row := range c.rows {
		quarter, people := r.quarters.At(int(row)), int64(r.people.At(int(row)))
		quarters[quarter].People += people
		if countsBots {
			quarters[quarter].Bots += int64(r.bots.At(int(row)))
		}
		if c.inPeriod(dayStart + Quarter(quarter)) {
			rows, weights = append(rows, row), append(weights, people)
		}
	}
	c.weights = weights
	c.countQuarters(r.day, &quarters)
	if len(rows) == 0 {
		return
	}
	for d, list := range c.lists {
		c.names = r.appendNames(c.names[:0], Dimension(d))
		c.countNames(list, r.names[d], rows, weights)
	}
	c.countLinks(rows, weights)
}

// countNames adds rows to a list, by a column whose names are in c.names.
func (c *counter) countNames(list nameCounts, column record.Column, rows []int32, weights []int64) {
	names := c.names
	if len(rows) < len(names)/4 {
		for i, row := range rows {
			list.add(names[column.At(int(row))].Name, weights[i])
		}
		return
	}
	if column.AllZero() {
		list.add(names[0].Name, sum(weights))
		return
	}
	c.sums = append(c.sums[:0], make([]int64, len(names))...)
	column.AddWeights(c.sums, rows, weights)
	for i := range names {
		names[i].Clicks = c.sums[i]
	}
	list.addAll(names)
}

// countLinks adds rows to the counts by link and by code.
func (c *counter) countLinks(rows []int32, weights []int64) {
	r := &c.record
	if c.byCode != nil {
		c.names = r.appendNames(c.names[:0], DimCode)
	}
	for link := 0; len(rows) > 0; link++ {
		link = r.linkOfRow(int(rows[0]), link)
		count, end := 1, int32(r.ends.At(link))
		for count < len(rows) && rows[count] < end {
			count++
		}
		c.byLink.add(r.link(link), sum(weights[:count]))
		if c.byCode != nil {
			c.countNames(c.codesOf(r.link(link)), r.names[DimCode], rows[:count], weights[:count])
		}
		rows, weights = rows[count:], weights[count:]
	}
}

// linkOfRow returns the number of the link that has a row. It is not below from.
func (r *rollupReader) linkOfRow(row, from int) int {
	// Every link has a row, so this is the answer among quiet links.
	last := min(from+row-r.rowsBefore(from), r.linkCount-1)
	if r.rowsBefore(last) <= row {
		return last
	}
	return from + sort.Search(last-from, func(i int) bool { return int(r.ends.At(from+i)) > row })
}

func sum(numbers []int64) (total int64) {
	for _, n := range numbers {
		total += n
	}
	return total
}
