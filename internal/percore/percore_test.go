package percore

import (
	"runtime"
	"sync"
	"testing"
)

func TestACounterLosesNothingWhenCoresChangeTheirValues(t *testing.T) {
	const adders, rounds = 4, 2 * copies
	var counter Counter
	for round := range uint64(rounds) {
		var running sync.WaitGroup
		for range adders {
			running.Go(func() { counter.Add(3) })
		}
		running.Wait()
		if got, want := counter.Load(), (round+1)*adders*3; got != want {
			t.Fatalf("the count is %d, not %d", got, want)
		}
		// Two collections empty a Pool.
		runtime.GC()
		runtime.GC()
	}
}
