package store

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// These limits bound the room that one link takes on one day, whatever visitors invent.
const (
	// MaxNames is how many referrers a link keeps of a day, and how many sources.
	MaxNames = 100
	// MaxLinkRows is how many different combinations of names and quarter it keeps.
	MaxLinkRows = 1 << 16
)

// A Rollup adds up the clicks of some links on one UTC day. It has a row for each
// combination of link, quarter and names that has had a click, so that any
// filter and any period can be answered from it. Engines store its Records, and
// the records of a day add up. The zero Rollup is empty.
type Rollup struct {
	names  [dimensions]dictionary
	rows   []rollupRow
	places map[rowKey]int         // the index in rows
	kinds  map[*ClickKind]nameIDs // spares looking up a kind's names for each row
	trimAt int                    // the size at which a flood is next trimmed
}

// nameIDs are indexes into the dictionary of each dimension.
type nameIDs [dimensions]uint32

type rowKey struct {
	link    uint64
	quarter uint32 // of the day
	names   nameIDs
}

type rollupRow struct {
	rowKey
	Clicks
}

// A dictionary numbers names in the order of their arrival.
type dictionary struct {
	names []string
	ids   map[string]uint32
}

func (d *dictionary) id(name string) uint32 {
	id, known := d.ids[name]
	if !known {
		if d.ids == nil {
			d.ids = map[string]uint32{}
		}
		id = uint32(len(d.names))
		d.ids[name] = id
		d.names = append(d.names, name)
	}
	return id
}

// Len returns the number of rows.
func (r *Rollup) Len() int { return len(r.rows) }

// Reset empties the rollup, and keeps its memory.
func (r *Rollup) Reset() {
	for d := range r.names {
		r.names[d].names = r.names[d].names[:0]
		clear(r.names[d].ids)
	}
	r.rows, r.trimAt = r.rows[:0], 0
	clear(r.places)
	clear(r.kinds)
}

// Count adds n clicks of one kind on a link's code. The kind must not change
// while the rollup is in use.
func (r *Rollup) Count(link uint64, kind *ClickKind, code string, n int64) {
	ids, known := r.kinds[kind]
	if !known {
		for d, name := range kind.names() {
			if Dimension(d) != DimCode {
				ids[d] = r.names[d].id(name)
			}
		}
		if r.kinds == nil {
			r.kinds = map[*ClickKind]nameIDs{}
		}
		r.kinds[kind] = ids
	}
	ids[DimCode] = r.names[DimCode].id(code)
	r.add(rollupRow{rowKey{link, uint32(kind.Quarter % quartersPerDay), ids}, kind.Clicks(n)})
	r.shrinkIfLarge(kind.Quarter.Day())
}

func (r *Rollup) add(row rollupRow) {
	if i, found := r.places[row.rowKey]; found {
		r.rows[i].Clicks = r.rows[i].Plus(row.Clicks)
		return
	}
	if r.places == nil {
		r.places = map[rowKey]int{}
	}
	r.places[row.rowKey] = len(r.rows)
	r.rows = append(r.rows, row)
}

// size measures the rollup's memory in rows. An invented name may be long.
func (r *Rollup) size() int {
	const rowsPerName = 8
	return len(r.rows) + len(r.kinds) + rowsPerName*(len(r.names[DimReferrer].names)+len(r.names[DimSource].names))
}

// shrinkIfLarge drops now what Records would drop later.
func (r *Rollup) shrinkIfLarge(day Day) {
	if r.size() <= max(r.trimAt, 2*MaxLinkRows) {
		return
	}
	records := r.Records(day)
	r.trimAt = math.MaxInt
	for _, record := range records {
		_ = r.AddRecord(day, record.Data) // A record that was just made is sound.
	}
	r.trimAt = 2 * r.size()
}

// EraseDestinations makes a link's clicks name no destination.
func (r *Rollup) EraseDestinations(link uint64) {
	none := r.names[DimDestination].id("")
	rows := r.rows
	r.rows = nil
	clear(r.places)
	for _, row := range rows {
		if row.link == link {
			row.names[DimDestination] = none
		}
		r.add(row)
	}
}

// trim brings the rows of one link within the limits. The rarest names become
// Other, so every click still counts. Referrers and sources go first, since
// visitors can invent those.
func (r *Rollup) trim(rows []rollupRow) []rollupRow {
	if len(rows) <= MaxNames {
		return rows
	}
	for keep := MaxNames; ; keep /= 2 {
		renamed := false
		for d := DimReferrer; d <= DimSource; d++ {
			limit := 8 * keep
			if d == DimReferrer || d == DimSource {
				limit = keep
			}
			renamed = r.keepCommonest(rows, d, limit) || renamed
		}
		if renamed {
			rows = mergeEqualRows(rows)
		}
		if len(rows) <= MaxLinkRows || keep == 0 {
			return rows
		}
	}
}

// keepCommonest renames all but limit names of a dimension, and reports whether there were more.
func (r *Rollup) keepCommonest(rows []rollupRow, d Dimension, limit int) bool {
	names := &r.names[d]
	if len(names.names) <= limit {
		return false
	}
	clicks := map[uint32]int64{}
	for i := range rows {
		clicks[rows[i].names[d]] += rows[i].People
	}
	other := names.id(Other)
	delete(clicks, other)
	delete(clicks, names.id(""))
	if len(clicks) <= limit {
		return false
	}
	// Of two names with as many clicks, the one that came first stays.
	ranked := slices.SortedFunc(maps.Keys(clicks), func(a, b uint32) int {
		return cmp.Or(cmp.Compare(clicks[b], clicks[a]), cmp.Compare(a, b))
	})
	for _, id := range ranked[:limit] {
		delete(clicks, id)
	}
	for i := range rows {
		if _, rare := clicks[rows[i].names[d]]; rare {
			rows[i].names[d] = other
		}
	}
	return true
}

func mergeEqualRows(rows []rollupRow) []rollupRow {
	merged := Rollup{rows: rows[:0]}
	for _, row := range rows {
		merged.add(row)
	}
	return merged.rows
}
