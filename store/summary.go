package store

import (
	"cmp"
	"slices"

	"shorten/internal/sorting"
	"shorten/store/internal/record"
)

// A summaryList is one way in which a Summary counts. The values are stored.
type summaryList uint8

const (
	byQuarter summaryList = iota // named by one byte, the quarter of the day
	botsByQuarter
	byReferrer
	byCountry
	byBrowser
	bySystem
	byDevice
)

// A Summary is the clicks of one link, or of AllLinks, on one day as format 1
// stored them: by quarter, and people's also by each thing that was known of
// them. Its lists are apart from each other and from the time of day. No new
// click goes into a Summary, but those that format 1 left in its log do.
type Summary []summaryCount

type summaryCount struct {
	list summaryList
	name string
	n    int64
}

// Count adds n clicks of one kind.
func (s *Summary) Count(kind ClickKind, n int64) {
	quarter := string([]byte{byte(kind.Quarter % quartersPerDay)})
	if kind.Bot {
		s.add(summaryCount{botsByQuarter, quarter, n})
		return
	}
	s.add(summaryCount{byQuarter, quarter, n})
	s.add(summaryCount{byReferrer, kind.Referrer, n})
	s.add(summaryCount{byCountry, kind.Country, n})
	s.add(summaryCount{byBrowser, kind.Browser, n})
	s.add(summaryCount{bySystem, kind.System, n})
	s.add(summaryCount{byDevice, kind.Device, n})
}

func (s *Summary) add(c summaryCount) {
	for i := range *s {
		if old := &(*s)[i]; old.list == c.list && old.name == c.name {
			old.n += c.n
			return
		}
	}
	// Trimming at intervals keeps the search above short under a flood.
	*s = append(*s, c)
	if len(*s)%(8*MaxNames) == 0 {
		s.trim()
	}
}

// trim keeps the commonest referrers, and counts the rest as one.
func (s *Summary) trim() {
	if len(*s) <= MaxNames {
		return
	}
	sorting.Stable(*s, func(a, b summaryCount) int { return cmp.Compare(b.n, a.n) })
	kept, other := 0, int64(0)
	*s = slices.DeleteFunc(*s, func(c summaryCount) bool {
		if c.list != byReferrer || c.name == "" {
			return false
		}
		if c.name != Other && kept < MaxNames {
			kept++
			return false
		}
		other += c.n
		return true
	})
	if other > 0 {
		*s = append(*s, summaryCount{byReferrer, Other, other})
	}
}

// AppendRecord trims the summary and appends it as both engines store it.
func (s *Summary) AppendRecord(b []byte) []byte {
	s.trim()
	start := len(b)
	for _, c := range *s {
		b = record.AppendNumbers(record.AppendText(append(b, byte(c.list)), c.name), c.n)
	}
	return record.AppendChecksum(b, start, 0)
}

// MergeRecord adds a summary that AppendRecord stored.
func (s *Summary) MergeRecord(data []byte) error {
	body, ok := record.VerifyChecksum(data, 0)
	r := record.Reader{Rest: string(body)}
	empty := len(*s) == 0
	for r.Rest != "" {
		c := summaryCount{summaryList(r.Number()), r.Text(), r.Number()}
		if empty {
			*s = append(*s, c)
		} else {
			s.add(c)
		}
	}
	if !ok || !r.Done() {
		return Damagedf("a day's clicks fail their checksum")
	}
	return nil
}
