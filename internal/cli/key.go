package cli

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/store"
)

func (a *app) keyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "key",
		Short:   "Make, list, rotate and revoke API keys",
		Example: "  shorten key add laptop --role admin",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	user := cmd.PersistentFlags().String("user", "", "the `user` whose key it is")
	request := func(method, path string) api.Request {
		if *user == "" {
			return api.Request{Method: method, Path: path}
		}
		return api.Request{Method: method, Path: path, Query: url.Values{"user": {*user}}}
	}
	cmd.AddCommand(a.keyAddCommand(user), &cobra.Command{
		Use:     "ls",
		Short:   "List the keys, and when each was last used",
		Example: "  shorten key ls",
		Args:    takes(0, 0),
		RunE: a.withClient(func(ctx context.Context, client *api.Client, _ []string) error {
			return a.listKeys(ctx, client, request(http.MethodGet, "/keys"))
		}),
	}, &cobra.Command{
		Use:     "rotate NAME",
		Short:   "Replace a key's secret, and print it once; the key keeps its links",
		Example: "  shorten key rotate phone",
		Args:    takes(1, 1),
		RunE: a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
			return a.printSecret(ctx, client, request(http.MethodPost, "/keys/"+api.Segment(args[0])+"/rotate"))
		}),
	}, &cobra.Command{
		Use:     "rm NAME",
		Short:   "Revoke a key at once; its links stay",
		Example: "  shorten key rm laptop",
		Args:    takes(1, 1),
		RunE: a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
			return client.Do(ctx, request(http.MethodDelete, "/keys/"+api.Segment(args[0])), nil)
		}),
	})
	return cmd
}

func (a *app) keyAddCommand(user *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:         "add NAME",
		Short:       "Make a key, and print it once",
		Long:        "Make a key, and print it. It is never shown again.\n\n" + rolesHelp,
		Example:     "  shorten key add phone\n  shorten key add laptop --user ana\n  shorten key add dashboard --role read\n  shorten key add wordpress --yourls",
		Args:        takes(1, 1),
		Annotations: map[string]string{mayCreateData: "yes"},
	}
	role := cmd.Flags().String("role", "", "the key's `role` (default: create, or with --user that user's role)")
	yourls := cmd.Flags().Bool("yourls", false, "for an app that sends YOURLS's timed signatures; the key is then stored as it is, not as a hash")
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		key := api.NewKey{Name: args[0], User: *user, Role: store.Role(*role), YOURLS: *yourls}
		return a.printSecret(ctx, client, api.Request{Method: http.MethodPost, Path: "/keys", Body: key})
	})
	return cmd
}

// printSecret sends a request whose answer is a key with its secret.
func (a *app) printSecret(ctx context.Context, client *api.Client, request api.Request) error {
	var key api.Key
	if err := client.Do(ctx, request, &key); err != nil {
		return err
	}
	return a.result(key, key.Secret)
}

func (a *app) listKeys(ctx context.Context, client *api.Client, request api.Request) error {
	var list api.KeyList
	if err := client.Do(ctx, request, &list); err != nil {
		return err
	}
	if a.json {
		return printJSON(a.stdout, list)
	}
	if len(list.Keys) == 0 {
		a.note("There are no keys. Make one with `shorten key add NAME`.")
		return nil
	}
	rows := table{{"NAME", "ROLE", "CREATED", "LAST USED", "USER"}}
	for _, key := range list.Keys {
		used := "never"
		if key.LastUsedAt != nil {
			used = localTime(*key.LastUsedAt)
		}
		role := string(key.Role)
		if key.YOURLS {
			role += " (yourls)"
		}
		rows = append(rows, []string{key.Name, role, localTime(key.CreatedAt), used, key.User})
	}
	if !slices.ContainsFunc(list.Keys, func(key api.Key) bool { return key.User != "" }) {
		for i, row := range rows {
			rows[i] = row[:len(row)-1]
		}
	}
	return rows.write(a.stdout, terminalWidth(a.stdout))
}
