package store

import (
	"cmp"
	"slices"
	"time"

	"shorten/store/internal/record"
)

// A Day is a UTC day, counted from 1970.
type Day int32

// A Quarter is a quarter of an hour, counted from 1970. Every time zone in use
// cuts its hours and days between two of them.
type Quarter int32

const (
	quarterSeconds = 15 * 60
	quartersPerDay = 24 * 4
)

func QuarterOf(t time.Time) Quarter { return Quarter(t.Unix() / quarterSeconds) }

// Day returns the day that q is part of.
func (q Quarter) Day() Day { return Day(q / quartersPerDay) }

func (q Quarter) start() time.Time { return time.Unix(int64(q)*quarterSeconds, 0) }

// A dimension is a way to count a day's clicks. The values are stored.
type dimension uint8

const (
	byQuarter dimension = iota // named by one byte, the quarter of the day
	botsByQuarter
	byReferrer
	byCountry
	byBrowser
	bySystem
	byDevice
)

// OtherReferrers stands for the referrers that a full list has no room for.
const OtherReferrers = "(other)"

// MaxReferrers bounds the referrers of one rollup, whatever visitors invent.
const MaxReferrers = 100

// A Rollup is the clicks of one link on one day: by quarter, and people's also
// by each thing that is known of them.
type Rollup []count

type count struct {
	dimension dimension
	name      string
	n         int64
}

// Count adds n clicks of one kind.
func (t *Rollup) Count(kind ClickKind, n int64) {
	quarter := string([]byte{byte(kind.Quarter % quartersPerDay)})
	if kind.Bot {
		t.add(count{botsByQuarter, quarter, n})
		return
	}
	t.add(count{byQuarter, quarter, n})
	t.add(count{byReferrer, kind.Referrer, n})
	t.add(count{byCountry, kind.Country, n})
	t.add(count{byBrowser, kind.Browser, n})
	t.add(count{bySystem, kind.System, n})
	t.add(count{byDevice, kind.Device, n})
}

// Merge adds another rollup of the same day.
func (t *Rollup) Merge(other Rollup) {
	for _, c := range other {
		t.add(c)
	}
}

func (t *Rollup) add(c count) {
	for i := range *t {
		if old := &(*t)[i]; old.dimension == c.dimension && old.name == c.name {
			old.n += c.n
			return
		}
	}
	// Trimming at intervals keeps the search above short under a flood.
	if *t = append(*t, c); len(*t)%(8*MaxReferrers) == 0 {
		t.trim()
	}
}

// trim keeps the commonest referrers, and counts the rest as one.
func (t *Rollup) trim() {
	if len(*t) <= MaxReferrers {
		return
	}
	slices.SortStableFunc(*t, func(a, b count) int { return cmp.Compare(b.n, a.n) })
	kept, other := 0, int64(0)
	*t = slices.DeleteFunc(*t, func(c count) bool {
		if c.dimension != byReferrer || c.name == "" {
			return false
		}
		if c.name != OtherReferrers && kept < MaxReferrers {
			kept++
			return false
		}
		other += c.n
		return true
	})
	if other > 0 {
		*t = append(*t, count{byReferrer, OtherReferrers, other})
	}
}

// AppendRecord trims the rollup and appends it as both engines store it.
func (t *Rollup) AppendRecord(b []byte) []byte {
	t.trim()
	start := len(b)
	for _, c := range *t {
		b = record.AppendNumbers(record.AppendText(append(b, byte(c.dimension)), c.name), c.n)
	}
	return record.AppendChecksum(b, start, 0)
}

// MergeRecord adds a rollup that AppendRecord stored.
func (t *Rollup) MergeRecord(data []byte) error {
	body, ok := record.VerifyChecksum(data, 0)
	r := record.Reader{Rest: string(body)}
	empty := len(*t) == 0
	for r.Rest != "" {
		if c := (count{dimension(r.Number()), r.Text(), r.Number()}); empty {
			*t = append(*t, c)
		} else {
			t.add(c)
		}
	}
	if !ok || !r.Done() {
		return Damagedf("a day's clicks fail their checksum")
	}
	return nil
}
