package cli

import (
	"context"
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/store"
)

func (a *app) tagCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "tag",
		Short:   "List, rename and remove tags",
		Example: "  shorten tag rename blog articles",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:         "ls",
		Short:       "List the tags, with their links and clicks",
		Example:     "  shorten tag ls",
		Args:        takes(0, 0),
		Annotations: map[string]string{feedsCommands: "yes"},
		RunE:        a.withClient(a.listTags),
	}, a.changingTag(&cobra.Command{
		Use:     "rename OLD NEW",
		Short:   "Rename a tag on every link, or merge it into another",
		Example: "  shorten tag rename blog articles",
		Args:    takes(2, 2),
	}), a.changingTag(&cobra.Command{
		Use:     "rm TAG",
		Short:   "Remove a tag from every link; the links stay",
		Example: "  shorten tag rm draft --dry-run",
		Args:    takes(1, 1),
	}))
	return cmd
}

// changingTag makes a command rename the tag in its first argument to its second,
// or remove the tag if there is no second.
func (a *app) changingTag(cmd *cobra.Command) *cobra.Command {
	dryRun := cmd.Flags().Bool("dry-run", false, "show each link before and after, and change nothing")
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		tag := api.FromTo{From: args[0]}
		if len(args) > 1 {
			tag.To = args[1]
			if tag.To == "" {
				return store.Invalidf("the new name is empty; to remove a tag, use `shorten tag rm`")
			}
		}
		report, err := a.followBulk(ctx, client, bulkRequest(api.BulkRequest{RenameTag: &tag, DryRun: *dryRun}))
		if err != nil {
			return err
		}
		if report.Seen() == 0 && report.ID == "" {
			return store.Refuse(store.ErrNotFound, "none of your links has the tag %q", tag.From)
		}
		return a.finishBulk(report)
	})
	return cmd
}

func (a *app) listTags(ctx context.Context, client *api.Client, _ []string) error {
	var list api.TagList
	if err := client.Do(ctx, api.Request{Method: http.MethodGet, Path: "/tags"}, &list); err != nil {
		return err
	}
	if a.json {
		return printJSON(a.stdout, list)
	}
	if len(list.Tags) == 0 {
		a.note("There are no tags. Give a link one with `shorten edit CODE --add-tag TAG`.")
		return nil
	}
	rows := table{{"TAG", "LINKS", "CLICKS"}}
	for _, tag := range list.Tags {
		rows = append(rows, []string{tag.Name, strconv.FormatInt(tag.Links, 10), strconv.FormatInt(tag.Clicks, 10)})
	}
	return rows.write(a.stdout, terminalWidth(a.stdout))
}
