package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/store"
)

func (a *app) keyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "key",
		Short:   "Make, list and revoke API keys",
		Example: "  shorten key add laptop --role admin",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.keyAddCommand(), &cobra.Command{
		Use:     "ls",
		Short:   "List the keys, and when each was last used",
		Example: "  shorten key ls",
		Args:    takes(0, 0),
		RunE:    a.withClient(a.listKeys),
	}, &cobra.Command{
		Use:     "rm NAME",
		Short:   "Revoke a key at once; its links stay",
		Example: "  shorten key rm laptop",
		Args:    takes(1, 1),
		RunE: a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
			return client.Do(ctx, api.Request{Method: http.MethodDelete, Path: "/keys/" + api.Segment(args[0])}, nil)
		}),
	})
	return cmd
}

func (a *app) keyAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:         "add NAME",
		Short:       "Make a key, and print it for the only time",
		Example:     "  shorten key add phone\n  shorten key add dashboard --role read\n  shorten key add wordpress --yourls",
		Args:        takes(1, 1),
		Annotations: map[string]string{mayCreateData: "yes"},
	}
	role := cmd.Flags().String("role", string(store.RoleCreate), "the `role`: admin, read, or create, which sees only its own links")
	yourls := cmd.Flags().Bool("yourls", false, "for an app that sends YOURLS's timed signatures; the data then holds the key itself")
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		var key api.Key
		request := api.Request{Method: http.MethodPost, Path: "/keys", Body: api.NewKey{Name: args[0], Role: store.Role(*role), YOURLS: *yourls}}
		if err := client.Do(ctx, request, &key); err != nil {
			return err
		}
		return a.result(key, key.Secret)
	})
	return cmd
}

func (a *app) listKeys(ctx context.Context, client *api.Client, _ []string) error {
	var list api.KeyList
	if err := client.Do(ctx, api.Request{Method: http.MethodGet, Path: "/keys"}, &list); err != nil {
		return err
	}
	if a.json {
		return printJSON(a.stdout, list)
	}
	if len(list.Keys) == 0 {
		a.note("There are no keys. Make one with `shorten key add NAME`.")
		return nil
	}
	rows := table{{"NAME", "ROLE", "CREATED", "LAST USED"}}
	for _, key := range list.Keys {
		used := "never"
		if key.LastUsedAt != nil {
			used = localTime(*key.LastUsedAt)
		}
		role := string(key.Role)
		if key.YOURLS {
			role += " (yourls)"
		}
		rows = append(rows, []string{key.Name, role, localTime(key.CreatedAt), used})
	}
	return rows.write(a.stdout, terminalWidth(a.stdout))
}
