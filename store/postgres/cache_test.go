package postgres

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"shorten/store"
)

func holding(l store.Link) map[string]holders {
	var h holders
	h.add(l.Code, &l, l.AppendRecord(nil))
	return map[string]holders{l.Code: h}
}

func TestALoadInFlightStoresNothingStale(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*cache)
		stored    bool
	}{
		"dropped":         {func(c *cache) { c.drop("docs") }, false},
		"cleared":         {(*cache).clear, false},
		"another dropped": {func(c *cache) { c.drop("other") }, true},
	} {
		cache := newCache(1 << 20)
		_, _ = cache.fill(func() (map[string]holders, error) {
			c.meanwhile(cache)
			return holding(store.Link{Code: "docs"}), nil
		})
		if _, stored := cache.get("docs"); stored != c.stored {
			t.Errorf("%s: stored is %v", name, stored)
		}
	}
}

func (c *cache) store(found map[string]holders) {
	_, _ = c.fill(func() (map[string]holders, error) { return found, nil })
}

func TestTheCacheIsBoundedAndKeepsWhatIsUsed(t *testing.T) {
	const bytes, url = 4 << 20, 30_000
	for _, tags := range [][]string{nil, {"work"}} {
		c := newCache(bytes)
		for i := range 1000 {
			c.store(holding(store.Link{Code: strconv.Itoa(i), URL: strings.Repeat("x", url), Tags: tags}))
			if _, known := c.get("0"); !known {
				t.Fatalf("with tags %v the busy link is gone after %d others", tags, i)
			}
		}
		for i := range 50_000 {
			c.store(map[string]holders{"unknown-" + strconv.Itoa(i): {}})
		}
		if n := len(c.taken.slots); n < bytes/url/2 || n > bytes/url || len(c.free.slots) > bytes/32/slotBytes {
			t.Errorf("with tags %v it holds %d links and %d free codes", tags, n, len(c.free.slots))
		}
	}
}

func TestATableGivesTheLastValueOrNone(t *testing.T) {
	r, table, want, hits := rand.New(rand.NewPCG(5, 6)), newTable(1<<18), map[string]holders{}, 0
	for i := range 100_000 {
		switch code, step := strconv.Itoa(r.IntN(1000)), r.IntN(10_000); {
		case step == 0:
			table.clear()
			clear(want)
		case step < 1000:
			table.drop(code)
			delete(want, code)
		case step < 4000:
			size := r.IntN(200)
			if step < 1003 {
				size = 2 * table.limit
			}
			want[code] = holders{uint64(i), strings.Repeat(code, size), slices.Repeat([]store.Link{{ID: uint64(i)}}, r.IntN(3)), i%2 == 0}
			table.put(code, want[code])
		default:
			if got, known := table.get(code); known {
				sameLinks := slices.EqualFunc(got.links, want[code].links, func(a, b store.Link) bool { return a.ID == b.ID })
				if hits++; got.id != want[code].id || got.record != want[code].record || got.generated != want[code].generated || !sameLinks {
					t.Fatalf("step %d: %s has the value of step %d", i, code, got.id)
				}
			}
		}
	}
	if hits < 1000 {
		t.Errorf("only %d hits", hits)
	}
}

func TestAHitAllocatesNothing(t *testing.T) {
	e := &Engine{cache: newCache(1 << 20)}
	for _, l := range []store.Link{{Code: "bare", URL: "a:"}, {Code: "tagged", URL: "b:", Tags: []string{"work"}}} {
		e.cache.store(holding(l))
		allocations := testing.AllocsPerRun(1000, func() {
			if got, err := e.Resolve(context.Background(), 0, l.Code); err != nil || got.URL != l.URL {
				t.Fatal(got, err)
			}
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations", l.Code, allocations)
		}
	}
}
