package postgres

import (
	"context"
	"hash/maphash"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"shorten/store"
)

// A slugFilter is a Bloom filter of the folded slugs of all domains. Each slug's bits
// are in one word, so that a look-up reads memory once and needs no lock.
type slugFilter struct {
	seed   maphash.Seed
	words  []atomic.Uint64
	slugs  atomic.Int64
	loaded atomic.Bool // Until then it holds only some slugs.
}

// A new filter has two slugs a word, and passes about one free code in a thousand.
// It is replaced at twice as many.
const (
	slugsPerWord   = 2
	minFilterWords = 1 << 15
	maxFilterWords = 8 << 20
	bitsPerSlug    = 6
)

func newSlugFilter(slugs int) *slugFilter {
	words := min(minFilterWords+slugs/slugsPerWord, maxFilterWords)
	return &slugFilter{seed: maphash.MakeSeed(), words: make([]atomic.Uint64, words)}
}

func (f *slugFilter) place(folded string) (word *atomic.Uint64, bits uint64) {
	hash := maphash.String(f.seed, folded)
	for range bitsPerSlug {
		bits |= 1 << (hash % 64)
		hash /= 64
	}
	return &f.words[hash%uint64(len(f.words))], bits
}

func (f *slugFilter) add(folded string) {
	if word, bits := f.place(folded); word.Or(bits)&bits != bits {
		f.slugs.Add(1)
	}
}

// lacks reports whether no slug can have the Fold of code. A nil filter rules nothing out.
func (f *slugFilter) lacks(code string) bool {
	if f == nil || !f.loaded.Load() {
		return false
	}
	word, bits := f.place(store.Fold(code))
	return word.Load()&bits != bits
}

func (f *slugFilter) outgrown() bool {
	return len(f.words) < maxFilterWords && f.slugs.Load() > int64(2*slugsPerWord*len(f.words))
}

// loadSlugs gives the node a filter, unless it has a good one.
func (e *Engine) loadSlugs(ctx context.Context) error {
	if old := e.slugs.Load(); old != nil && old.loaded.Load() && !old.outgrown() {
		return nil
	}
	var count int
	if err := e.read(ctx, time.Hour, `SELECT count(folded) FROM codes`, nil, []any{&count}, func() error { return nil }); err != nil {
		return err
	}
	filter := newSlugFilter(count)
	e.slugs.Store(filter) // From here on, notices add the slugs that are too new for the query below.
	var folded pgtype.DriverBytes
	err := e.read(ctx, time.Hour, `SELECT folded FROM codes WHERE folded IS NOT NULL`, nil, []any{&folded}, func() error {
		filter.add(string(folded))
		return nil
	})
	filter.loaded.Store(err == nil)
	return err
}
