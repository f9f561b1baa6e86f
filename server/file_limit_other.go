//go:build !unix

package server

import "math"

// openFileLimit stands for no limit, since Windows sets none on sockets.
func openFileLimit() int { return math.MaxInt32 }
