package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/store/postgres"
)

func (a *app) loginCommand() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:   "login [NAME]",
		Short: "Print a one-time link that signs a browser in to the web pages",
		Long: "Print a link that signs one browser in. With no name it has your rights, and lasts 15 minutes.\n" +
			"With a user's name it is an invitation for that user, and lasts 3 days.",
		Example: "  shorten login\n  shorten login ana\n  shorten login --revoke",
		Args:    takes(0, 1),
		RunE: a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
			path := "/login"
			if len(args) == 1 {
				path = userPath(args[0]) + path
			}
			if revoke {
				return client.Do(ctx, api.Request{Method: http.MethodDelete, Path: path}, nil)
			}
			var login api.Login
			if err := client.Do(ctx, api.Request{Method: http.MethodPost, Path: path}, &login); err != nil {
				return err
			}
			if a.server == "" && !postgres.IsAddress(a.db) && !a.serverRuns(ctx) {
				a.note("No server is running on %s. Start one with `shorten serve` before you open this link.", a.db)
			}
			return a.result(login, login.URL)
		}),
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "sign out every browser instead, or with a name those of that user")
	return cmd
}
