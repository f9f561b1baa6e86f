//go:build !unix

package cli

import "io"

func inForeground(io.Writer) bool { return true }
