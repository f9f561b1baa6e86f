package store

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestClicksOfManyCoresMakeOneBatch(t *testing.T) {
	type combination struct {
		Link                        uint64
		Code, Referrer, Destination string
	}
	s := &Store{clicks: newClickBuffer(nil, nil)}
	for batch := range 3 { // Each numbers its kinds in another order.
		want := map[combination]uint32{}
		for n := batch; n < 200; n++ {
			if n%25 == 0 { // After two collections, this core gets another shard.
				runtime.GC()
				runtime.GC()
			}
			c := combination{uint64(1 + n%2), []string{"", "a", "slug"}[n%3], fmt.Sprint(n%5, ".example"), []string{"", "https://example.com/"}[n/100]}
			s.ClickVia(c.Link, time.Unix(0, 0), Visitor{Referrer: c.Referrer}, Route{Code: c.Code, Destination: c.Destination})
			want[c]++
		}
		got, cut := map[combination]uint32{}, s.clicks.cut()
		for _, row := range cut.Rows {
			if kind := cut.Kinds[row.Kind]; row.Link != AllLinks {
				got[combination{row.Link, row.Code, kind.Referrer, kind.Destination}] = row.N
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("batch %d: -want +got:\n%s", batch, diff)
		}
		if s.clicks.cut() != nil {
			t.Error("clicks were left for a second batch")
		}
	}
}
