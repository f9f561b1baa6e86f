package storetest

import (
	"fmt"
	"slices"

	"shorten/store"
)

func testAliases(s *site) {
	l := s.add(store.Link{URL: page})
	s.equal("before the rename", []uint64{s.visit("1").ID, s.visit("docs").ID}, []uint64{l.ID, 0})
	s.edit(l.ID, func(l *store.Link) { l.Rename("docs") })
	s.edit(l.ID, func(l *store.Link) { l.Rename("manual") })
	for _, code := range []string{"1", "docs", "manual"} {
		s.equal("the codes under "+code, new(s.visit(code)).Codes(), []string{"manual", "1", "docs"})
	}
	s.edit(l.ID, func(l *store.Link) { l.Aliases = nil })
	s.equal("dropped aliases", []uint64{s.visit("1").ID, s.visit("docs").ID}, []uint64{0, 0})

	other := s.add(store.Link{URL: page, Code: "docs"})
	s.equal("the new holder", s.visit("docs").ID, other.ID)
	s.equal("undoing back to a taken alias", new(s.must(s.undo("manual"))).Codes(), []string{"manual", "1"})
	s.equal("the holder after that", s.visit("docs").ID, other.ID)
	_, err := s.tryEdit(other.ID, func(l *store.Link) { l.Title, l.Aliases = "lost", []string{"free", "manual"} })
	s.fails("a taken alias", err, store.ErrConflict)
	s.equal("the link after a refused edit", s.get("docs"), other)
	s.equal("its free alias", s.visit("free").ID, uint64(0))

	ids := []uint64{l.ID, other.ID}
	wins := together(2, func(i int) bool {
		_, err := s.tryEdit(ids[i], func(l *store.Link) { l.Rename("contested") })
		return err == nil
	})
	s.equal("renames to one slug", wins, map[bool]int{true: 1, false: 1})
}

func testReclaim(s *site) {
	old := s.add(store.Link{URL: page + "old", Code: "docs"})
	wanted := store.Link{URL: page + "new", Code: "docs"}
	_, outcome := s.try(admin(), wanted, true)
	s.fails("a live slug", outcome.Err, store.ErrConflict)
	s.remove(old.ID)
	s.equal("the deleted link", s.visit("docs").Deleted, true)
	_, outcome = s.try(admin(), wanted, false)
	s.fails("a deleted slug, not on purpose", outcome.Err, store.ErrConflict)
	_, outcome = s.try(creator(1), wanted, true)
	s.fails("another owner's deleted slug", outcome.Err, store.ErrConflict)

	heir, outcome := s.try(admin(), wanted, true)
	s.equal("reclaiming", outcome, store.Outcome{Created: true})
	s.equal("the destination", s.visit("docs").URL, wanted.URL)
	revived := s.must(s.undo("1"))
	s.equal("the old link", []any{revived.Codes(), revived.URL, revived.Deleted}, []any{[]string{"1"}, old.URL, false})

	s.remove(heir.ID)
	s.edit(old.ID, func(l *store.Link) { l.Rename("docs") })
	s.equal("the slug, reclaimed by an edit", s.visit("docs").ID, old.ID)
	s.remove(old.ID)
	_, outcome = s.try(admin(), store.Link{URL: page, Code: "1"}, true)
	s.fails("a deleted link's generated code", outcome.Err, store.ErrConflict)
}

func testDeleteAndUndo(s *site) {
	l := s.add(store.Link{URL: page})
	for _, url := range []string{page + "a", page + "b", page + "b"} {
		s.edit(l.ID, func(l *store.Link) { l.URL = url })
		s.equal("the next visit", s.visit("1").URL, url)
	}
	s.remove(l.ID)
	s.equal("deleted", s.visit("1").Deleted, true)
	_, err := s.tryEdit(l.ID, func(l *store.Link) { l.Title = "x" })
	s.fails("editing a deleted link", err, store.ErrConflict)
	for _, url := range []string{page + "b", page + "a", page} {
		s.must(s.undo("1"))
		s.equal("after an undo", []any{s.visit("1").URL, s.visit("1").Deleted}, []any{url, false})
	}
	_, err = s.undo("1")
	s.fails("undoing the creation", err, store.ErrConflict)

	history := s.history("1")
	s.equal("history", actions(history), []store.Action{"undo", "undo", "undo", "delete", "edit", "edit", "create"})
	s.equal("the first edit", []string{history[5].By, history[5].Before.URL, history[5].After.URL}, []string{store.LocalName, page, page + "a"})
	s.equal("the creation", *history[6].After, l)

	together(20, func(i int) error {
		_, err := s.tryEdit(l.ID, func(l *store.Link) { l.Tags = append(l.Tags, fmt.Sprint(i)) })
		return err
	})
	s.equal("tags added at once", len(s.get("1").Tags), 20)
	s.equal("the newest change", s.history("1")[0].After.Tags, s.get("1").Tags)
}

func testPurge(s *site) {
	l, other := s.add(store.Link{URL: page + "secret", Title: "secret", Code: "docs"}), s.add(store.Link{URL: page})
	s.edit(l.ID, func(l *store.Link) { l.URL += "2" })
	s.edit(other.ID, func(l *store.Link) { l.Title = "kept" })
	s.visit("docs")
	s.must(s.store.Purge(s.Context(), admin(), l.ID))
	purged := s.visit("docs")
	s.equal("the purged link", []any{purged.URL, purged.Title, purged.Deleted}, []any{"", "", true})
	for _, c := range s.history("docs") {
		s.equal("what is left of "+string(c.Action), []any{c.Before == nil, c.After.URL}, []any{true, ""})
	}
	s.equal("the audit list", actions(s.audit(10)), []store.Action{"purge", "edit", "create", "create"})
	s.equal("a search", s.walk(store.Query{Search: "secret", State: store.AnyState, Sort: store.Newest, Limit: 5}), []store.Link{})
	_, err := s.undo("docs")
	s.fails("undoing a purge", err, store.ErrConflict)
}

func (s *site) audit(limit int) (all []store.Change) {
	for mark := new(store.AuditMark); mark != nil; {
		changes, next, err := s.store.Audit(s.Context(), *mark, limit)
		s.ok(err)
		all, mark = append(all, changes...), next
	}
	return all
}

func testAudit(s *site) {
	var want []string
	for i := range 7 {
		l := s.add(store.Link{URL: page})
		want = append(want, fmt.Sprint("create ", l.ID))
		if i%2 == 0 {
			s.remove(l.ID)
			want = append(want, fmt.Sprint("delete ", l.ID))
		}
		if i%3 == 0 {
			s.addKey(fmt.Sprint("key", i), store.RoleRead)
			want = append(want, "add_key 0")
		}
	}
	slices.Reverse(want)
	for _, limit := range []int{1, 3, len(want), 100} {
		var got []string
		for _, c := range s.audit(limit) {
			got = append(got, fmt.Sprint(c.Action, " ", c.Link))
		}
		s.equal(fmt.Sprint("pages of ", limit), got, want)
	}
}

func testSpend(s *site) {
	l := s.add(store.Link{URL: page, Options: store.Options{MaxClicks: 25}})
	s.visit("1")
	got := together(64, func(int) string { return fmt.Sprint(s.store.Spend(s.Context(), l.ID)) })
	s.equal("clicks spent", got, map[string]int{"<nil>": 25, store.ErrGone.Error(): 39})
	s.equal("the state", new(s.visit("1")).State(inHours(0)), store.UsedUp)
	s.equal("the history", actions(s.history("1")), []store.Action{store.ActionCreate})
}

func testForgivingLookUp(s *site) {
	for _, slug := range []string{"docs", "Ab", "ab", "Xy", "Read", "READ", "café", "v1.", "gh/me", "❤️"} {
		s.add(store.Link{URL: page, Code: slug})
	}
	s.equal("a generated code", s.add(store.Link{URL: page}).Code, "b")
	s.add(store.Link{URL: page, Code: "gh", Options: store.Options{ForwardPath: true}})
	for path, want := range map[string]string{
		"docs/": "docs", "docs.": "docs", "docs).": "docs", "DOCS": "docs", "Docs!": "docs", "docs/more": "",
		"Ab": "Ab", "ab": "ab", "AB": "", "xy": "", "read": "", "READ": "READ", "B": "", "b,": "b",
		"cafe\u0301": "café", "CAFÉ": "café", "v1.": "v1.", "❤": "❤️", "gh/me": "gh/me", "gh/you/repo": "gh",
	} {
		s.equal(path, s.visit(path).Code, want)
	}
	s.add(store.Link{URL: page, Code: "gh/you/repo"})
	s.equal("a new link below a forwarding one", s.visit("gh/you/repo").Code, "gh/you/repo")

	s.add(store.Link{URL: page, Code: "elsewhere", Domain: 1})
	s.equal("a slug of another domain", s.visit("Elsewhere").Code, "")

	for _, domain := range []store.DomainID{0, 1} {
		want := s.add(store.Link{URL: page, Code: "both", Domain: domain})
		got, _, err := s.store.Resolve(s.Context(), []store.DomainID{1, 0}, "both")
		s.ok(err)
		s.equal("the first domain to know a code", got.ID, want.ID)
	}
}
