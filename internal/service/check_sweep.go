package service

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"time"

	"shorten/internal/check"
	"shorten/internal/sorting"
	"shorten/store"
)

// A chunk of links is checked at a time. It is large so that it spans many hosts.
const (
	chunkLinks = 20_000
	chunkBytes = 4 << 20
)

// A sweep checks the links of a query, oldest first, in bounded memory.
type sweep struct {
	service   *Service
	run       check.Run
	chunk     int                    // the most links in a chunk
	strangers bool                   // whether their links may be requested
	selects   func(*store.Link) bool // which is given links with their Check
	saved     func([]store.Link)     // called every few seconds with the links that have new results
	skipped   int                    // selected links whose URL may not be requested
}

// newSweep returns a sweep that may reach these private addresses, beside the server's. It must be closed.
func (s *Service) newSweep(allow []netip.Prefix) *sweep {
	w := &sweep{service: s, chunk: chunkLinks, saved: func([]store.Link) {}}
	w.run = check.Run{Wanted: w.stillWanted, Witnesses: w.witnesses, Save: w.save, Fetcher: check.NewFetcher(check.Options{
		Network: s.config.CheckNetwork,
		Version: s.config.Version,
		Allow:   slices.Concat(s.config.FetchAllow, allow),
		Hosts:   &s.checks.hosts,
		Blocks:  s.Blocks,
	})}
	return w
}

func (w *sweep) close() { w.run.Fetcher.Close() }

// check goes through the links beyond q.After. It calls passed, unless that is nil,
// with the position up to which all are done.
func (w *sweep) check(ctx context.Context, q store.Query, passed func(*store.Position) error) error {
	q.Sort, q.Reverse = store.Newest, true
	for {
		targets, last, more, err := w.nextChunk(ctx, q)
		if err != nil || last == nil {
			return err
		}
		if err := w.run.Check(ctx, targets); err != nil {
			return err
		}
		if passed != nil {
			err = passed(last)
		}
		if err != nil || !more {
			return err
		}
		q.After = last
	}
}

// nextChunk returns the next targets, and the position of the last link that it has looked at.
func (w *sweep) nextChunk(ctx context.Context, q store.Query) (targets []check.Target, last *store.Position, more bool, err error) {
	checkedAt := map[uint64]int64{}
	q.Limit = 500
	for size, hasRoom := 0, true; hasRoom; hasRoom = more && len(targets) < w.chunk && size < chunkBytes {
		var page []store.Link
		if page, more, err = w.service.store.Page(ctx, q); err != nil {
			return nil, nil, false, err
		}
		for i := range page {
			l := &page[i]
			last = new(l.Position(q.Sort))
			switch {
			case !w.selects(l):
			case !w.mayRequest(l):
				w.skipped++
			default:
				targets = append(targets, targetOf(l))
				checkedAt[l.ID] = orZero(l.Check).CheckedAt.Unix()
				size += len(l.URL)
			}
		}
		if err := w.eraseOutdated(ctx, page); err != nil {
			return nil, nil, false, err
		}
		q.After = last
	}
	// If a host asks for a pause, the links that it cuts off come first the next time.
	sorting.Stable(targets, func(a, b check.Target) int { return cmp.Compare(checkedAt[a.Link], checkedAt[b.Link]) })
	return targets, last, more, nil
}

// eraseOutdated erases the results other than ok of those selected links that nobody may
// check any more, such as expired ones. They would otherwise need care for ever.
func (w *sweep) eraseOutdated(ctx context.Context, links []store.Link) error {
	var outdated []uint64
	for i := range links {
		l := &links[i]
		if l.Check != nil && l.Check.State != store.CheckOK && w.selects(l) && !w.service.isChecked(l) {
			outdated = append(outdated, l.ID)
		}
	}
	return w.service.store.EraseChecks(ctx, outdated)
}

// targetOf copies a link's text, which would otherwise keep its whole record in memory.
func targetOf(l *store.Link) check.Target {
	t := check.Target{CheckTarget: l.CheckTarget(), Domain: l.Domain, Code: strings.Clone(l.Code)}
	t.URL = strings.Clone(t.URL)
	return t
}

// mayRequest is the one answer to whether a link's URL may be requested.
func (w *sweep) mayRequest(l *store.Link) bool {
	return (w.strangers || l.Owner != store.Strangers) && w.service.isChecked(l)
}

// isChecked reports whether anybody's check would request a link's URL. A link that
// has not started is left alone too, since its page may not exist yet.
func (s *Service) isChecked(l *store.Link) bool {
	isWeb := strings.HasPrefix(l.URL, "https://") || strings.HasPrefix(l.URL, "http://")
	return l.Checkable() && isWeb && l.State(time.Now()) == store.Active && !s.Blocks(l.URL)
}

// stillWanted reads a link again, which may have been locked or deleted since its chunk was read.
func (w *sweep) stillWanted(ctx context.Context, t check.Target) bool {
	l, err := w.service.store.Find(ctx, []store.DomainID{t.Domain}, t.Code)
	return err == nil && l.CheckTarget() == t.CheckTarget && w.mayRequest(&l)
}

// witnesses returns a sample of the links whose last check was ok.
func (w *sweep) witnesses(ctx context.Context) (targets []check.Target, err error) {
	const sample = 100
	ids, err := w.service.store.SoundLinks(ctx)
	if err != nil {
		return nil, err
	}
	rand.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	ids = ids[:min(len(ids), sample)]
	slices.Sort(ids)
	links, _, err := w.service.store.Page(ctx, store.Query{Within: &store.IDSet{IDs: ids}, Sort: store.Newest, Limit: sample})
	for i := range links {
		if w.mayRequest(&links[i]) {
			targets = append(targets, targetOf(&links[i]))
		}
	}
	return targets, err
}

func (w *sweep) save(ctx context.Context, findings []store.Finding) (err error) {
	var links []store.Link
	if len(findings) > 0 {
		if links, err = w.service.store.SaveChecks(ctx, findings, w.service.deadAfter(), w.service.hooks.DeathWatcher(ctx)); err != nil {
			return err
		}
	}
	w.saved(links)
	return nil
}
