package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A sieve rules out most links that a query does not match, from the bytes of
// their records and without decoding them. It never rules out a match.
type sieve struct {
	flags  byte   // that a record must have
	owner  []byte // that must follow them
	needle []byte // ASCII that it must hold, with caseBit set
	probes [3]probe
	buffer []byte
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

func newSieve(q *Query) sieve {
	s := sieve{flags: bit(q.State == Deleted, flagDeleted) | bit(q.WantsGuarded(), flagOptions) | bit(q.Tagged || len(q.Tags) > 0, flagLabels)}
	if q.Owner != nil {
		s.owner = appendNumbers(nil, int64(*q.Owner))
	}
	text := q.Search
	if len(q.Tags) > 0 {
		text += "\n" + q.Tags[0]
	}
	// Only a run of ASCII letters and digits is stored as it is typed: a space may
	// be %20, and a host in another script has its own order.
	breaks := func(r rune) bool { return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for part := range strings.FieldsFuncSeq(text, breaks) {
		if len(part) > len(s.needle) {
			s.needle = []byte(part)
		}
	}
	const commonestFirst = "tp/hs.eocmaiwrnl:dgu-b10f2yv34k56789=xjzq"
	places := make([]int, len(s.needle))
	for i := range s.needle {
		s.needle[i] |= caseBit
		places[i] = i
	}
	rarity := func(i int) uint { return uint(strings.IndexByte(commonestFirst, s.needle[i])) }
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(rarity(b), rarity(a)) })
	for i := 0; i < len(s.probes) && len(places) > 0; i++ {
		place := places[i%len(places)]
		s.probes[i] = probe{place, everyByte * uint64(s.needle[place])}
	}
	return s
}

func (s *sieve) passes(record []byte) bool {
	if len(record) < 8 || len(record) > longestRecord {
		return true // Decoding will report the damage.
	}
	if record[0]&s.flags != s.flags || s.owner != nil && !bytes.HasPrefix(record[1:], s.owner) {
		return false
	}
	return len(s.needle) == 0 || record[0]&flagLowersToASCII != 0 || s.holdsNeedle(record)
}

// holdsNeedle tries eight places at once, on the needle's three rarest bytes.
func (s *sieve) holdsNeedle(text []byte) bool {
	places := len(text) - len(s.needle) + 1
	if places < 8 {
		return places > 0
	}
	p, q, r := s.probes[0], s.probes[1], s.probes[2]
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
	if zeros |= (d - everyByte) &^ d; zeros&(everyByte*0x80) == 0 {
		return false
	}
	s.buffer = append(s.buffer[:0], text...)
	for i := range s.buffer {
		s.buffer[i] |= caseBit
	}
	return bytes.Contains(s.buffer, s.needle)
}
