//go:build unix

package cli

import (
	"io"

	"golang.org/x/sys/unix"
)

// inForeground is false for a job that the shell runs in the background, whose progress
// would be drawn over what its user types.
func inForeground(terminal io.Writer) bool {
	file, ok := fileOf(terminal)
	if !ok {
		return true
	}
	foreground, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err != nil || foreground == own
}
