package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// paceCollector keeps the garbage between two collections at about the same size,
// whatever the server holds. Left alone, the collector would run many times a
// second on a tiny heap, and double a large one.
func paceCollector() (stop func()) {
	const smallestHeap = 36 << 20
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	// The ballast is never touched and so takes no memory, but the collector counts it.
	ballast := make([]byte, smallestHeap-min(memory.HeapAlloc, smallestHeap))
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	return func() { runtime.KeepAlive(ballast) }
}
