package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"shorten/store/bolt"
	"shorten/store/postgres"
)

// readFile calls read if the data is a file that no server holds, and reports whether it
// is. It is for commands that must not migrate the file, as withClient would.
// It tries again while another command holds the file.
func (a *app) readFile(ctx context.Context, read func() error) (isUnserved bool, err error) {
	if a.server != "" || postgres.IsAddress(a.db) {
		return false, nil
	}
	// A server is asked even if its file has vanished, since only it can tell.
	if _, err := os.Stat(a.db); err != nil {
		return false, nil
	}
	for deadline := time.Now().Add(lockTimeout); !a.serverRuns(ctx); {
		err := read()
		if !errors.Is(err, bolt.ErrLocked) || ctx.Err() != nil || time.Now().After(deadline) {
			return true, err
		}
	}
	return false, nil
}
