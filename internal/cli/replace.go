package cli

import (
	"context"

	"github.com/spf13/cobra"

	"shorten/internal/api"
)

func (a *app) replaceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replace FROM TO",
		Short: "Replace the start of many destinations, as after a site has moved",
		Long: `Replace the start of every destination that begins with FROM, in rules, splits and
fallbacks too. FROM matches whole parts of a URL, and the rest of each URL stays
as it is. undo --bulk takes the whole change back.`,
		Example: `  shorten replace https://old.example.com https://example.com/blog --dry-run
  shorten replace http:// https:// --tag work`,
		Args:        takes(2, 2),
		Annotations: map[string]string{setsDestinations: "yes", feedsCommands: "yes"},
	}
	flags := newBulkFlags(cmd, "tag")
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		request, err := flags.request(api.BulkRequest{Replace: &api.FromTo{From: args[0], To: args[1]}})
		if err != nil {
			return err
		}
		return a.runBulk(ctx, client, request)
	})
	return cmd
}
