package store

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestSorterMergesAnyNumberOfRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ links, keep, runs int }{
		{0, math.MaxInt, 0}, {runLinks, math.MaxInt, 1}, {2*runLinks + 77, math.MaxInt, 2},
		{2 * runLinks, 5, 0}, {2 * runLinks, runLinks - 9, 1},
	} {
		q := Query{Reverse: random.IntN(2) == 0}
		s := &Sorter{order: q, keep: c.keep}
		s.spilled.newFile = func() (TempFile, error) {
			file, err := os.CreateTemp(t.TempDir(), "")
			return TempFile{file}, err
		}
		want := make([]Position, c.links)
		for i := range want {
			want[i] = Position{Number: random.Int64N(3) - 1, Text: strings.Repeat("é\xff", random.IntN(3)), ID: uint64(i)}
			must(0, s.Add(want[i], new(Link)))
		}
		slices.SortFunc(want, q.Compare)
		s.sortRun()
		var got []Position
		for l, err := range s.spilled.merge(&q, s.run) {
			got = append(got, must(l, err).Position)
		}
		kept := min(c.keep, c.links)
		if !slices.Equal(got[:min(kept, len(got))], want[:kept]) || len(s.spilled.ends) != c.runs {
			t.Errorf("%+v: another order, or %d runs", c, len(s.spilled.ends))
		}
		s.Close()
	}
}

func FuzzCompareRaw(f *testing.F) {
	f.Add("İstanbul", "istanbul")
	f.Add("Ⱥ\xff", "ⱥ\uFFFD")
	f.Add(strings.Repeat("Ä", 61), strings.Repeat("ä", 60))
	f.Add(strings.Repeat("\x80", 200), "Z")
	f.Fuzz(func(t *testing.T, one, other string) {
		var q Query
		a, b := Link{ID: 1, Title: one}, Link{ID: 2, Title: other}
		sign := func(n int) int { return max(-1, min(n, 1)) }
		equal(t, sign(q.Compare(a.Position(ByTitle), b.Position(ByTitle))), sign(q.CompareRaw(a.RawPosition(ByTitle), b.Position(ByTitle))))
	})
}
