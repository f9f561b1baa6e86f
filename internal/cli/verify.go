package cli

import (
	"context"
	"net/http"
	"path/filepath"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/store"
	"shorten/store/bolt"
)

func (a *app) verifyCommand() *cobra.Command {
	printReport := func(report store.Report, err error) error {
		if err != nil {
			return err
		}
		return a.result(report, "ok: "+describe(report))
	}
	throughServer := a.withClient(func(ctx context.Context, client *api.Client, _ []string) error {
		a.progress.set("Verifying the data")
		var report store.Report
		err := client.Do(ctx, api.Request{Method: http.MethodPost, Path: "/verify"}, &report)
		return printReport(report, err)
	})
	return &cobra.Command{
		Use:     "verify [FILE]",
		Short:   "Check the data, or a backup, for damage",
		Example: "  shorten verify\n  shorten verify shorten-2027-01-02.db",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				a.db, a.server = args[0], ""
			}
			a.progress.set("Verifying %s", filepath.Base(a.db))
			// A file that no server holds is only read: it may be damaged, or a backup.
			isUnserved, err := a.readFile(cmd.Context(), func() error { return printReport(bolt.VerifyFile(a.db)) })
			if isUnserved {
				return err
			}
			return throughServer(cmd, nil)
		},
	}
}
