package store

import "strings"

// A kindTable numbers the kinds of one batch from 0, in the order in which they come.
// Every destination of a rule or split makes a kind of its own, so such kinds can be
// nearly as many as the clicks. They have a small key, and share their other fields.
type kindTable struct {
	direct map[ClickKind]uint32 // the kinds without a destination
	routed map[routedKind]uint32
	shared map[ClickKind]*ClickKind // the one copy of each routedKind.rest
}

type routedKind struct {
	rest        *ClickKind // its Destination is empty
	destination string
}

func newKindTable() *kindTable {
	return &kindTable{direct: map[ClickKind]uint32{}, routed: map[routedKind]uint32{}, shared: map[ClickKind]*ClickKind{}}
}

func (t *kindTable) len() int { return len(t.direct) + len(t.routed) }

// index returns the number of a kind, whose destination is given apart from the rest of it.
// Once the table is large, it replaces names in a new kind with Other.
func (t *kindTable) index(rest *ClickKind, destination string) uint32 {
	if i, known := t.find(rest, destination); known {
		return i
	}
	if t.len() < MaxKinds {
		return t.add(rest, destination)
	}
	for _, name := range []*string{&rest.Referrer, &rest.Source} {
		if *name != "" {
			*name = Other
		}
	}
	if t.len() >= mostKinds && !rest.Bot {
		rest.Country, rest.Browser, rest.System, rest.Device = Other, Other, Other, Other
	}
	if i, known := t.find(rest, destination); known {
		return i
	}
	return t.add(rest, destination)
}

func (t *kindTable) find(rest *ClickKind, destination string) (i uint32, known bool) {
	if destination == "" {
		i, known = t.direct[*rest]
	} else {
		i, known = t.routed[routedKind{t.shared[*rest], destination}]
	}
	return i, known
}

// add copies the names, since they may be parts of a long header or record, which must not stay alive.
func (t *kindTable) add(rest *ClickKind, destination string) uint32 {
	i := uint32(t.len())
	if destination == "" {
		t.direct[withOwnNames(*rest)] = i
		return i
	}
	shared := t.shared[*rest]
	if shared == nil {
		shared = new(withOwnNames(*rest))
		t.shared[*shared] = shared
	}
	t.routed[routedKind{shared, strings.Clone(destination)}] = i
	return i
}

func withOwnNames(kind ClickKind) ClickKind {
	kind.Referrer, kind.Country, kind.Source = strings.Clone(kind.Referrer), strings.Clone(kind.Country), strings.Clone(kind.Source)
	return kind
}

// drain returns the kinds in the order of their numbers, and empties the table.
// The table keeps its room, so that the next batch need not grow it again.
func (t *kindTable) drain() []ClickKind {
	kinds := make([]ClickKind, t.len())
	for kind, i := range t.direct {
		kinds[i] = kind
	}
	for kind, i := range t.routed {
		kinds[i] = *kind.rest
		kinds[i].Destination = kind.destination
	}
	clear(t.direct)
	clear(t.routed)
	clear(t.shared)
	return kinds
}
