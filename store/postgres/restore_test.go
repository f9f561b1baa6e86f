//go:build unix

package postgres

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/postgres/pgtest"
)

// backUp makes a file with some of everything, and returns it open, with a backup and a key.
func backUp(t *testing.T, links int) (file *node, backup, secret string) {
	path, ctx := filepath.Join(t.TempDir(), "shorten.db"), t.Context()
	ok(t, bolt.Create(path, store.NewCodes(7)))
	f, err := bolt.Open(path, quiet())
	ok(t, err)
	file = newNode(t, f)
	docs := file.add(store.Link{URL: page, Code: "docs", Aliases: []string{"manual"}, Imported: store.Clicks{People: 9}})
	for _, url := range []string{"a", "b"} {
		file.point(docs.ID, page+url)
	}
	docs.URL = page + "b"
	_, err = file.Undo(ctx, admin(), &docs)
	ok(t, err)
	for _, expiry := range []time.Duration{-time.Hour, time.Hour} {
		file.add(store.Link{URL: page, Reusable: true, Renews: true, Options: store.Options{ExpiresAt: time.Now().Add(expiry).Truncate(time.Second)}})
	}
	many := make([]*store.Link, links)
	for i := range many {
		many[i] = &store.Link{URL: fmt.Sprint(page, i), Reusable: true}
	}
	_, err = file.Create(ctx, admin(), many, false)
	ok(t, err)
	for i := range 3 * links {
		file.Click(uint64(1+i*i%links), time.Now().AddDate(0, 0, -i%3), store.Visitor{Bot: i%7 == 1, Country: "DE"})
	}
	_, secret, err = file.AddKey(ctx, admin(), "laptop", store.RoleRead)
	ok(t, err)
	file.all(store.Newest) // It stores the clicks.
	c, err := f.Snapshot()
	ok(t, err)
	backup = filepath.Join(t.TempDir(), "backup.db")
	_, err = bolt.SaveBackup(c, backup)
	ok(t, errors.Join(err, c.Close()))
	return file, backup, secret
}

func testRestore(t *testing.T, server *pgtest.Server) {
	const links = restoreStep + 100
	file, backup, secret := backUp(t, links)
	address, ctx := server.Database(t), t.Context()
	before, err := os.ReadFile(backup)
	ok(t, err)
	report, err := Restore(ctx, backup, address, quiet())
	ok(t, err)
	equal(t, "links reported", report.Links, int64(links+3))
	after, err := os.ReadFile(backup)
	ok(t, err)
	equal(t, "the backup is untouched", bytes.Equal(before, after), true)

	n := serve(t, address)
	period := store.Period{From: time.Now().AddDate(0, 0, -5), To: time.Now().Add(time.Hour), Zone: time.UTC}
	content := func(n *node) []any {
		changes, err1 := n.changes(ctx, 0, 0, 100)
		all, err2 := n.Stats(ctx, store.AllLinks, period)
		docs, err3 := n.Stats(ctx, 1, period)
		total, err4 := n.total(ctx, store.AllLinks)
		keys, err5 := n.Keys(ctx)
		ok(t, errors.Join(err1, err2, err3, err4, err5))
		records := column(n.all(store.Newest), func(l store.Link) string { return fmt.Sprintf("%q %v", l.AppendRecord(nil), l.Total) })
		slices.Sort(records) // The engines may differ in the order of links that arrived within moments.
		return []any{n.Codes(), records, changes, all, docs, total, keys, n.follow("MANUAL")}
	}
	equal(t, "the content", content(n), content(file))
	_, err = n.Authenticate(ctx, secret)
	ok(t, err)
	equal(t, "the reused link", n.add(store.Link{URL: page, Reusable: true}).ID, uint64(3))
	equal(t, "the sequence jumped", n.add(store.Link{URL: page}).ID > 1<<28, true)
	undone, err := n.Undo(ctx, admin(), &store.Link{ID: 1, URL: page})
	ok(t, err)
	equal(t, "the next undo", undone.URL, page)
}

func testRestoreRefusals(t *testing.T, server *pgtest.Server) {
	_, backup, _ := backUp(t, 10)
	ctx, used := t.Context(), server.Database(t)
	serve(t, used).add(store.Link{URL: page})
	_, err := Restore(ctx, backup, used, quiet())
	fails(t, "a database with a link", err, store.ErrConflict)

	address := server.Database(t)
	early := serve(t, address)
	ok(t, pgtest.Exec(address, `ALTER TABLE rollups ADD CONSTRAINT fault CHECK (false)`))
	if _, err = Restore(ctx, backup, address, quiet()); err == nil {
		t.Error("the last step failed unnoticed")
	}
	ok(t, pgtest.Exec(address, `ALTER TABLE rollups DROP CONSTRAINT fault`))
	whole, err := os.ReadFile(backup)
	ok(t, err)
	ok(t, os.WriteFile(backup+".bad", bytes.ReplaceAll(whole, []byte("example"), []byte("exampla")), 0o600))
	_, err = Restore(ctx, backup+".bad", address, quiet())
	fails(t, "a damaged backup", err, store.ErrDamaged)
	equal(t, "links after the failures", len(early.all(store.Newest)), 0)

	_, err = Restore(ctx, backup, address, quiet())
	ok(t, err)
	code, err := early.engine.codec.Code(4)
	ok(t, err)
	equal(t, "a code of the old secret", early.follow(code), notFound)
	_, err = early.try(store.Link{URL: page})
	fails(t, "a create with the old secret", err, errReplaced)
}

func testRestoredDump(t *testing.T, server *pgtest.Server) {
	original, copied := server.Database(t), server.Database(t)
	n := serve(t, original)
	kept := n.add(store.Link{URL: page})
	ok(t, n.close())
	dump, err := server.Command("pg_dump", "--format=custom", original).Output()
	ok(t, err)
	ok(t, pgtest.Exec(original, "VACUUM (FULL, FREEZE)"))
	lost := serve(t, original).add(store.Link{URL: page})
	equal(t, "the next number where nothing was restored", lost.ID, kept.ID+1)

	restore := server.Command("pg_restore", "--dbname", copied)
	restore.Stdin = bytes.NewReader(dump)
	ok(t, restore.Run())
	a, b := serve(t, copied), serve(t, copied)
	first, second := a.add(store.Link{URL: page}), b.add(store.Link{URL: page})
	equal(t, "one jump", []any{first.ID > 1<<28, second.ID - first.ID}, []any{true, uint64(firstLease)})
	equal(t, "visits", []string{a.follow(kept.Code), a.follow(lost.Code)}, []string{page, notFound})
}
