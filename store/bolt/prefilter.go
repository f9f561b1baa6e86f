package bolt

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"shorten/store"
	"shorten/store/internal/record"
)

// A prefilter rules out most links that a query does not match, from the bytes of
// their records and without decoding them. It never rules out a match.
type prefilter struct {
	flags   byte     // that a record must have
	owner   []byte   // that must follow them
	needles []needle // that it must hold
	hasIOrK bool     // whether a needle has a letter that is the lower case of one outside ASCII
	buffer  []byte
}

// A needle is a run of ASCII letters and digits.
type needle struct {
	text   []byte // with caseBit set
	probes [3]probe
}

// A probe is one byte of a needle, eight times over.
type probe struct {
	place int
	bytes uint64
}

const (
	caseBit   = 0x20 // all that sets an ASCII letter apart from its capital
	everyByte = 0x0101010101010101
)

func newPrefilter(q *store.Query) prefilter {
	s := prefilter{flags: record.Bit(q.State == store.Deleted, record.FlagDeleted) | record.Bit(q.WantsGuarded(), record.FlagOptions) | record.Bit(q.Tagged || len(q.Tags) > 0, record.FlagLabels)}
	if q.Owner != nil {
		s.owner = record.AppendNumbers(nil, int64(*q.Owner))
	}
	// Only a run of ASCII letters and digits is stored as it is typed: a space may
	// be %20, and a host in another script has its own order.
	breaks := func(r rune) bool { return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, run := range store.LongestFields(q.Search+" "+strings.Join(q.Tags, " "), breaks) {
		s.needles = append(s.needles, newNeedle(run))
	}
	s.hasIOrK = strings.ContainsAny(q.Search, "ik")
	return s
}

func newNeedle(run string) needle {
	const commonestFirst = "tp/hs.eocmaiwrnl:dgu-b10f2yv34k56789=xjzq"
	n := needle{text: []byte(run)}
	places := make([]int, len(n.text))
	for i := range n.text {
		n.text[i] |= caseBit
		places[i] = i
	}
	rarity := func(i int) uint { return uint(strings.IndexByte(commonestFirst, n.text[i])) }
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(rarity(b), rarity(a)) })
	for i := range n.probes {
		place := places[i%len(places)]
		n.probes[i] = probe{place, everyByte * uint64(n.text[place])}
	}
	return n
}

func (s *prefilter) passes(data []byte) bool {
	if len(data) < 8 || len(data) > record.MaxSize {
		return true // Decoding will report the damage.
	}
	if data[0]&s.flags != s.flags || s.owner != nil && !bytes.HasPrefix(data[1:], s.owner) {
		return false
	}
	// The probes are much the cheaper test, so all needles take it first.
	for i := range s.needles {
		if !s.needles[i].mayBeIn(data) {
			return s.hasIOrK && mayLowerToASCII(data)
		}
	}
	return s.holdsNeedles(data) || s.hasIOrK && mayLowerToASCII(data)
}

// mayLowerToASCII reports whether a search for ASCII may match other bytes of a
// record. The record's flag does not cover its tags, which are among its labels.
func mayLowerToASCII(data []byte) bool {
	return data[0]&record.FlagLowersToASCII != 0 ||
		data[0]&record.FlagLabels != 0 && record.LowersToASCII(unsafe.String(&data[0], len(data)))
}

func (s *prefilter) holdsNeedles(data []byte) bool {
	if len(s.needles) == 0 {
		return true
	}
	s.buffer = append(s.buffer[:0], data...)
	for i := range s.buffer {
		s.buffer[i] |= caseBit
	}
	return !slices.ContainsFunc(s.needles, func(n needle) bool { return !bytes.Contains(s.buffer, n.text) })
}

// mayBeIn tries eight places at once, on the needle's three rarest bytes.
func (n *needle) mayBeIn(text []byte) bool {
	places := len(text) - len(n.text) + 1
	if places < 8 {
		return places > 0
	}
	p, q, r := n.probes[0], n.probes[1], n.probes[2]
	ps, qs, rs := text[p.place:][:places], text[q.place:][:places], text[r.place:][:places]
	differences := func(at int) uint64 {
		return (binary.LittleEndian.Uint64(ps[at:at+8]) | everyByte*caseBit ^ p.bytes) |
			(binary.LittleEndian.Uint64(qs[at:at+8]) | everyByte*caseBit ^ q.bytes) |
			(binary.LittleEndian.Uint64(rs[at:at+8]) | everyByte*caseBit ^ r.bytes)
	}
	var zeros uint64 // gets a top bit once a byte of the differences is zero
	for at := 0; at < places-8; at += 8 {
		d := differences(at)
		zeros |= (d - everyByte) &^ d
	}
	d := differences(places - 8)
	zeros |= (d - everyByte) &^ d
	return zeros&(everyByte*0x80) != 0
}
