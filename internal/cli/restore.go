package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"shorten/store/bolt"
	"shorten/store/postgres"
)

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup in place of the data, or carry it into PostgreSQL",
		Long: `Verify a backup and put it in place of the data file, which is kept under another
name. Stop the server first. A PostgreSQL database must be empty.`,
		Example: "  shorten restore shorten-2027-01-02.db\n  shorten restore shorten-2027-01-02.db --db postgres://shorten@db/shorten",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var done bolt.Restoration
			switch {
			case a.server != "":
				return errors.New("restore works on --db, on the server's own machine, and not through --server")
			case postgres.IsAddress(a.db):
				done.Report, err = postgres.Restore(cmd.Context(), args[0], a.db, slog.New(slog.NewTextHandler(a.stderr, nil)))
			case a.serverRuns(cmd.Context()):
				// The server is asked, because its lock cannot be seen if its file has been removed.
				return fmt.Errorf("a server is using %s; stop the server first", a.db)
			default:
				done, err = bolt.Restore(args[0], a.db)
			}
			if done.Kept != "" {
				a.note("The old data file is kept as %s.", done.Kept)
			}
			if err != nil {
				return err
			}
			if !done.KnowsRevocations {
				a.note("There was no readable file of the same data to compare with, so keys revoked since the backup work again. Check `shorten key ls`.")
			} else if len(done.Revoked) > 0 {
				a.note("These keys stay revoked: %s.", strings.Join(done.Revoked, ", "))
			}
			return a.result(done.Report, "restored "+describe(done.Report))
		},
	}
}
