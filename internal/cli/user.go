package cli

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/store"
)

const rolesHelp = `The roles:
  admin    everything
  edit     sees and changes all links
  member   sees all links, and changes its own
  create   sees and changes its own links
  read     sees all links
  backup   takes backups, and nothing else`

func userPath(name string) string { return "/users/" + api.Segment(name) }

func (a *app) userCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "user",
		Short:   "Add, list, change and remove users",
		Example: "  shorten user add ana --role edit\n  shorten login ana",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.userAddCommand(), a.userEditCommand(), a.userRemoveCommand(), &cobra.Command{
		Use:     "ls",
		Short:   "List the users",
		Example: "  shorten user ls",
		Args:    takes(0, 0),
		RunE:    a.withClient(a.listUsers),
	})
	return cmd
}

// userFlags adds the flags of a user, and returns a function that reads those that were given.
func userFlags(cmd *cobra.Command, defaultRole store.Role) func() api.UserFields {
	cmd.Long = cmd.Short + ".\n\n" + rolesHelp
	cmd.Flags().String("role", string(defaultRole), "the `role`")
	cmd.Flags().String("email", "", "the `address` by which single sign-on knows them")
	given := func(name string) *string {
		if !cmd.Flags().Changed(name) {
			return nil
		}
		return new(cmd.Flag(name).Value.String())
	}
	return func() api.UserFields {
		return api.UserFields{Name: given("name"), Role: (*store.Role)(given("role")), Email: given("email")}
	}
}

func (a *app) userAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:         "add NAME",
		Short:       "Add a user, whom `shorten login NAME` then invites to sign in",
		Example:     "  shorten user add ana\n  shorten user add ben --role edit --email ben@example.com",
		Args:        takes(1, 1),
		Annotations: map[string]string{mayCreateData: "yes"},
	}
	given := userFlags(cmd, store.RoleMember)
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		fields := given()
		fields.Name = &args[0]
		return a.sendUser(ctx, client, api.Request{Method: http.MethodPost, Path: "/users", Body: fields})
	})
	return cmd
}

func (a *app) userEditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "edit NAME",
		Short:   "Change a user's role, email address or name",
		Example: "  shorten user edit ana --role read",
		Args:    takes(1, 1),
	}
	given := userFlags(cmd, "")
	cmd.Flags().String("name", "", "a new `name`")
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		if given() == (api.UserFields{}) {
			return store.Invalidf("say what to change, with --role, --email or --name")
		}
		return a.sendUser(ctx, client, api.Request{Method: http.MethodPatch, Path: userPath(args[0]), Body: given()})
	})
	return cmd
}

func (a *app) sendUser(ctx context.Context, client *api.Client, request api.Request) error {
	var user api.User
	if err := client.Do(ctx, request, &user); err != nil {
		return err
	}
	return a.result(user, user.Name+" has the role "+string(user.Role))
}

func (a *app) userRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rm NAME",
		Short:   "Remove a user with their keys and sessions; their links keep working",
		Example: "  shorten user rm ana --to ben",
		Args:    takes(1, 1),
	}
	to := cmd.Flags().String("to", store.AdminsName, "the `user` who gets their links")
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		var removal api.Removal
		request := api.Request{Method: http.MethodDelete, Path: userPath(args[0]), Query: url.Values{"to": {*to}}}
		if err := client.Do(ctx, request, &removal); err != nil {
			return err
		}
		return a.result(removal, "links passed to "+removal.To+": "+strconv.FormatInt(removal.Links, 10))
	})
	return cmd
}

func (a *app) listUsers(ctx context.Context, client *api.Client, _ []string) error {
	all := api.UserPage{Users: []api.User{}}
	query := url.Values{"limit": {strconv.Itoa(api.MaxLimit)}}
	for more := true; more; {
		var page api.UserPage
		if err := client.Do(ctx, api.Request{Method: http.MethodGet, Path: "/users", Query: query}, &page); err != nil {
			return err
		}
		all.Users = append(all.Users, page.Users...)
		query.Set("cursor", page.Next)
		more = page.Next != ""
	}
	if a.json {
		return printJSON(a.stdout, all)
	}
	if len(all.Users) == 0 {
		a.note("There are no users. Add one with `shorten user add NAME`.")
		return nil
	}
	rows := table{{"NAME", "ROLE", "EMAIL", "CREATED"}}
	for _, user := range all.Users {
		rows = append(rows, []string{user.Name, describeRole(user), user.Email, localTime(user.CreatedAt)})
	}
	return rows.write(a.stdout, terminalWidth(a.stdout))
}

func describeRole(user api.User) string {
	if user.RoleUntil == nil {
		return string(user.Role)
	}
	return string(user.Role) + " (from a group" + textIf(user.Lapsed, ", lapsed") + ")"
}
