package storetest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"shorten/store"
)

func runBulk(t *testing.T, harness Harness) {
	for name, test := range map[string]func(*site){
		"Undo": testBulkUndo, "Audit": testBulkAudit, "Resume": testBulkResume, "Refusals": testBulkRefusals,
		"Races": testBulkRaces, "Limits": testNewLimitCountsEveryClick,
	} {
		t.Run(name, func(t *testing.T) { test(newSite(t, harness, store.Codes{})) })
	}
}

func (s *site) startBulk(who store.Actor, identity string) *store.Bulk {
	s.Helper()
	b, err := s.store.StartBulk(s.Context(), who, store.BulkRequest{Kind: store.BulkPatch, Identity: []byte(identity)})
	s.ok(err)
	return b
}

func (s *site) editsOf(edit func(*store.Link), codes ...string) (edits []store.BulkEdit) {
	for _, code := range codes {
		edits = append(edits, store.BulkEdit{Link: s.get(code), Edit: func(l *store.Link) error {
			edit(l)
			return nil
		}})
	}
	return edits
}

// apply makes a whole bulk change, and returns the result of each edit in a word.
func (s *site) apply(who store.Actor, edits []store.BulkEdit) (store.BulkID, map[string]string) {
	s.Helper()
	b := s.startBulk(who, "")
	s.ok(b.Apply(s.Context(), edits))
	s.ok(b.Finish(s.Context()))
	results := map[string]string{}
	for _, e := range edits {
		switch {
		case e.Err != nil:
			results[e.Link.Code] = "failed"
		case e.After != nil:
			results[e.Link.Code] = "changed"
		default:
			results[e.Link.Code] = "unchanged"
		}
	}
	return b.ID(), results
}

func (s *site) bulk(who store.Actor, edit func(*store.Link), codes ...string) (store.BulkID, map[string]string) {
	s.Helper()
	return s.apply(who, s.editsOf(edit, codes...))
}

func (s *site) undoEdits(id store.BulkID) (edits []store.BulkEdit) {
	s.Helper()
	for c, err := range s.store.BulkChanges(s.Context(), id, 0) {
		s.ok(err)
		edits = append(edits, store.UndoEdit(c))
	}
	return edits
}

func (s *site) addCodes(codes ...string) []string {
	for _, code := range codes {
		s.add(store.Link{URL: page, Code: code})
	}
	return codes
}

func (s *site) urls(codes ...string) (urls []string) {
	for _, code := range codes {
		urls = append(urls, strings.Replace(s.get(code).URL, page, "/", 1))
	}
	return urls
}

func moved(l *store.Link) { l.URL = page + "moved" }

func testBulkUndo(s *site) {
	codes := s.addCodes("plain", "edited", "undone", "deleted", "purged", "purged-late")
	s.edit(s.get("plain").ID, func(l *store.Link) { l.URL += "earlier" })
	id, _ := s.bulk(admin(), moved, codes...)
	s.equal("a visit", s.visit("plain").URL, page+"moved")
	s.edit(s.get("edited").ID, func(l *store.Link) { l.Title = "since" })
	s.must(s.undo("undone"))
	s.remove(s.get("deleted").ID)
	s.must(s.store.Purge(s.Context(), admin(), s.get("purged").ID))
	edits := s.undoEdits(id)
	s.must(s.store.Purge(s.Context(), admin(), s.get("purged-late").ID))

	undo, results := s.apply(admin(), edits)
	s.equal("the undo", results, map[string]string{
		"plain": "changed", "edited": "failed", "undone": "unchanged", "deleted": "failed", "purged-late": "failed",
	})
	s.equal("the destinations", s.urls(codes...), []string{"/earlier", "/moved", "/", "/moved", "", ""})
	s.equal("the history of a purged link", actions(s.history("purged-late")), []store.Action{store.ActionPurge, store.ActionCreate})

	s.apply(admin(), s.undoEdits(undo))
	for _, want := range []string{"/moved", "/earlier"} {
		s.equal("single undos after the undo was undone", s.urls("plain"), []string{want})
		s.must(s.undo("plain"))
	}
	s.equal("the link as it was created", s.urls("plain"), []string{"/"})
}

func testBulkAudit(s *site) {
	var codes []string
	for i := range 12 {
		codes = append(codes, fmt.Sprint("link-", i))
	}
	s.addCodes(append(codes, "other")...)
	b := s.startBulk(admin(), "")
	for i, step := range slices.Collect(slices.Chunk(codes, 3)) {
		s.ok(b.Apply(s.Context(), s.editsOf(moved, step...)))
		if i%2 == 1 {
			s.edit(s.get("other").ID, func(l *store.Link) { l.Title += "x" })
		}
	}
	s.ok(b.Finish(s.Context()))
	for _, code := range []string{"link-0", "link-6", "link-7", "link-11"} { // They leave gaps at the ends of runs.
		s.must(s.store.Purge(s.Context(), admin(), s.get(code).ID))
	}
	want := slices.Concat(slices.Repeat([]store.Action{store.ActionPurge}, 4), []store.Action{store.ActionEdit, store.ActionEdit, store.ActionBulk})
	for _, limit := range []int{1, 2, 100} {
		var all []store.Change
		for mark := new(store.AuditMark); mark != nil; {
			changes, next, err := s.store.Audit(s.Context(), *mark, limit)
			s.ok(err)
			all, mark = append(all, changes...), next
		}
		s.equal("the audit list", slices.DeleteFunc(actions(all), func(a store.Action) bool { return a == store.ActionCreate }), want)
	}
	info, err := s.store.BulkInfo(s.Context(), admin(), b.ID())
	s.ok(err)
	s.equal("changes made and left", []int{int(info.Changed), len(s.undoEdits(b.ID()))}, []int{12, 8})
	s.equal("the bulk change in a history", s.history("link-1")[0].Bulk, b.ID())
}

func testBulkResume(s *site) {
	codes := s.addCodes("first", "second")
	interrupted := s.startBulk(admin(), "request")
	s.ok(interrupted.Apply(s.Context(), s.editsOf(moved, "first")))
	s.reopen()
	s.equal("another request's ID", s.startBulk(admin(), "other").ID(), store.BulkID(0))
	s.equal("another actor's ID", s.startBulk(creator(1), "request").ID(), store.BulkID(0))
	resumed := s.startBulk(admin(), "request")
	s.ok(resumed.Apply(s.Context(), s.editsOf(moved, codes...)))
	s.ok(resumed.Finish(s.Context()))
	s.equal("the ID after the end", s.startBulk(admin(), "request").ID(), store.BulkID(0))
	s.apply(admin(), s.undoEdits(interrupted.ID()))
	s.equal("both parts undone", s.urls(codes...), []string{"/", "/"})
}

func testBulkRefusals(s *site) {
	s.addCodes("admins")
	for _, code := range []string{"a", "b", "c"} {
		_, outcome := s.try(creator(1), store.Link{URL: page, Code: code}, false)
		s.ok(outcome.Err)
	}
	id, results := s.bulk(creator(1), func(l *store.Link) { l.Aliases = []string{"shared"} }, "admins", "a", "b")
	s.equal("one alias for all", results, map[string]string{"admins": "failed", "a": "changed", "b": "failed"})
	_, results = s.bulk(creator(1), func(l *store.Link) { l.Title = map[bool]string{true: "\n", false: "fine"}[l.Code == "b"] }, "a", "b", "c")
	s.equal("one bad title", results, map[string]string{"a": "changed", "b": "failed", "c": "changed"})
	_, err := s.store.BulkInfo(s.Context(), creator(2), id)
	s.fails("another owner's bulk change", err, store.ErrNotFound)
	nothing, _ := s.bulk(admin(), func(*store.Link) {}, "a")
	s.equal("the ID of no change", nothing, store.BulkID(0))
}

func testBulkRaces(s *site) {
	codes := s.addCodes("a", "b", "c", "d")
	var all [][]store.BulkEdit
	for i := range 6 { // All are planned on the same version of each link.
		all = append(all, s.editsOf(func(l *store.Link) { l.Tags = append(l.Tags, fmt.Sprint(i)) }, codes...))
		slices.Reverse(codes)
	}
	errs := together(len(all), func(i int) error {
		b, err := s.store.StartBulk(s.Context(), admin(), store.BulkRequest{Identity: []byte{byte(i)}})
		if err != nil {
			return err
		}
		return errors.Join(b.Apply(s.Context(), all[i]), b.Finish(s.Context()))
	})
	s.equal("failures", errs[nil], len(all))
	for _, code := range codes {
		s.equal("the tags", slices.Sorted(slices.Values(s.get(code).Tags)), []string{"0", "1", "2", "3", "4", "5"})
	}
}

// An edit does not flush clicks, unless it must count them against a new limit.
func testNewLimitCountsEveryClick(s *site) {
	limit := func(l *store.Link) { l.MaxClicks = 1 }
	for code, edit := range map[string]func(store.Link){
		"single": func(l store.Link) { s.edit(l.ID, limit) },
		"bulk": func(l store.Link) {
			s.apply(admin(), []store.BulkEdit{{Link: l, Edit: func(l *store.Link) error { limit(l); return nil }}})
		},
	} {
		l := s.add(store.Link{URL: page, Code: code})
		s.store.Click(l.ID, l.AddedAt, store.Visitor{})
		edit(l)
		s.equal("the clicks spent", s.get(code).Spent, int64(1))
	}
}
