package bolt

import (
	"bytes"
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
	tags    [][]byte // that it must hold, as they are stored
	needles []needle // that it must hold in some spelling
	oddIOrK []pattern
}

// A needle is a run of letters and digits from a search.
type needle struct {
	plain   pattern
	encoded *pattern // as a URL holds it, if that differs
}

// İ and the Kelvin sign are the two letters beyond ASCII whose lower cases are within it.
const encodedDottedI, encodedKelvin = "%c4%b0", "%e2%84%aa"

func newPrefilter(q *store.Query) prefilter {
	s := prefilter{flags: record.Bit(q.State == store.Deleted, record.FlagDeleted) | record.Bit(q.WantsGuarded(), record.FlagOptions) | record.Bit(q.Tagged, record.FlagLabels)}
	if q.Owner != nil {
		s.owner = record.AppendNumbers(nil, int64(*q.Owner))
	}
	for _, tag := range q.Tags {
		s.tags = append(s.tags, record.AppendText(nil, tag))
	}
	for _, run := range store.LongestFields(strings.Join(q.Fragments(), " "), endsNeedle) {
		n := needle{plain: newPattern(run, false)}
		if len(run) != utf8.RuneCountInString(run) {
			n.encoded = new(newPattern(run, true))
		}
		s.needles = append(s.needles, n)
	}
	if strings.ContainsAny(q.Search, "ik") {
		s.oddIOrK = []pattern{newPattern(encodedDottedI, false), newPattern(encodedKelvin, false)}
	}
	return s
}

// endsNeedle is true for what may be stored otherwise than it is typed. A host in
// another script has its own order, which keeps only runs of letters and digits together.
func endsNeedle(r rune) bool {
	if r < utf8.RuneSelf {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	return r == utf8.RuneError || !fitsPattern(r)
}

// isPlausible is false for a record that is too damaged to look at. Decoding will report it.
func isPlausible(data []byte) bool { return len(data) >= 8 && len(data) <= record.MaxSize }

// hasOtherOwner reports whether a record is not of the owner that the query asks for.
func (s *prefilter) hasOtherOwner(data []byte) bool {
	return s.owner != nil && isPlausible(data) && !bytes.HasPrefix(data[1:], s.owner)
}

func (s *prefilter) passes(data []byte) bool {
	if !isPlausible(data) {
		return true
	}
	if data[0]&s.flags != s.flags || s.hasOtherOwner(data) {
		return false
	}
	for _, tag := range s.tags {
		if !bytes.Contains(data, tag) {
			return false
		}
	}
	for i := range s.needles {
		if !s.needles[i].mayBeIn(data) {
			return s.oddIOrK != nil && s.mayLowerToASCII(data)
		}
	}
	return true
}

func (n *needle) mayBeIn(data []byte) bool {
	return n.plain.isIn(data) || n.encoded != nil && (hasEscape(data) && n.encoded.isIn(data) || hasPunycode(data))
}

func hasEscape(data []byte) bool   { return bytes.IndexByte(data, '%') >= 0 }
func hasPunycode(data []byte) bool { return bytes.Contains(data, []byte("xn--")) }

// mayLowerToASCII reports whether a search for i or k may match other bytes of a
// record. The record's flag covers neither its tags, which are among its labels, nor its URLs.
func (s *prefilter) mayLowerToASCII(data []byte) bool {
	return data[0]&record.FlagLowersToASCII != 0 ||
		data[0]&record.FlagLabels != 0 && record.LowersToASCII(unsafe.String(&data[0], len(data))) ||
		hasEscape(data) && (s.oddIOrK[0].isIn(data) || s.oddIOrK[1].isIn(data))
}
