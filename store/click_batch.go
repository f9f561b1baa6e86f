package store

import (
	"slices"
)

// AllLinks stands for every link together, where a link's ID is expected.
const AllLinks = 0

// A ClickKind is what clicks that are counted together have in common, apart
// from their link and its code.
type ClickKind struct {
	Quarter Quarter
	Visitor
	Domain      DomainID
	Source      string
	Destination string
}

// Clicks returns n clicks of this kind.
func (k *ClickKind) Clicks(n int64) Clicks {
	if k.Bot {
		return Clicks{Bots: n}
	}
	return Clicks{People: n}
}

// A ClickRow is N clicks of one kind on one code of a link.
type ClickRow struct {
	Link uint64
	Code string // as in a Route
	Kind uint32 // an index of Kinds
	N    uint32
}

// A ClickBatch is about a second of clicks. Its rows are sorted by link. Those of
// AllLinks repeat the others' clicks, and count towards its total only.
type ClickBatch struct {
	Serial uint64 // counts the batches of one Store from 1
	Kinds  []ClickKind
	Rows   []ClickRow
}

// size estimates the batch's bytes in memory.
func (b *ClickBatch) size() int {
	size := 100
	for i := range b.Rows {
		size += 32 + len(b.Rows[i].Code)
	}
	for i := range b.Kinds {
		size += 150 + len(b.Kinds[i].Referrer) + len(b.Kinds[i].Source) + len(b.Kinds[i].Destination)
	}
	return size
}

// LinksWithDestinations returns the links of which the batch names a destination.
func (b *ClickBatch) LinksWithDestinations() (links []uint64) {
	for _, row := range b.Rows {
		if b.Kinds[row.Kind].Destination != "" {
			links = append(links, row.Link)
		}
	}
	return slices.Compact(links)
}

// WithoutDestinations returns a copy of the batch that names no destination for
// some links. A destination that only they had is nowhere in the copy.
func (b *ClickBatch) WithoutDestinations(links []uint64) *ClickBatch {
	erased := &ClickBatch{Serial: b.Serial, Rows: slices.Clone(b.Rows)}
	indexes := map[ClickKind]uint32{}
	for i, row := range erased.Rows {
		kind := b.Kinds[row.Kind]
		if slices.Contains(links, row.Link) {
			kind.Destination = ""
		}
		index, known := indexes[kind]
		if !known {
			index = uint32(len(erased.Kinds))
			indexes[kind] = index
			erased.Kinds = append(erased.Kinds, kind)
		}
		erased.Rows[i].Kind = index
	}
	return erased
}
