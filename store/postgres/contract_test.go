//go:build unix

package postgres

import (
	"testing"

	"shorten/store"
	"shorten/store/postgres/pgtest"
	"shorten/store/storetest"
)

// TestDatabase holds the tests that can share a server.
func TestDatabase(t *testing.T) {
	server := pgtest.New(t, "max_connections=400")
	for name, test := range map[string]func(*testing.T, *pgtest.Server){
		"Contract": testContract, "StartTogether": testStartTogether, "NewerSchema": testNewerSchema, "Leases": testLeases,
		"Exact": testExact, "Spreading": testSpreading, "OutOfOrder": testOutOfOrder, "ReusedTransactions": testReusedTransactions,
		"Warming": testWarming, "Ranking": testRanking, "Compaction": testCompaction, "Outages": testOutages, "LostAnswer": testLostAnswer,
		"FullDisk": testFullDisk, "Damage": testDamage, "Restore": testRestore, "RestoreRefusals": testRestoreRefusals, "Passwords": testPasswords,
		"RestoredDump": testRestoredDump, "PhysicalCopy": testPhysicalCopy, "Publication": testPublication, "ReclaimedSlug": testReclaimedSlug,
		"Schema1": testSchema1, "WarmingLargeLinks": testWarmingLargeLinks, "JobLeases": testJobLeases, "OneNodeJob": testOneNodeJob,
		"CompactionOutlivesItsServer": testCompactionOutlivesItsServer, "FloodAsksNothing": testFloodAsksNothing,
		"NewCodesInAFlood": testNewCodesInAFlood, "OutageInAFlood": testOutageInAFlood, "Plans": testPlans,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, server)
		})
	}
}

func testContract(t *testing.T, server *pgtest.Server) {
	storetest.Run(t, func(t *testing.T, codes store.Codes) func() store.Engine {
		address := server.Database(t)
		return func() store.Engine {
			e, err := Open(t.Context(), address, Options{Codes: codes, Serve: true})
			ok(t, err)
			return e
		}
	})
}
