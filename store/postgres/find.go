package postgres

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"shorten/store"
)

// A miss is a visitor who waits for the holders of a code.
type miss struct {
	code  string
	found holders
	err   error
}

// Resolve implements store.Engine. Another node may just now have taken a code that was
// free, or a deleted link's slug. Only the database or a current view can rule that out.
func (e *Engine) Resolve(_ context.Context, domain store.DomainID, code string) (l store.Link, err error) {
	view := e.view.Load()
	cached, known := e.cache.get(code)
	held := cached.in(domain, &l)
	if held && (!l.Deleted || code == l.Generated) {
		return l, nil
	}
	// A link with a generated code sends no notice, but no number makes two links.
	settled := (known || e.slugs.Load().lacks(code)) && (cached.generated || !e.mayBeGenerated(code, view))
	if settled && view.current() {
		e.readLease.noteDemand()
		if held {
			return l, nil
		}
		return store.Link{}, store.ErrNotFound
	}
	known = known || settled
	m := &miss{code: code}
	if known && e.down() {
		err = store.ErrUnavailable
	} else {
		err = e.misses.do(m)
	}
	if err == nil {
		err = m.err
	}
	switch {
	case held && errors.Is(err, store.ErrUnavailable):
		return l, nil
	case known && errors.Is(err, store.ErrUnavailable):
		return store.Link{}, store.ErrUnconfirmed
	case err != nil:
		return store.Link{}, err
	case !m.found.in(domain, &l):
		e.readLease.noteDemand()
		return store.Link{}, store.ErrNotFound
	case l.Deleted:
		e.readLease.noteDemand()
	}
	return l, nil
}

// mayBeGenerated reports whether code stands for a number that some node may have leased.
func (e *Engine) mayBeGenerated(code string, v *view) bool {
	number, ok := e.codec.Number(code)
	return ok && number <= max(v.lastNumber, e.numbers.highest.Load())
}

// outdate makes the node ask the database for codes whose holders have changed.
func (e *Engine) outdate(codes ...string) {
	slugs := e.slugs.Load()
	for _, code := range codes {
		if slugs != nil {
			slugs.add(store.Fold(code))
		}
		e.cache.drop(code)
	}
}

func (e *Engine) loadMisses(misses []*miss) error {
	codes := map[string]bool{}
	for _, m := range misses {
		codes[m.code] = true
	}
	found, err := e.load(slices.Collect(maps.Keys(codes)))
	for _, m := range misses {
		m.found = found[m.code]
	}
	if errors.Is(err, store.ErrDamaged) && len(misses) > 1 {
		// One damaged link must not fail the others.
		for _, m := range misses {
			m.err = e.loadMisses([]*miss{m})
		}
		return nil
	}
	return err
}

// load reads codes into the cache.
func (e *Engine) load(codes []string) (map[string]holders, error) {
	return e.cache.fill(func() (map[string]holders, error) { return e.holders(e.ctx, codes) })
}

// holders reads the holders of codes from the database, past the cache.
func (e *Engine) holders(ctx context.Context, codes []string) (map[string]holders, error) {
	found := make(map[string]holders, len(codes))
	for _, code := range codes {
		found[code] = holders{}
	}
	return found, e.use(ctx, quick, func(ctx context.Context, pool *pgxpool.Pool) error {
		return e.eachHolder(ctx, pool, codes, nil, func(code string, l *store.Link, record []byte) {
			h := found[code]
			h.add(code, l, record)
			found[code] = h
		})
	})
}

// eachHolder visits the links that have one of the codes. It also visits those that
// have one of the fingerprints, for which it passes an empty code.
func (e *Engine) eachHolder(ctx context.Context, db querier, codes []string, fingerprints []int64, visit func(code string, l *store.Link, record []byte)) error {
	const sql = `
		SELECT key, link, (SELECT record FROM links WHERE id = link) FROM codes WHERE key = ANY($1)
		UNION ALL SELECT NULL, id, record FROM links WHERE fingerprint = ANY($2)`
	byKey := make(map[string]string, len(codes))
	keys := column(codes, func(code string) []byte {
		key := e.codec.key(code)
		byKey[string(key)] = code
		return key
	})
	var key, record pgtype.DriverBytes
	var id uint64
	var l store.Link
	return each(ctx, db, sql, []any{keys, fingerprints}, []any{&key, &id, &record}, func() error {
		err := l.ReadRecord(id, record)
		// A key means another code once the database has another secret.
		code := byKey[string(key)]
		if err == nil && (code == "" || l.Has(code)) {
			visit(code, &l, record)
		}
		return err
	})
}

// Find implements store.Engine.
func (e *Engine) Find(ctx context.Context, domain store.DomainID, code string) (l store.Link, err error) {
	found, err := e.holders(ctx, []string{code})
	if err != nil {
		return l, err
	}
	if h := found[code]; !h.in(domain, &l) {
		return store.Link{}, store.ErrNotFound
	}
	return l, nil
}

// Similar implements store.Engine.
func (e *Engine) Similar(ctx context.Context, domain store.DomainID, code string) (links []store.Link, err error) {
	const sql = `SELECT id, record FROM links WHERE id = ANY(ARRAY(SELECT link FROM codes WHERE folded = $1)) ORDER BY id`
	if e.view.Load().current() && e.slugs.Load().lacks(code) {
		return nil, nil
	}
	err = e.use(ctx, quick, func(ctx context.Context, pool *pgxpool.Pool) (err error) {
		links, err = readLinks(ctx, pool, sql, []byte(store.Fold(code)))
		return err
	})
	return slices.DeleteFunc(links, func(l store.Link) bool { return l.Domain != domain }), err
}

// readLinks runs a query for id and record.
func readLinks(ctx context.Context, db querier, sql string, args ...any) (links []store.Link, err error) {
	var id uint64
	var record pgtype.DriverBytes
	err = each(ctx, db, sql, args, []any{&id, &record}, func() error {
		links = append(links, store.Link{})
		return links[len(links)-1].ReadRecord(id, record)
	})
	return links, err
}
