package bolt

import (
	"slices"
	"unsafe"

	"shorten/store"
	"shorten/store/internal/record"
)

// totalsReader returns nil unless the order needs totals.
func (s *scan) totalsReader(v *view) *totalsReader {
	if !s.Sort.ByTotal() {
		return nil
	}
	return newTotalsReader(v.tx)
}

// putOff reports false for a block that must be read now, since nothing is known of its
// places in the order. A block that lies wholly on earlier pages is put off for good.
func (s *scan) putOff(v *view, totals *totalsReader, block uint64) (waits bool, err error) {
	if s.byID() {
		return false, nil
	}
	if totals != nil {
		err := totals.whole(block, &s.totals)
		if best, found := s.bestTotal(block); found {
			s.waiting = append(s.waiting, store.Ranked{Position: best})
		}
		return true, err
	}
	zones, ok := readZoneMap(v.tx, block)
	if !ok {
		return false, nil
	}
	best, worst := zones.ends(s.Sort, s.Reverse)
	if s.Admits(worst) {
		s.waiting = append(s.waiting, store.Ranked{Position: best})
	}
	return true, nil
}

// bestTotal returns the first position beyond the previous page, among a block's totals.
func (s *scan) bestTotal(block uint64) (best store.Position, found bool) {
	for i, total := range &s.totals {
		p := store.Position{Number: s.Sort.Count(total), ID: block*blockLinks + uint64(i)}
		// The IDs rise, so in the forward order a tie wins.
		if (!found || p.Number >= best.Number != s.Reverse) && s.Admits(p) {
			best, found = p, true
		}
	}
	return best, found
}

func (s *scan) sortWaiting() {
	slices.SortFunc(s.waiting, func(a, b store.Ranked) int { return s.Compare(a.Position, b.Position) })
	s.done = false
}

// stepWaiting reads the best of the blocks that were put off, until no other can change the page.
func (s *scan) stepWaiting(v *view) error {
	totals := s.totalsReader(v)
	s.top.List() // It raises the bar.
	for range stepBlocks {
		s.done = len(s.waiting) == 0 || s.top.Bar != nil && s.Compare(s.waiting[0].Position, *s.top.Bar) > 0
		if s.done {
			return nil
		}
		block := s.waiting[0].ID / blockLinks
		s.waiting = s.waiting[1:]
		if totals != nil {
			if err := totals.whole(block, &s.totals); err != nil {
				return err
			}
		}
		s.next, _ = s.endsOf(block)
		k, data := s.seek(v)
		if err := s.readBlock(v, block, k, data); err != nil {
			return err
		}
	}
	return nil
}

// mayEnter rules out, without decoding them, the links that lie before or after the page.
func (s *scan) mayEnter(id uint64, data []byte) bool {
	switch {
	case s.Sort.ByTotal():
		return s.top.Admits(store.Position{Number: s.Sort.Count(s.totals[id%blockLinks]), ID: id})
	case s.byID(), !isPlausible(data):
		return true
	}
	p := peekPosition(id, data, s.Sort)
	return (s.top.Bar == nil || s.CompareRaw(p, *s.top.Bar) < 0) && (s.After == nil || s.CompareRaw(p, *s.After) > 0)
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
		r.SkipTexts()
		r.SkipTexts()
	}
	if flags&record.FlagPast != 0 {
		created = r.Number()
	}
	return store.Position{Number: created, ID: id}
}
