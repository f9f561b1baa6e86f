package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/postgres"
)

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup in place of the data, or load it into PostgreSQL",
		Long: `Verify a backup and put it in place of the data file, which is kept under another
name. Stop the server first. A PostgreSQL database must be empty.`,
		Example: "  shorten restore shorten-2027-01-02.db\n  shorten restore shorten-2027-01-02.db --db postgres://shorten@db/shorten",
		Args:    takesFile,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			a.progress.set("Verifying and restoring %s", args[0])
			var done bolt.Restoration
			switch {
			case a.server != "":
				return store.Invalidf("restore works on --db, on the server's own machine, and not through --server")
			case postgres.IsAddress(a.db):
				done.Report, err = postgres.Restore(cmd.Context(), args[0], a.db, a.logger())
			case a.serverRuns(cmd.Context()):
				// The server is asked, because its lock cannot be seen if its file has been removed.
				return store.Refuse(bolt.ErrLocked, "a server is using %s; stop the server first", a.db)
			default:
				done, err = bolt.Restore(args[0], a.db)
			}
			if done.Kept != "" {
				a.note("The old data file is kept as %s.", done.Kept)
			}
			if err != nil {
				return err
			}
			a.noteCarried(done)
			if len(done.Removed) > 0 {
				if err := a.finishHandovers(cmd.Context()); err != nil {
					return fmt.Errorf("the backup is restored, but the links of removed users pass on only once the server runs: %w", err)
				}
			}
			return a.result(done.Report, "restored "+describe(done.Report))
		},
	}
}

// noteCarried says where access differs from what the backup holds.
func (a *app) noteCarried(done bolt.Restoration) {
	if !done.KnowsRevocations {
		a.note("There was no readable file of the same data to compare with, so keys revoked since the backup work again, " +
			"and users are back with the roles that they had. Check `shorten key ls` and `shorten user ls`.")
	}
	list := func(text string, names []string) {
		if len(names) > 0 {
			a.note("%s: %s.", text, strings.Join(names, ", "))
		}
	}
	list("These keys stay revoked", done.Revoked)
	list("These keys were rotated since the backup, and have no working secret until you run `shorten key rotate`", done.Rotated)
	list("These users keep their present role, since the backup's allows more", done.Demoted)
	list("These users stay removed, and their links pass to the same user as before, or else to admins", done.Removed)
}

// finishHandovers passes on the links of removed users now, since a server may never run.
func (a *app) finishHandovers(ctx context.Context) error {
	st, err := a.openStore(ctx, opening{log: a.logger()})
	if err != nil {
		return err
	}
	return errors.Join(st.FinishHandovers(ctx, time.Now()), st.Close())
}
