package store

import (
	"unicode/utf8"
	"unsafe"
)

// blockMayRank reports whether any of a block's totals could enter the page.
func (s *scan) blockMayRank(block uint64) bool {
	for i := range uint64(blockLinks) {
		// The scan runs in the order that breaks ties, so a tie never wins.
		if (s.leaders.bar == nil || s.totals[i].People != s.leaders.bar.Number) && s.mayRank(block*blockLinks+i) {
			return true
		}
	}
	return false
}

func (s *scan) mayRank(id uint64) bool {
	return s.leaders.Admits(Position{Number: s.totals[id%blockLinks].People, ID: id})
}

// mayEnter rules out, without decoding them, most links that rank too low.
func (s *scan) mayEnter(id uint64, record []byte) bool {
	if s.Sort == ByClicks {
		return s.mayRank(id)
	}
	bar := s.leaders.bar
	if bar == nil {
		return true
	}
	p := peekPosition(id, record, s.Sort)
	// Only the first byte that differs from the bar's counts.
	for i := range min(len(p.Text), len(bar.Text)) {
		c := p.Text[i]
		if 'A' <= c && c <= 'Z' {
			c |= caseBit
		}
		if c >= utf8.RuneSelf {
			return true
		}
		if c != bar.Text[i] {
			return c < bar.Text[i] != s.Reverse
		}
	}
	return p.Text != "" && bar.Text != "" || s.Compare(p, *bar) < 0
}

func (s *scan) consider(id uint64, record []byte) error {
	if err := s.link.ReadRecord(id, record); err != nil {
		return err
	}
	s.link.Total = s.totals[id%blockLinks]
	if !s.byID() {
		if p := s.link.Position(s.Sort); s.leaders.Admits(p) && s.Matches(&s.link) {
			s.leaders.Offer(p, &s.link)
		}
	} else if s.Matches(&s.link) {
		s.page = append(s.page, s.link)
		s.size += s.link.Size()
		s.done = s.Full(len(s.page), s.size)
	}
	return nil
}

// peekPosition is Link.Position from an unchecked record, with the text as it is
// stored. It copies nothing, so the text dies with the record.
func peekPosition(id uint64, record []byte, sort Sort) Position {
	flags, r := record[0], reader{rest: unsafe.String(&record[1], len(record)-1)}
	_, code, url := r.number(), r.text(), r.text()
	switch {
	case sort == ByCode:
		return Position{Text: code, ID: id}
	case sort == ByURL:
		return Position{Text: url, ID: id}
	case sort == ByTitle && flags&flagLabels == 0:
		return Position{ID: id}
	}
	_, _, created := r.text(), r.number(), r.number()/1e6
	if flags&flagLabels != 0 {
		if _, title := r.text(), r.text(); sort == ByTitle {
			return Position{Text: title, ID: id}
		}
		r.texts()
		r.texts()
	}
	if flags&flagPast != 0 {
		created = r.number()
	}
	return Position{Number: created, ID: id}
}
