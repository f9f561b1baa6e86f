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

// Resolve implements store.Engine. Only the database can say that a code is
// free, or that a deleted link still has its slug, for another node may have
// taken either just now.
func (e *Engine) Resolve(_ context.Context, domain store.DomainID, code string) (l store.Link, err error) {
	cached, known := e.cache.get(code)
	held := cached.in(domain, &l)
	if held && (!l.Deleted || code == l.Generated) {
		return l, nil
	}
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
		return store.Link{}, store.ErrNotFound
	}
	return l, nil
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
			h.add(l, record)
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
