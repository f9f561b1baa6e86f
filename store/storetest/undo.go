package storetest

import (
	"shorten/store"
)

func testUndoPastLostCodes(s *site) {
	l := s.add(store.Link{URL: page, Code: "first"})
	s.edit(l.ID, func(l *store.Link) { l.URL += "edited" })
	s.edit(l.ID, func(l *store.Link) { l.Rename("second") })
	s.edit(l.ID, func(l *store.Link) { l.Aliases = append(l.Aliases, "free") })
	s.edit(l.ID, func(l *store.Link) { l.Aliases = nil })
	heir := s.add(store.Link{URL: page, Code: "first"})
	type result struct {
		URL         string
		Codes, Lost []string
	}
	for _, want := range []result{
		{page + "edited", []string{"second", "free"}, []string{"first"}},
		{page + "edited", []string{"second"}, []string{"first"}},
		{page + "edited", []string{"second"}, []string{"first"}},
		{page, []string{"second"}, nil},
	} {
		planned, err := s.store.NextUndo(s.Context(), admin(), new(s.get("second")))
		s.ok(err)
		undone, err := s.store.Undo(s.Context(), admin(), new(s.get("second")))
		s.ok(err)
		for _, got := range []store.Undone{planned, undone} {
			s.equal("an undo", result{got.URL, got.Codes(), got.LostCodes}, want)
		}
	}
	_, err := s.undo("second")
	s.fails("undoing the creation", err, store.ErrConflict)
	s.equal("the lost code", s.visit("first").ID, heir.ID)
}

func testRenameTagOfDeleted(s *site) {
	l := s.add(store.Link{URL: page, Code: "docs", Tags: []string{"old", "kept"}})
	s.edit(l.ID, func(l *store.Link) { l.Title = "edited" })
	s.remove(l.ID)
	s.bulk(admin(), func(l *store.Link) { l.Tags[0] = "new" }, "docs")
	for _, title := range []string{"edited", ""} {
		undone := s.must(s.undo("docs"))
		s.equal("after an undo", []any{undone.Deleted, undone.Title, undone.Tags}, []any{false, title, []string{"new", "kept"}})
	}
}

func testVersions(s *site) {
	l := s.add(store.Link{URL: page, Code: "docs", Options: store.Options{MaxClicks: 5}})
	s.ok(s.store.Spend(s.Context(), l.ID))
	s.equal("the version after a click", new(s.get("docs")).Version(), l.Version())
	wins := together(8, func(i int) bool {
		_, err := s.store.Edit(s.Context(), admin(), l.ID, func(l *store.Link) error {
			l.Title = string(rune('a' + i))
			return nil
		}, l.Version())
		return err == nil
	})
	s.equal("edits of one version", wins, map[bool]int{true: 1, false: 7})
	edited := s.get("docs")
	_, err := s.store.Delete(s.Context(), admin(), l.ID, l.Version())
	s.fails("a stale delete", err, store.ErrStale)
	_, err = s.store.Purge(s.Context(), admin(), l.ID, l.Version())
	s.fails("a stale purge", err, store.ErrStale)
	_, err = s.store.Undo(s.Context(), admin(), &l, l.Version())
	s.fails("a stale undo", err, store.ErrStale)
	s.equal("the link after those", s.get("docs"), edited)
}
