package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"shorten/internal/api"
)

func (a *app) shareCommand() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:     "share CODE",
		Short:   "Print a secret address that shows one link's clicks",
		Example: "  shorten share docs\n  shorten share docs --revoke",
		Args:    takes(1, 1),
	}
	ref := domainFlag(cmd)
	cmd.Flags().BoolVar(&revoke, "revoke", false, "make that address stop working, for good")
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		if revoke {
			return client.Do(ctx, ref(args[0]).On(http.MethodDelete, "/share"), nil)
		}
		var share api.Share
		if err := client.Do(ctx, ref(args[0]).On(http.MethodPost, "/share"), &share); err != nil {
			return err
		}
		return a.result(share, share.URL)
	})
	return cmd
}
