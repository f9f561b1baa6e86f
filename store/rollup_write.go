package store

import (
	"cmp"
	"encoding/binary"
	"slices"

	"shorten/store/internal/record"
)

// The record of a rollup has four sections, and then the padding that columns
// need. Each section has its length in front and a checksum that covers the day,
// so that a reader checks only what it uses. Rows are sorted by link.
const (
	// The number of links, the first one's ID, and a column of each one's distance from that.
	sectionLinks = iota
	// For each link, a column of where its rows end, and one of its people.
	sectionSpans
	// Columns of the people and the bots in each quarter. Then each dimension's
	// names, each with its people. A question with no filter needs no more.
	sectionTotals
	// For each row, columns of its quarter, people and bots, and of its name in each dimension.
	sectionRows
	sections
)

// A record ends with the link that takes it to recordRows rows, which bounds what
// is read for one link and rewritten for one click. A link with busyRows rows
// gets a record to itself, whose totals are then its own.
const (
	recordRows = 2048
	busyRows   = 256
)

// A RollupRecord is the stored form of a Rollup's links from First to Last.
type RollupRecord struct {
	First, Last uint64
	Data        []byte
}

// Records trims the rollup, returns it as records in the order of their links,
// and leaves it empty.
func (r *Rollup) Records(day Day) []RollupRecord {
	links := r.rowsByLink()
	for i := range links {
		links[i] = r.trim(links[i])
	}
	return r.records(day, links)
}

// UntrimmedRecords is Records for one batch, which is too short to tell a real
// name from an invented one.
func (r *Rollup) UntrimmedRecords(day Day) []RollupRecord { return r.records(day, r.rowsByLink()) }

func (r *Rollup) records(day Day, links [][]rollupRow) []RollupRecord {
	defer r.Reset()
	rowsLeft := 0
	for _, rows := range links {
		rowsLeft += len(rows)
	}
	var records []RollupRecord
	for len(links) > 0 {
		// Even parts leave room to grow. A full record and a tiny one would split again and again.
		wanted := rowsLeft / ((rowsLeft + recordRows - 1) / recordRows)
		taken, rows := 1, len(links[0])
		for taken < len(links) && rows < wanted && len(links[0]) < busyRows && len(links[taken]) < busyRows {
			rows += len(links[taken])
			taken++
		}
		records = append(records, r.record(day, links[:taken]))
		links, rowsLeft = links[taken:], rowsLeft-rows
	}
	return records
}

// rowsByLink sorts the rows, and returns those of each link.
func (r *Rollup) rowsByLink() (links [][]rollupRow) {
	// Rows are large, so their indexes are sorted instead.
	order := make([]int32, len(r.rows))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(r.rows[a].link, r.rows[b].link) })
	sorted := make([]rollupRow, len(order))
	start := 0
	for i, place := range order {
		sorted[i] = r.rows[place]
		if i+1 == len(order) || r.rows[order[i+1]].link != sorted[i].link {
			links = append(links, sorted[start:i+1])
			start = i + 1
		}
	}
	return links
}

func (r *Rollup) record(day Day, links [][]rollupRow) RollupRecord {
	first, last := links[0][0].link, links[len(links)-1][0].link
	distances, ends, people := make([]uint64, len(links)), make([]uint64, len(links)), make([]uint64, len(links))
	var peopleByQuarter, botsByQuarter [quartersPerDay]uint64
	rows := slices.Concat(links...)
	end := 0
	for i, linkRows := range links {
		end += len(linkRows)
		distances[i], ends[i] = linkRows[0].link-first, uint64(end)
		for j := range linkRows {
			row := &linkRows[j]
			people[i] += uint64(row.People)
			peopleByQuarter[row.quarter] += uint64(row.People)
			botsByQuarter[row.quarter] += uint64(row.Bots)
		}
	}
	var parts [sections][]byte
	parts[sectionLinks] = record.AppendColumn(record.AppendNumbers(nil, int64(len(links)), int64(first)), distances)
	parts[sectionSpans] = record.AppendColumn(record.AppendColumn(nil, ends), people)
	parts[sectionTotals] = record.AppendColumn(record.AppendColumn(nil, peopleByQuarter[:]), botsByQuarter[:])

	column := make([]uint64, len(rows))
	for _, value := range []func(*rollupRow) int64{
		func(row *rollupRow) int64 { return int64(row.quarter) },
		func(row *rollupRow) int64 { return row.People },
		func(row *rollupRow) int64 { return row.Bots },
	} {
		for i := range rows {
			column[i] = uint64(value(&rows[i]))
		}
		parts[sectionRows] = record.AppendColumn(parts[sectionRows], column)
	}
	for d := range dimensions {
		parts[sectionTotals] = r.appendNames(parts[sectionTotals], d, rows, column)
		parts[sectionRows] = record.AppendColumn(parts[sectionRows], column)
	}

	var data []byte
	for _, part := range parts {
		part = record.AppendChecksum(part, 0, uint64(day))
		data = append(binary.AppendUvarint(data, uint64(len(part))), part...)
	}
	return RollupRecord{first, last, append(data, make([]byte, record.ColumnPadding)...)}
}

// appendNames appends the names that the rows use in a dimension, and no others.
// It sets column to the place of each row's name among them.
func (r *Rollup) appendNames(b []byte, d Dimension, rows []rollupRow, column []uint64) []byte {
	var used []Share
	numbers := make([]uint32, len(r.names[d].names)) // from 1, so that 0 is a name not yet used
	for i := range rows {
		id := rows[i].names[d]
		if numbers[id] == 0 {
			used = append(used, Share{Name: r.names[d].names[id]})
			numbers[id] = uint32(len(used))
		}
		column[i] = uint64(numbers[id] - 1)
		used[column[i]].Clicks += rows[i].People
	}
	var list []byte
	for _, share := range used {
		list = record.AppendNumbers(record.AppendText(list, share.Name), share.Clicks)
	}
	return append(binary.AppendUvarint(b, uint64(len(list))), list...)
}
