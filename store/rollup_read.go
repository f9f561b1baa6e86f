package store

import (
	"encoding/binary"
	"math"
	"slices"

	"shorten/store/internal/record"
)

// A rollupReader reads the record of a rollup in place. Each of its sections is
// valid only once the method that reads it has been called, and while damaged is false.
type rollupReader struct {
	day      Day
	sections [sections][]byte
	damaged  bool

	linkCount int
	firstLink uint64
	distances record.Column

	ends, linkPeople record.Column

	quarterPeople, quarterBots record.Column
	nameLists                  [dimensions][]byte

	quarters, people, bots record.Column
	names                  [dimensions]record.Column
}

func (r *rollupReader) err() error {
	if r.damaged {
		return Damagedf("the clicks of %s fail their checksum", r.day.date())
	}
	return nil
}

// open starts on a record, and reads its links.
func (r *rollupReader) open(day Day, data []byte) error {
	r.day = day
	r.damaged = len(data) < record.ColumnPadding || len(data) > record.MaxSize
	if r.damaged {
		return r.err()
	}
	data = data[: len(data)-record.ColumnPadding : len(data)]
	for i := range r.sections {
		r.sections[i] = r.sized(&data)
	}
	r.damaged = r.damaged || len(data) > 0
	section := r.section(sectionLinks)
	r.linkCount, r.firstLink = int(r.number(&section)), r.number(&section)
	r.distances = r.column(&section, r.linkCount)
	return r.err()
}

// readTotals reads the spans of the links and the totals of the record.
func (r *rollupReader) readTotals() error {
	section := r.section(sectionSpans)
	r.ends, r.linkPeople = r.column(&section, r.linkCount), r.column(&section, r.linkCount)
	section = r.section(sectionTotals)
	r.quarterPeople, r.quarterBots = r.column(&section, quartersPerDay), r.column(&section, quartersPerDay)
	for d := range r.nameLists {
		r.nameLists[d] = r.sized(&section)
	}
	return r.err()
}

// readRows comes after readTotals.
func (r *rollupReader) readRows() error {
	section, rows := r.section(sectionRows), r.rowsBefore(r.linkCount)
	r.quarters, r.people, r.bots = r.column(&section, rows), r.column(&section, rows), r.column(&section, rows)
	for d := range r.names {
		r.names[d] = r.column(&section, rows)
	}
	return r.err()
}

func (r *rollupReader) section(i int) []byte {
	body, ok := record.VerifyChecksum(r.sections[i], uint64(r.day))
	if !ok {
		r.damaged = true
		return nil
	}
	return body
}

// number, sized and column each take their value off the start of data.
func (r *rollupReader) number(data *[]byte) uint64 {
	n, size := binary.Uvarint(*data)
	if size <= 0 {
		r.damaged = true
		return 0
	}
	*data = (*data)[size:]
	return n
}

func (r *rollupReader) sized(data *[]byte) []byte {
	size := r.number(data)
	if size > uint64(len(*data)) {
		r.damaged = true
		return nil
	}
	part := (*data)[:size]
	*data = (*data)[size:]
	return part
}

func (r *rollupReader) column(data *[]byte, length int) record.Column {
	column, rest, ok := record.ReadColumn(*data, length)
	*data = rest
	r.damaged = r.damaged || !ok
	return column
}

// link returns the ID of the record's link number i.
func (r *rollupReader) link(i int) uint64 { return r.firstLink + r.distances.At(i) }

// rowsBefore returns where the rows of link number i start.
func (r *rollupReader) rowsBefore(i int) int {
	if i == 0 {
		return 0
	}
	return int(r.ends.At(i - 1))
}

// appendMembers appends the numbers of the record's links that are in a set, which is not nil.
func (r *rollupReader) appendMembers(members []int, set LinkSet) []int {
	start, _ := slices.BinarySearch(set, r.firstLink)
	last := r.link(r.linkCount - 1)
	for _, link := range set[start:] {
		if link > last {
			break
		}
		if i := r.placeOf(link); r.link(i) == link {
			members = append(members, i)
		}
	}
	return members
}

// placeOf returns the number of the record's last link that is not above link, or 0.
func (r *rollupReader) placeOf(link uint64) int {
	place := 0
	for left := r.linkCount; left > 1; left -= left / 2 {
		// A mask in place of a branch, which would be mispredicted half of the time.
		above := int(int64(link-r.link(place+left/2)) >> 63)
		place += left / 2 &^ above
	}
	return place
}

// appendNames appends the names of a dimension, each with its people, in the
// order in which the rows number them.
func (r *rollupReader) appendNames(names []Share, d Dimension) []Share {
	for list := (record.Reader{Rest: string(r.nameLists[d])}); list.Rest != ""; {
		names = append(names, Share{list.Text(), list.Number()})
	}
	return names
}

// openWhole reads every section of a record.
func (r *rollupReader) openWhole(day Day, data []byte) error {
	if err := r.open(day, data); err != nil {
		return err
	}
	if err := r.readTotals(); err != nil {
		return err
	}
	return r.readRows()
}

// LinksOfRollup verifies a stored record, and returns the links that it holds.
func LinksOfRollup(day Day, data []byte) (LinkSet, error) {
	var r rollupReader
	if err := r.openWhole(day, data); err != nil {
		return nil, err
	}
	links := make(LinkSet, r.linkCount)
	for i := range links {
		links[i] = r.link(i)
	}
	return links, nil
}

// NamesDestination reports whether a stored record has a destination for any of a link's clicks.
func NamesDestination(day Day, data []byte, link uint64) (bool, error) {
	var r rollupReader
	if err := r.openWhole(day, data); err != nil {
		return false, err
	}
	for _, i := range r.appendMembers(nil, LinkSet{link}) {
		names := r.appendNames(nil, DimDestination)
		for row := r.rowsBefore(i); row < r.rowsBefore(i+1); row++ {
			if names[r.names[DimDestination].At(row)].Name != "" {
				return true, nil
			}
		}
	}
	return false, nil
}

// AddRecord adds a stored record of the rollup's day.
func (r *Rollup) AddRecord(day Day, data []byte) error {
	return r.AddLinks(day, data, 0, math.MaxUint64)
}

// AddLinks adds the links from first to last of a stored record.
func (r *Rollup) AddLinks(day Day, data []byte, first, last uint64) error {
	var stored rollupReader
	if err := stored.openWhole(day, data); err != nil {
		return err
	}
	var ids [dimensions][]uint32
	for d := range dimensions {
		for _, share := range stored.appendNames(nil, d) {
			ids[d] = append(ids[d], r.names[d].id(share.Name))
		}
	}
	for i := range stored.linkCount {
		row := rollupRow{rowKey: rowKey{link: stored.link(i)}}
		if row.link < first || row.link > last {
			continue
		}
		for j, end := stored.rowsBefore(i), stored.rowsBefore(i+1); j < end; j++ {
			row.quarter = uint32(stored.quarters.At(j))
			row.Clicks = Clicks{int64(stored.people.At(j)), int64(stored.bots.At(j))}
			for d := range ids {
				row.names[d] = ids[d][stored.names[d].At(j)]
			}
			r.add(row)
		}
	}
	r.shrinkIfLarge(day)
	return nil
}
