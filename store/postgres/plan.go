package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"

	"shorten/store"
)

// A plan is one attempt to insert links. It reads the stored links that may be in
// their way, and decides which rows to write. If another node writes a conflicting
// row meanwhile, a unique index refuses the attempt.
type plan struct {
	*Engine
	links         []*store.Link
	blind         bool // assumes that no stored link is in the way
	offers        []offer
	byCode        map[string][]*store.Link // stored links, and those in rows
	byFingerprint map[int64]*store.Link
	byOrigin      map[string]*store.Link
	rows          []linkRow
	superseded    []uint64 // stored links whose fingerprint a new one takes over
}

// An offer is a leased number whose code has been looked up.
type offer struct {
	number uint64
	code   string
}

func (e *Engine) newPlan(links []*store.Link, blind bool) *plan {
	return &plan{
		Engine: e, links: links, blind: blind, byOrigin: map[string]*store.Link{},
		byCode: make(map[string][]*store.Link, len(links)), byFingerprint: make(map[int64]*store.Link, len(links)),
	}
}

// survey reads what may stand in the links' way, makes some offers, and returns
// the links' fingerprints.
func (p *plan) survey(offers int) ([]int64, error) {
	var slugs []string
	var sought []int64
	fingerprints := make([]int64, len(p.links))
	for i, l := range p.links {
		// An earlier attempt may have given the link an ID and a code.
		l.ID = 0
		if l.Code == l.Generated {
			l.Code, l.Generated = "", ""
		}
		slugs = append(slugs, l.Slugs()...)
		if l.Reusable {
			fingerprints[i] = fingerprint(l)
			sought = append(sought, fingerprints[i])
		}
	}
	if err := p.lookUpOrigins(); err != nil {
		return nil, err
	}
	return fingerprints, p.lookUp(offers, slugs, sought)
}

// decide fills rows with the links that can be stored, and returns the clashes of the others.
func (p *plan) decide() ([]*store.Clash, error) {
	fingerprints, err := p.survey(len(p.links))
	if err != nil {
		return nil, err
	}
	clashes := make([]*store.Clash, len(p.links))
	for i, l := range p.links {
		row := linkRow{l, fingerprints[i]}
		clashes[i] = p.clash(row)
		if clashes[i] == nil {
			if err := p.number(l); err != nil {
				return nil, err
			}
			p.add(row)
		}
	}
	return clashes, nil
}

// lookUp makes n more offers, and reads the holders of their codes and of others.
func (p *plan) lookUp(n int, codes []string, fingerprints []int64) error {
	numbers, err := p.numbers.take(n)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		code, err := p.codec.Code(number)
		if err != nil {
			return err
		}
		p.offers, codes = append(p.offers, offer{number, code}), append(codes, code)
	}
	if p.blind {
		return nil
	}
	return p.use(p.ctx, brief, func(ctx context.Context, pool *pgxpool.Pool) error {
		return p.eachHolder(ctx, pool, codes, fingerprints, func(code string, l *store.Link, _ []byte) {
			if code == "" {
				p.byFingerprint[fingerprint(l)] = new(*l)
			} else {
				p.byCode[code] = append(p.byCode[code], new(*l))
			}
		})
	})
}

func (p *plan) clash(row linkRow) *store.Clash {
	if old := p.byOrigin[row.Origin]; old != nil {
		return &store.Clash{Holder: old.Clone()}
	}
	if old := p.byFingerprint[row.fingerprint]; old != nil && row.Repeats(old) && row.MayReuse(old) {
		return &store.Clash{Holder: old.Clone()}
	}
	for _, slug := range row.Slugs() {
		for _, old := range p.byCode[slug] {
			if old.Domain == row.Domain {
				return &store.Clash{Holder: old.Clone(), Code: slug}
			}
		}
	}
	return nil
}

// number gives a link its ID, and its code if it has none.
func (p *plan) number(l *store.Link) error {
	for skipped := 0; ; skipped++ {
		if len(p.offers) == 0 {
			// Imported slugs may hold a long run of plain codes.
			if err := p.lookUp(min(skipped+len(p.links), maxInsert), nil, nil); err != nil {
				return err
			}
		}
		next := p.offers[0]
		p.offers, l.ID = p.offers[1:], next.number
		if l.Code == "" && !l.Has(next.code) && len(p.byCode[next.code]) == 0 {
			l.Code, l.Generated = next.code, next.code
		}
		if l.Code != "" {
			return nil
		}
	}
}

// add puts a link among the rows, where the plan's later links can clash with it.
func (p *plan) add(row linkRow) {
	for _, code := range row.Codes() {
		p.byCode[code] = append(p.byCode[code], row.Link)
	}
	if row.Origin != "" {
		p.byOrigin[row.Origin] = row.Link
	}
	if old := p.byFingerprint[row.fingerprint]; old != nil && row.Repeats(old) {
		// The old link has another origin, and goes on answering repeated requests.
		row.Reusable, row.Renews, row.fingerprint = false, false, 0
	}
	if row.fingerprint != 0 {
		if old := p.byFingerprint[row.fingerprint]; old != nil {
			if i := slices.IndexFunc(p.rows, func(r linkRow) bool { return r.Link == old }); i >= 0 {
				p.rows[i].fingerprint = 0
			} else {
				p.superseded = append(p.superseded, old.ID)
			}
		}
		p.byFingerprint[row.fingerprint] = row.Link
	}
	p.rows = append(p.rows, row)
}
