package store

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
)

// DiskError wraps an error that means a full disk in ErrFull, and returns any other
// unchanged. It compares text, because bbolt does not always wrap the system's error.
func DiskError(err error) error {
	const windowsDiskFull = syscall.Errno(112)
	full := []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}
	if runtime.GOOS == "windows" {
		full = []syscall.Errno{windowsDiskFull}
	}
	for _, errno := range full {
		if err != nil && strings.Contains(err.Error(), errno.Error()) {
			return fmt.Errorf("%w (%w)", ErrFull, errno)
		}
	}
	return err
}
