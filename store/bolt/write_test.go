package bolt

import (
	"sync"
	"sync/atomic"
	"testing"
)

// A commit that expects many writes must still take place when fewer come.
func TestNoWriteWaitsForCallersWhoHaveLeft(t *testing.T) {
	s := must(open(newFile(t.TempDir())))
	defer s.Close()
	var done atomic.Int64
	total := 0
	for _, callers := range []int{100, 1, 60, 3, 100, 0, 15, 16, 1} {
		var running sync.WaitGroup
		for range callers {
			running.Go(func() {
				if s.file.write(func(*txn) error { return nil }) == nil {
					done.Add(1)
				}
			})
		}
		running.Wait()
		total += callers
	}
	equal(t, int64(total), done.Load())
}
