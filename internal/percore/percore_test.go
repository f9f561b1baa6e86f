package percore

import (
	"runtime"
	"sync"
	"testing"
	"weak"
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

func TestASetDoesNotOutliveItsUse(t *testing.T) {
	set := new(Set[int])
	*set.Local() = 1
	remains := weak.Make(set)
	runtime.GC()
	if remains.Value() != nil {
		t.Error("a Set that nobody uses has survived a collection")
	}
}
