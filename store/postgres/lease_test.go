//go:build unix

package postgres

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"shorten/internal/testbed"
	"shorten/internal/worker"
	"shorten/store/postgres/pgtest"
)

func testJobLeases(t *testing.T, server *pgtest.Server) {
	address, ctx := server.Database(t), t.Context()
	nodes := []*Engine{serve(t, address).engine, serve(t, address).engine}
	take := func(node int, name string) bool {
		taken, err := nodes[node].TakeLease(ctx, name, time.Hour)
		if err != nil {
			t.Error(err)
		}
		return taken
	}
	var won [2]bool
	together(2, func(i int) { won[i] = take(i, "raced") })
	equal(t, "one node wins a race", won[0] != won[1], true)

	equal(t, "take, renew, compete, and take another", []bool{take(0, "a"), take(0, "a"), take(1, "a"), take(1, "b")}, []bool{true, true, false, true})
	ok(t, nodes[1].ReleaseLease(ctx, "a"))
	equal(t, "after a release by a node that does not hold it", take(1, "a"), false)
	ok(t, nodes[0].ReleaseLease(ctx, "a"))
	equal(t, "after its holder's release", take(1, "a"), true)
	ok(t, pgtest.Exec(address, `UPDATE job_leases SET expires = now()`))
	equal(t, "after its term", []bool{take(0, "a"), take(1, "a")}, []bool{true, false})
	ok(t, pgtest.Exec(address, `UPDATE job_leases SET expires = now() + interval '1 year'`))
	equal(t, "after the clock was set back", take(1, "a"), true)
}

func testOneNodeJob(t *testing.T, server *pgtest.Server) {
	for name, fate := range map[string]fate{"cut": cut, "hang": hang, "deaf": deaf} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := server.Database(t)
			p := newProxy(t, server.Host, address)
			var runsOn atomic.Int32 // the number of a node, or 0
			start := func(number int32, address string) *worker.Worker {
				w := worker.New(worker.Options{Log: quiet(), Leases: serve(t, address).Leases(), LeaseTerm: 5 * time.Second})
				w.Start(t.Context(), worker.Job{Name: "test", OneNode: true, AtStart: true, Run: func(ctx context.Context) error {
					if other := runsOn.Swap(number); other != 0 {
						t.Errorf("the job starts on node %d while it runs on node %d", number, other)
					}
					<-ctx.Done()
					runsOn.Store(0)
					return nil
				}})
				t.Cleanup(w.Stop)
				return w
			}
			start(1, p.address)
			testbed.Eventually(t, "the job starts", func() bool { return runsOn.Load() == 1 })
			second := start(2, address)
			p.set(fate)
			testbed.Eventually(t, "the job leaves the node that is cut off", func() bool { return runsOn.Load() == 2 })
			p.set(pass)
			second.Stop()
			testbed.Eventually(t, "the job returns", func() bool { return runsOn.Load() == 1 })
		})
	}
}

func testCompactionOutlivesItsServer(t *testing.T, server *pgtest.Server) {
	address, program := server.Database(t), testbed.Build(t)
	first := program.Serve(t, address)
	conn, err := pgx.Connect(t.Context(), address)
	ok(t, err)
	defer hangUp(conn)
	holder := func() (node string) {
		const sql = `SELECT coalesce(max(node), '') FROM job_leases WHERE name = 'compact clicks'`
		ok(t, conn.QueryRow(t.Context(), sql).Scan(&node))
		return node
	}
	testbed.Eventually(t, "the first server takes the lease", func() bool { return holder() != "" })
	killed := holder()
	second := program.Serve(t, address)
	first.Kill()
	testbed.Eventually(t, "the second server takes over", func() bool { return holder() != killed })
	second.Stop()
	equal(t, "the holder after a clean stop", holder(), "")
}
