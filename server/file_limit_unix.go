//go:build unix

package server

import (
	"math"
	"syscall"
)

// openFileLimit returns how many files the process may have open. Go has raised
// the soft limit as far as it can by now.
func openFileLimit() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}
