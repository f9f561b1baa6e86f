package cli

import (
	"os"
	"runtime"
)

// allowTwoThreads lets Go run two threads on a machine with one core, as it does in a
// container with one. A single thread keeps all visitors waiting during a sync, a read
// from the disk or any long work, whereas the system shares a core promptly between two.
func allowTwoThreads() {
	if runtime.GOMAXPROCS(0) == 1 && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(2)
	}
}
