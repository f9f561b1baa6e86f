package bolt

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"
	"time"

	"shorten/store"
)

var (
	effort = flag.Int("effort", 1, "how many times longer the kill and damage tests run")
	seed   = flag.Uint64("seed", 1, "the seed of the kill and damage tests")
)

const (
	victimVariable = "SHORTEN_TEST_VICTIM"
	clickedLinks   = 2 * compactStepRows
)

func TestMain(m *testing.M) {
	if path := os.Getenv(victimVariable); path != "" {
		workUntilKilled(path)
	}
	os.Exit(m.Run())
}

// workUntilKilled clicks every link once a round, and says so before it compacts.
func workUntilKilled(path string) {
	ctx, s := context.Background(), must(open(path))
	for {
		batch := &store.ClickBatch{Kinds: []store.ClickKind{{Quarter: store.QuarterOf(time.Now())}}, Rows: []store.ClickRow{{Link: store.AllLinks, N: clickedLinks}}}
		for id := range uint64(clickedLinks) {
			batch.Rows = append(batch.Rows, store.ClickRow{Link: id + 1, N: 1})
		}
		must(0, s.file.AddClicks(ctx, batch))
		fmt.Println(s.add(2*countLinks(s), 200)[1].Code)
		must(0, s.file.Compact(ctx))
		must(0, s.file.storeIndex(ctx))
	}
}

func countLinks(s *site) int {
	links, _, err := s.file.Count(context.Background())
	return must(links, err)
}

func TestKillDuringUpkeepLosesAndDoublesNothing(t *testing.T) {
	ctx, path, random := t.Context(), newFile(t.TempDir()), rand.New(rand.NewPCG(*seed, 2))
	s := must(open(path))
	s.add(0, clickedLinks)
	must(0, s.Close())
	var rounds int64
	interrupted := 0
	for range 10 * *effort {
		victim := exec.Command(os.Args[0])
		victim.Env, victim.Stderr = append(os.Environ(), victimVariable+"="+path), os.Stderr
		lines := bufio.NewScanner(must(victim.StdoutPipe()))
		must(0, victim.Start())
		var answered []string
		for lines.Scan() {
			if answered = append(answered, lines.Text()); len(answered) == 1 {
				time.AfterFunc(time.Duration(random.Int64N(int64(40*time.Millisecond))), func() { _ = victim.Process.Kill() })
			}
		}
		_ = victim.Wait()
		must(VerifyFile(path))

		s := must(open(path))
		must(0, s.file.read(func(v *view) error { interrupted += int(min(meta(v.tx, metaCompactThrough), 1)); return nil }))
		for _, slug := range answered {
			must(s.Get(ctx, []store.DomainID{0}, slug))
		}
		// The last round may have been stored, and not answered.
		stored := must(s.file.Total(ctx, 1)).People
		if unanswered := stored - rounds - int64(len(answered)); len(answered) == 0 || unanswered != 0 && unanswered != 1 {
			t.Fatalf("%d rounds, then %d answered, and now %d", rounds, len(answered), stored)
		}
		rounds = stored
		period := store.Period{From: time.Now().Add(-24 * time.Hour), To: time.Now(), Zone: time.UTC}
		equal(t, rounds*clickedLinks, must(s.Stats(ctx, store.AllLinks, period)).Clicks)
		for id := uint64(1); id <= clickedLinks; id += 397 {
			equal(t, []int64{rounds, rounds}, []int64{must(s.file.Total(ctx, id)).People, must(s.Stats(ctx, id, period)).Clicks})
		}
		must(0, s.Close())
	}
	t.Logf("%d kills, of which %d fell within a compaction", 10**effort, interrupted)
}
