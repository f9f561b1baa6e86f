// Package storetest checks that an engine keeps the contract of store.Engine.
package storetest

import (
	"errors"
	"log/slog"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"shorten/store"
)

// A Harness makes empty storage for one test, and returns how to open it. The
// suite closes an engine before it opens the next.
type Harness func(t *testing.T, codes store.Codes) (open func() store.Engine)

// Run runs the suite.
func Run(t *testing.T, harness Harness) {
	for name, test := range map[string]func(*site){
		"Create": testCreate, "Batch": testBatch, "DryRun": testDryRun, "Reuse": testReuse, "ConcurrentReuse": testConcurrentReuse,
		"DefaultExpiry": testDefaultExpiry, "SlugsAndGeneratedCodes": testSlugsAndGeneratedCodes,
		"ConcurrentSlugs": testConcurrentSlugs, "Aliases": testAliases, "Reclaim": testReclaim,
		"DeleteAndUndo": testDeleteAndUndo, "Purge": testPurge, "Audit": testAudit, "Spend": testSpend,
		"List": testList, "ListsFollowEdits": testListsFollowEdits, "ForgivingLookUp": testForgivingLookUp, "Clicks": testClicks, "Zones": testZones,
		"Keys": testKeys, "Logins": testLogins, "LoginLimit": testLoginLimit, "ZeroActor": testZeroActor, "Settings": testSettings, "Collections": testCollections,
		"Takeovers": testTakeovers, "UndoPastLostCodes": testUndoPastLostCodes, "RenameTagOfDeleted": testRenameTagOfDeleted, "Versions": testVersions,
		"Origins": testOrigins, "ConcurrentOrigins": testConcurrentOrigins, "ImportedClicks": testImportedClicks,
	} {
		t.Run(name, func(t *testing.T) { test(newSite(t, harness, store.Codes{})) })
	}
	t.Run("Bulk", func(t *testing.T) { runBulk(t, harness) })
	RunTakeoverProperty(t, harness, 1)
	t.Run("Reopen", func(t *testing.T) { testReopen(newSite(t, harness, store.NewCodes(6))) })
}

// A site is a store under test. Its helpers fail the test on an error.
type site struct {
	*testing.T
	store    *store.Store
	engine   store.Engine
	open     func() store.Engine
	stopJobs func()
}

func newSite(t *testing.T, harness Harness, codes store.Codes) *site {
	s := &site{T: t, open: harness(t, codes)}
	s.start()
	t.Cleanup(s.close)
	return s
}

func (s *site) start() {
	var err error
	s.engine = s.open()
	s.store, err = store.New(s.engine, slog.New(slog.DiscardHandler))
	s.ok(err)
	s.stopJobs = RunJobs(s.T, s.store)
}

func (s *site) close() {
	s.stopJobs()
	s.ok(s.store.Close())
}

func (s *site) reopen() {
	s.close()
	s.start()
}

func admin() store.Actor { return store.Actor{Name: store.LocalName, Role: store.RoleAdmin} }

func creator(n store.Owner) store.Actor {
	return store.Actor{Name: "creator", Role: store.RoleCreate, Owner: store.Strangers + n}
}

func home() []store.DomainID { return []store.DomainID{0} }

const page = "https://example.com/"

func (s *site) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) fails(what string, err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Errorf("%s: got %v, want %v", what, err, want)
	}
}

func (s *site) equal(what string, got, want any) {
	s.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// try creates a link. It may be called from any goroutine.
func (s *site) try(who store.Actor, l store.Link, reclaim bool) (store.Link, store.Outcome) {
	outcomes, err := s.store.Create(s.Context(), who, []*store.Link{&l}, reclaim)
	if err != nil {
		return l, store.Outcome{Err: err}
	}
	return l, outcomes[0]
}

func (s *site) add(l store.Link) store.Link {
	s.Helper()
	l, outcome := s.try(admin(), l, false)
	s.ok(outcome.Err)
	return l
}

func (s *site) get(code string) store.Link {
	s.Helper()
	l, err := s.store.Get(s.Context(), home(), code)
	s.ok(err)
	return l
}

// visit returns the link that a path leads to, or the zero Link.
func (s *site) visit(path string) store.Link {
	s.Helper()
	l, _, err := s.store.Resolve(s.Context(), home(), path)
	if !errors.Is(err, store.ErrNotFound) {
		s.ok(err)
	}
	return l
}

func (s *site) tryEdit(id uint64, edit func(*store.Link)) (store.Link, error) {
	return s.store.Edit(s.Context(), admin(), id, func(l *store.Link) error {
		edit(l)
		return nil
	})
}

func (s *site) edit(id uint64, edit func(*store.Link)) store.Link {
	s.Helper()
	return s.must(s.tryEdit(id, edit))
}

func (s *site) remove(id uint64) store.Link {
	s.Helper()
	return s.must(s.store.Delete(s.Context(), admin(), id))
}

func (s *site) undo(code string) (store.Link, error) {
	undone, err := s.store.Undo(s.Context(), admin(), new(s.get(code)))
	return undone.Link, err
}

func (s *site) must(l store.Link, err error) store.Link {
	s.Helper()
	s.ok(err)
	return l
}

func (s *site) history(code string) (changes []store.Change) {
	s.Helper()
	s.ok(s.store.History(s.Context(), new(s.get(code)), func(c store.Change) { changes = append(changes, c) }))
	return changes
}

func actions(changes []store.Change) (all []store.Action) {
	for _, c := range changes {
		all = append(all, c.Action)
	}
	return all
}

// together runs n calls at once, and counts their results.
func together[T comparable](n int, call func(i int) T) map[T]int {
	var wg sync.WaitGroup
	results := make([]T, n)
	for i := range n {
		wg.Go(func() { results[i] = call(i) })
	}
	wg.Wait()
	counts := map[T]int{}
	for _, result := range results {
		counts[result]++
	}
	return counts
}
