package store

import (
	"fmt"
	"slices"
	"testing"
)

// FuzzRollup makes clicks of bytes, and stores them in two compactions. Each link and
// each source must keep its count, whatever the widths of the columns.
func FuzzRollup(f *testing.F) {
	f.Add([]byte("\x01\x00\x01\x01\x01\x5f\x02\x20\xf7\x10\x00\x07\x02\x00\x01\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		const clickSize, most = 4, 200
		wantLinks, wantSources := map[uint64]int64{}, map[string]int64{}
		var stored []RollupRecord
		for clicks := range slices.Chunk(data[:min(len(data)/clickSize, most)*clickSize], most/2*clickSize) {
			var rollup Rollup
			for _, r := range stored {
				must(0, rollup.AddRecord(0, r.Data))
			}
			for click := range slices.Chunk(clicks, clickSize) {
				link, n := 1+uint64(click[0]&15)<<(click[0]>>4*2), int64(1)<<(click[3]%33)
				kind := ClickKind{Quarter: Quarter(int(click[1]) % quartersPerDay), Source: fmt.Sprint(click[2] % 8)}
				rollup.Count(link, &kind, "", n)
				wantLinks[link] += n
				wantSources[kind.Source] += n
			}
			stored = rollup.Records(0)
		}
		links, sources := map[uint64]int64{}, map[string]int64{}
		for _, record := range stored {
			var r rollupReader
			must(0, r.openWhole(0, record.Data))
			names := r.appendNames(nil, DimSource)
			for i := range r.linkCount {
				links[r.link(i)] += int64(r.linkPeople.At(i))
			}
			for row := range r.rowsBefore(r.linkCount) {
				sources[names[r.names[DimSource].At(row)].Name] += int64(r.people.At(row))
			}
		}
		equal(t, wantLinks, links)
		equal(t, wantSources, sources)
	})
}
