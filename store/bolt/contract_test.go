package bolt_test

import (
	"flag"
	"log/slog"
	"path/filepath"
	"testing"

	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/storetest"
)

var takeovers = flag.Uint64("takeovers", 20, "how many random stories the test of takeovers plays")

func TestFileKeepsTheContract(t *testing.T) { storetest.Run(t, fileHarness) }

func TestNoOwnerTakesOverAnAddress(t *testing.T) {
	seed, _ := bolt.SeedAndEffort()
	for story := range *takeovers {
		storetest.RunTakeoverProperty(t, fileHarness, seed+1+story)
	}
	t.Logf("%d stories", *takeovers)
}

func fileHarness(t *testing.T, codes store.Codes) func() store.Engine {
	path := filepath.Join(t.TempDir(), "shorten.db")
	if err := bolt.Create(path, codes); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, err := bolt.VerifyFile(path); err != nil {
			t.Error(err)
		}
	})
	return func() store.Engine {
		f, err := bolt.Open(path, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
}
