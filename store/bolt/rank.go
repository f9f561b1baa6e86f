package bolt

import (
	"unicode/utf8"
	"unsafe"

	"shorten/store"
	"shorten/store/internal/record"
)

// blockMayRank reports whether any of a block's totals could enter the page.
func (s *scan) blockMayRank(block uint64) bool {
	for i := range uint64(blockLinks) {
		// The scan runs in the order that breaks ties, so a tie never wins.
		if (s.top.Bar == nil || s.totals[i].People != s.top.Bar.Number) && s.mayRank(block*blockLinks+i) {
			return true
		}
	}
	return false
}

func (s *scan) mayRank(id uint64) bool {
	return s.top.Admits(store.Position{Number: s.totals[id%blockLinks].People, ID: id})
}

// mayEnter rules out, without decoding them, most links that rank too low.
func (s *scan) mayEnter(id uint64, data []byte) bool {
	if s.Sort == store.ByClicks {
		return s.mayRank(id)
	}
	bar := s.top.Bar
	if bar == nil {
		return true
	}
	p := peekPosition(id, data, s.Sort)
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

func (s *scan) consider(id uint64, data []byte) error {
	if err := s.link.ReadRecord(id, data); err != nil {
		return err
	}
	s.link.Total = s.totals[id%blockLinks]
	if !s.byID() {
		if p := s.link.Position(s.Sort); s.top.Admits(p) && s.Matches(&s.link) {
			s.top.Offer(p, &s.link)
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
func peekPosition(id uint64, data []byte, sort store.Sort) store.Position {
	flags, r := data[0], record.Reader{Rest: unsafe.String(&data[1], len(data)-1)}
	_, code, url := r.Number(), r.Text(), r.Text()
	switch {
	case sort == store.ByCode:
		return store.Position{Text: code, ID: id}
	case sort == store.ByURL:
		return store.Position{Text: url, ID: id}
	case sort == store.ByTitle && flags&record.FlagLabels == 0:
		return store.Position{ID: id}
	}
	_, _, created := r.Text(), r.Number(), r.Number()/1e6
	if flags&record.FlagLabels != 0 {
		if _, title := r.Text(), r.Text(); sort == store.ByTitle {
			return store.Position{Text: title, ID: id}
		}
		r.Texts()
		r.Texts()
	}
	if flags&record.FlagPast != 0 {
		created = r.Number()
	}
	return store.Position{Number: created, ID: id}
}
