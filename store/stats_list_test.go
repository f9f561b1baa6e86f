package store

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestStatsOfLinksOutgrowTheirByte(t *testing.T) {
	links := LinkSet{1, 2, linksPerPage - 1, linksPerPage, 1 << 39}
	for _, set := range []LinkSet{nil, links} {
		random := rand.New(rand.NewPCG(1, 1))
		for additions := range 200 {
			counts, want := newLinkCounts(set), map[uint64]int64{}
			for range additions {
				link, clicks := links[random.IntN(len(links))], int64(1)<<random.IntN(10)
				counts.add(link, clicks)
				want[link] += clicks
			}
			got, _ := counts.top()
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("set %v after %d additions (-want +got):\n%s", set, additions, diff)
			}
		}
	}
}
