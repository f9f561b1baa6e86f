package bolt

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"shorten/internal/sorting"
)

// A pattern finds a text in any case without lowering what it looks through, by
// ignoring the bits in which a letter's cases differ. It may find a little more.
type pattern struct {
	text    []byte // with the ignored bits set
	ignored []byte
	probes  [3]probe
}

// A probe is one byte of a pattern, eight times over.
type probe struct {
	place          int
	bytes, ignored uint64
}

const (
	caseBit   = 0x20 // all that sets an ASCII letter apart from its capital
	everyByte = 0x0101010101010101
)

// casesOf returns a small letter, and the others that lower to it.
func casesOf(letter rune) []rune {
	cases := []rune{letter}
	for other := unicode.SimpleFold(letter); other != letter; other = unicode.SimpleFold(other) {
		if unicode.ToLower(other) == letter {
			cases = append(cases, other)
		}
	}
	return cases
}

// fitsPattern is false for the few letters whose cases differ in length, such as ß and ẞ.
func fitsPattern(letter rune) bool {
	return !slices.ContainsFunc(casesOf(letter), func(r rune) bool { return utf8.RuneLen(r) != utf8.RuneLen(letter) })
}

// newPattern takes letters that fitsPattern accepts. Beyond ASCII, it looks for them
// percent-encoded if encoded is set.
func newPattern(letters string, encoded bool) (p pattern) {
	spell := func(r rune) (spelling []byte) {
		if !encoded {
			return []byte(string(r))
		}
		for _, c := range []byte(string(r)) {
			spelling = fmt.Appendf(spelling, "%%%02x", c)
		}
		return spelling
	}
	for _, letter := range letters {
		if letter < utf8.RuneSelf {
			p.add(byte(letter), caseBit)
			continue
		}
		for i, c := range spell(letter) {
			var ignored byte
			for _, other := range casesOf(letter) {
				ignored |= c ^ spell(other)[i]
			}
			if encoded {
				ignored |= caseBit
			}
			p.add(c, ignored)
		}
	}
	p.chooseProbes()
	return p
}

func (p *pattern) add(c, ignored byte) {
	p.text, p.ignored = append(p.text, c|ignored), append(p.ignored, ignored)
}

// chooseProbes takes the three bytes that are likely to be rarest.
func (p *pattern) chooseProbes() {
	const commonestFirst = "%tp/hs.eocmaiwrnl:dgu-b10f2yv34k56789=xjzq"
	rarity := func(i int) uint {
		if p.text[i] >= utf8.RuneSelf && utf8.RuneStart(p.text[i]) {
			return 0 // All the letters of a script start alike.
		}
		return uint(strings.IndexByte(commonestFirst, p.text[i]))
	}
	places := make([]int, len(p.text))
	for i := range places {
		places[i] = i
	}
	sorting.Stable(places, func(a, b int) int { return cmp.Compare(rarity(b), rarity(a)) })
	for i := range p.probes {
		place := places[i%len(places)]
		p.probes[i] = probe{place, everyByte * uint64(p.text[place]), everyByte * uint64(p.ignored[place])}
	}
}

// isIn tries eight places at once with the probes, and the whole pattern only where they agree.
func (p *pattern) isIn(text []byte) bool {
	places := len(text) - len(p.text) + 1
	if places < 8 {
		return p.startsWithin(text, 0, places)
	}
	a, b, c := p.probes[0], p.probes[1], p.probes[2]
	as, bs, cs := text[a.place:][:places], text[b.place:][:places], text[c.place:][:places]
	for next := 0; next < places; next += 8 {
		at := min(next, places-8)
		differences := (binary.LittleEndian.Uint64(as[at:at+8]) | a.ignored ^ a.bytes) |
			(binary.LittleEndian.Uint64(bs[at:at+8]) | b.ignored ^ b.bytes) |
			(binary.LittleEndian.Uint64(cs[at:at+8]) | c.ignored ^ c.bytes)
		hasZeroByte := (differences-everyByte)&^differences&(everyByte*0x80) != 0
		if hasZeroByte && p.startsWithin(text, at, at+8) {
			return true
		}
	}
	return false
}

func (p *pattern) startsWithin(text []byte, first, end int) bool {
	for at := first; at < end; at++ {
		same := 0
		for same < len(p.text) && text[at+same]|p.ignored[same] == p.text[same] {
			same++
		}
		if same == len(p.text) {
			return true
		}
	}
	return false
}
