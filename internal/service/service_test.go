package service

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/api"
	"shorten/store"
	"shorten/store/bolt"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFloodOfPasswordsIsTurnedAway(t *testing.T) {
	l := newLimits()
	l.hashing <- struct{}{}
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	results := make(chan error, 40)
	for range cap(results) {
		go func() { results <- l.slowly(ctx, func() { t.Error("two hashes run at once") }) }()
	}
	for range cap(results) - 32 {
		if p, ok := errors.AsType[*api.Problem](<-results); !ok || p.Status != http.StatusTooManyRequests {
			t.Errorf("got %v", p)
		}
	}
}

func TestBudgetsStayBounded(t *testing.T) {
	b := newBudget(1, time.Hour)
	for address, n := netip.MustParseAddr("203.0.0.0"), 0; n < 3*maxAccounts; address, n = address.Next(), n+1 {
		b.spend(account{network: address}, time.Now())
	}
	if b.accounts.Len() > maxAccounts {
		t.Errorf("%d accounts", b.accounts.Len())
	}
}

func TestDailyBackupsPruneOnlyTheirOwn(t *testing.T) {
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	start := func() *Service {
		path := filepath.Join(t.TempDir(), "shorten.db")
		st := must(store.New(must(bolt.Open(path, must(log, bolt.Create(path, store.NewCodes(0))))), log))
		t.Cleanup(func() { st.Close() })
		return must(New(st, Config{Log: log, Settings: store.Settings{Domains: store.Domains{{}}}}))
	}
	ours, day := start(), time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	must(0, start().backUpDaily(dir, day))
	must(0, os.WriteFile(filepath.Join(dir, "shorten-2020-01-01.db"), nil, 0o600))
	for halfDays := range 2 * 20 {
		must(0, ours.backUpDaily(dir, day.Add(time.Duration(halfDays)*12*time.Hour)))
	}
	days := map[string]int{}
	for _, entry := range must(os.ReadDir(dir)) {
		if days[entry.Name()[len(entry.Name())-len("2027-01-01.db"):]]++; !strings.Contains(entry.Name(), "2020") {
			must(bolt.VerifyFile(filepath.Join(dir, entry.Name())))
		}
	}
	got := []int{len(days), days["2020-01-01.db"], days["2027-01-01.db"], days["2027-01-07.db"], days["2027-01-08.db"]}
	if diff := cmp.Diff([]int{keptBackups + 2, 1, 1, 0, 1}, got); diff != "" {
		t.Error(diff, days)
	}
}
