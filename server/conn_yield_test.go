package server

import (
	"runtime"
	"testing"
	"time"

	"shorten/internal/testbed"
)

func TestRequestsStopYieldingToWorkThatNeverRests(t *testing.T) {
	runtime.GOMAXPROCS(1)
	defer runtime.SetDefaultGOMAXPROCS()
	table := newConnTable(ampleLimits())
	testbed.Eventually(t, "yields are paused", func() bool {
		go func() {
			for start := time.Now(); time.Since(start) < moment; {
			}
		}()
		table.yield()
		return table.yieldsResume.Load() > 0
	})
}
