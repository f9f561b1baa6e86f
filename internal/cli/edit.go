package cli

import (
	"context"
	"errors"
	"net/http"
	"reflect"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/internal/target"
	"shorten/store"
)

func (a *app) editCommand() *cobra.Command {
	var fields api.Fields
	cmd := &cobra.Command{
		Use:   "edit CODE...",
		Short: "Change a link, or many at once",
		Long: `Change a link. An empty value clears a field. --tag, --rule and --split
replace what the link has. --alias only adds, and --remove-alias takes one away.

To change many links at once, give several codes, or select the links with --where,
--where-tag or --where-owner. That is one bulk change, which undo --bulk takes back.`,
		Example: `  shorten edit docs --url https://example.com/manual/v2
  shorten edit docs --slug manual --expires ''
  shorten edit --where-tag sale --expires 7d --dry-run`,
		Annotations: map[string]string{setsDestinations: "yes"},
	}
	linkFlags(cmd.Flags(), &fields)
	cmd.Flags().Var(fieldFlag{&fields, "remove_aliases", "code"}, "remove-alias", "remove this alias, so that it stops working")
	cmd.Flags().Var(fieldFlag{&fields, "add_tags", "tag"}, "add-tag", "add this tag; the others stay")
	cmd.Flags().Var(fieldFlag{&fields, "remove_tags", "tag"}, "remove-tag", "remove this tag; the others stay")
	ref := domainFlag(cmd)
	bulk := newBulkFlags(cmd, "where-tag")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch {
		case !bulk.filters():
			return takes(1, -1)(cmd, args)
		case len(args) > 0:
			return errors.New("give codes, or select links with the --where flags, but not both")
		}
		return nil
	}
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		if reflect.ValueOf(fields).IsZero() {
			return store.Invalidf("say what to change, such as --url or --title; see `shorten edit --help`")
		}
		if len(args) > 1 {
			// A destination would stand at one end, so a long list of short URLs costs only two requests.
			for _, arg := range []string{args[len(args)-1], args[0]} {
				if err := refuseDestination(ctx, client, ref(arg)); err != nil {
					return err
				}
			}
		}
		if len(args) != 1 || bulk.dryRun {
			request, err := bulk.request(api.BulkRequest{Patch: &fields, Codes: args, Domain: ref("").Domain})
			if err != nil {
				return err
			}
			return a.runBulk(ctx, client, request)
		}
		patch := ref(args[0]).On(http.MethodPatch, "")
		patch.Body = fields
		var link api.Link
		if err := client.Do(ctx, patch, &link); err != nil {
			return err
		}
		tellTimes := a.timeTeller(&fields)
		tellTimes(&link)
		return a.result(link, linkLine(&link))
	})
	return cmd
}

// refuseDestination fails for an argument that looks like a URL and names no link. Only the
// server can tell, since a slug or a short URL may look the same.
func refuseDestination(ctx context.Context, client *api.Client, ref api.Ref) error {
	if !target.IsURL(ref.Code) {
		return nil
	}
	err := client.Do(ctx, ref.On(http.MethodGet, ""), nil)
	if problem, ok := errors.AsType[*api.Problem](err); ok && (problem.Status == http.StatusNotFound || problem.Field == "domain") {
		return store.Invalidf("%.80q names no link, so nothing was changed; to set a link's destination, use --url", ref.Code)
	}
	return err
}

// linkLine describes a link in one line, with its state unless it is active.
func linkLine(link *api.Link) string {
	return link.ShortURL + textIf(link.URL != "", " → "+link.URL) + textIf(link.State != "active", " ("+string(link.State)+")")
}
