package transfer

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"shorten/store"
)

// A splitTest is what another program's row says of its split, in several cells.
type splitTest struct {
	variants string // a JSON list, from Dub or Short.io
	url      string // the one other destination of Short.io's older form
	percent  string // that goes to url
	until    time.Time
}

// finishSplit makes a split of a test that is still running.
func (d *draft) finishSplit() error {
	test := &d.test
	// Where a file gives tests an end, one without an end has never started.
	running := d.header.column(fieldSplitUntil) == nil || test.until.After(time.Now())
	if !running || test.variants == "" && test.url == "" {
		return nil
	}
	splits, ok := test.splits()
	if !ok {
		c := d.header.column(fieldSplitVariants)
		cell := test.variants
		if cell == "" {
			c, cell = d.header.column(fieldSplitURL), test.url
		}
		return cellError(d.header.names[c.index], c.field, cell, errNotRouted())
	}
	// Dub lists the link's own destination too, which here gets what is left.
	d.Split = slices.DeleteFunc(splits, func(s store.Split) bool { return s.URL == d.URL || s.Percent == 0 })
	if !test.until.IsZero() {
		d.warn("the split was to end on %s, and here runs until you remove it", test.until.UTC().Format(time.DateOnly))
	}
	return nil
}

func (t *splitTest) splits() (splits []store.Split, ok bool) {
	if t.variants == "" {
		percent, err := parseCount(strings.TrimSuffix(t.percent, "%"))
		return []store.Split{{URL: t.url, Percent: int(percent)}}, err == nil && percent <= 100
	}
	var variants []struct {
		URL                 string
		Percent, Percentage float64 // Short.io's name for it, and Dub's
	}
	// Counting first keeps a long list from filling the memory.
	if strings.Count(t.variants, ",") > 1000 || json.Unmarshal([]byte(t.variants), &variants) != nil {
		return nil, false
	}
	total := 0.0
	for _, v := range variants {
		share := v.Percent + v.Percentage
		if v.URL == "" || share <= 0 || share > 100 {
			return nil, false
		}
		// Rounding the running total keeps three thirds at 100.
		splits = append(splits, store.Split{URL: v.URL, Percent: int(math.Round(total+share) - math.Round(total))})
		total += share
	}
	return splits, true
}
