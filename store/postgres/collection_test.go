//go:build unix

package postgres

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/jackc/pgx/v5"

	"shorten/internal/testbed"
	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/postgres/pgtest"
	"shorten/store/storetest"
)

func TestRecords(t *testing.T) {
	server := pgtest.New(t, "max_connections=200")
	for name, test := range map[string]func(*testing.T, *pgtest.Server){
		"FirstRelease": testFirstRelease, "FirstReleaseBackup": testFirstReleaseBackup, "Sessions": testSessionsOnTwoNodes,
		"Counter": testCounterOnTwoNodes, "MissedWrites": testMissedWrites, "Restore": testRestoredCollections,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, server)
		})
	}
}

func testFirstRelease(t *testing.T, server *pgtest.Server) {
	address, ctx := server.Database(t), t.Context()
	dump, err := os.ReadFile(storetest.FirstReleaseDir + "postgres.sql")
	ok(t, err)
	psqlCommands := regexp.MustCompile(`(?m)^\\.*$`)
	ok(t, pgtest.Exec(address, psqlCommands.ReplaceAllString(string(dump), "")))

	// The migration fails at its last step, and must leave schema 1 whole for the next try.
	ok(t, pgtest.Exec(address, `CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
		CREATE TRIGGER no_room BEFORE UPDATE ON documents EXECUTE FUNCTION no_room()`))
	_, err = Open(ctx, address, Options{})
	equal(t, "a migration with no room fails", err != nil, true)
	ok(t, pgtest.Exec(address, `DROP TRIGGER no_room ON documents`))

	release, n := storetest.ReadFirstRelease(t, "postgres.json"), serve(t, address)
	release.CheckReads(t, n.Store)
	release.CheckClicks(t, n.Store, n.engine)
	release.CheckWrites(t, n.Store)

	// A node of schema 1 that still runs must find no key, and be unable to add one.
	conn, err := pgx.Connect(ctx, address)
	ok(t, err)
	defer hangUp(conn)
	var left int
	ok(t, conn.QueryRow(ctx, `SELECT count(record) FROM documents`).Scan(&left))
	_, err = conn.Exec(ctx, `UPDATE documents SET version = version + 1, record = 'x' WHERE name = 'keys'`)
	equal(t, "what an old node finds, and whether its write fails", []any{left, err != nil}, []any{0, true})
}

func testFirstReleaseBackup(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	_, err := Restore(t.Context(), storetest.FirstReleaseDir+"backup.db", address, quiet())
	ok(t, err)
	release, n := storetest.ReadFirstRelease(t, "file.json"), serve(t, address)
	release.CheckReads(t, n.Store)
	release.CheckClicks(t, n.Store, n.engine)
	release.CheckWrites(t, n.Store)
}

func testSessionsOnTwoNodes(t *testing.T, server *pgtest.Server) {
	address, ctx := server.Database(t), t.Context()
	p := newProxy(t, server.Host, address)
	a, b := serve(t, address), serve(t, p.address)
	signIn := func() string {
		ticket, err := a.IssueTicket(ctx, admin())
		ok(t, err)
		session, err := a.RedeemTicket(ctx, ticket)
		ok(t, err)
		_, err = b.Session(ctx, session)
		ok(t, err)
		return session
	}
	ended := signIn()
	ok(t, a.EndSession(ctx, ended))
	_, err := a.Session(ctx, ended)
	fails(t, "on the node that ended it", err, store.ErrNotFound)
	testbed.Eventually(t, "the session ends on the other node", func() bool {
		_, err := b.Session(ctx, ended)
		return errors.Is(err, store.ErrNotFound)
	})
	known := signIn()
	p.set(cut)
	_, err = b.Session(ctx, known)
	ok(t, err)
}

func testCounterOnTwoNodes(t *testing.T, server *pgtest.Server) {
	address, ctx := server.Database(t), t.Context()
	nodes, numbers := []*node{serve(t, address), serve(t, address)}, store.Collection[int]{Name: "numbers", Cached: true}
	const count = 40
	together(count, func(i int) {
		err := nodes[i%2].Update(ctx, func(tx *store.Tx) error {
			n, err := tx.Next(ctx, "shared")
			numbers.Put(tx, store.NumberKey(n), i)
			return err
		})
		if err != nil {
			t.Error(err)
		}
	})
	for _, n := range nodes {
		all, err := numbers.List(ctx, n.Records(), "")
		ok(t, err)
		equal(t, "distinct numbers", len(all), count)
	}
}

func (n *node) putMany(c store.Collection[int], count int) {
	ok(n.t, n.Update(n.t.Context(), func(tx *store.Tx) error {
		for i := range count {
			c.Put(tx, store.NumberKey(uint64(i)), i)
		}
		return nil
	}))
}

// A node is cut off while a record is deleted, and then more is written than the log keeps.
func testMissedWrites(t *testing.T, server *pgtest.Server) {
	address, ctx := server.Database(t), t.Context()
	p := newProxy(t, server.Host, address)
	a, b := serve(t, address), serve(t, p.address)
	_, secret, err := b.AddKey(ctx, admin(), "laptop", store.RoleRead)
	ok(t, err)
	p.set(cut)
	ok(t, a.RevokeKey(ctx, admin(), "laptop"))
	numbers := store.Collection[int]{Name: "numbers", Cached: true}
	a.putMany(numbers, recordLogLength+1)
	p.set(pass)
	testbed.Eventually(t, "the node has caught up", func() bool {
		all, err := numbers.List(ctx, b.CachedRecords(), "")
		return err == nil && len(all) == recordLogLength+1 && !b.engine.down()
	})
	_, err = b.Authenticate(ctx, secret)
	fails(t, "the revoked key", err, store.ErrNotFound)
}

func testRestoredCollections(t *testing.T, server *pgtest.Server) {
	address, ctx, path := server.Database(t), t.Context(), filepath.Join(t.TempDir(), "shorten.db")
	ok(t, bolt.Create(path, store.NewCodes(6)))
	file, err := bolt.Open(path, quiet())
	ok(t, err)
	source, collections := newNode(t, file), []store.Collection[int]{{Name: "large"}, {Name: "small", Cached: true}}
	for _, c := range collections {
		source.putMany(c, restoreStep+1)
	}
	_, err = file.SaveBackup(path + ".backup")
	ok(t, err)
	_, err = Restore(ctx, path+".backup", address, quiet())
	ok(t, err)
	n := serve(t, address)
	for _, c := range collections {
		want, err1 := c.List(ctx, source.Records(), "")
		got, err2 := c.List(ctx, n.Records(), "")
		ok(t, errors.Join(err1, err2))
		equal(t, c.Name, []any{got, len(got)}, []any{want, restoreStep + 1})
	}
}
