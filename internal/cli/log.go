package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"shorten/internal/api"
)

func (a *app) logCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:         "log",
		Short:       "Show who changed what, newest first",
		Example:     "  shorten log --limit 10\n  shorten log --bulk 4f0c9a1be273 --all",
		Args:        takes(0, 0),
		Annotations: map[string]string{feedsCommands: "yes"},
	}
	flags := cmd.Flags()
	bulk := flags.String("bulk", "", "show the links of the bulk change with this `id`")
	limit := flags.Int("limit", api.DefaultLimit, "the `number` of entries on a page")
	cursor := flags.String("cursor", "", "start at this `cursor`, which is the field next of an earlier --json page")
	all := flags.Bool("all", false, "print every page")
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, _ []string) error {
		path, printPage := "/audit", a.printAuditPage
		if flags.Changed("bulk") {
			path, printPage = "/bulk/"+api.Segment(cmp.Or(*bulk, "-")), a.printBulkPage
		}
		if *all {
			*limit = api.MaxLimit
		}
		for pages := 1; ; pages++ {
			query := url.Values{"limit": {strconv.Itoa(*limit)}, "cursor": {*cursor}}
			next, err := printPage(ctx, client, api.Request{Method: http.MethodGet, Path: path, Query: query})
			if err != nil || next == "" {
				return err
			}
			if !*all {
				a.note("There are more: use --all or --limit.")
				return nil
			}
			*cursor = next
			a.progress.set("Listing: page %d", pages+1)
		}
	})
	return cmd
}

func (a *app) printAuditPage(ctx context.Context, client *api.Client, request api.Request) (next string, err error) {
	var page api.ChangePage
	if err := client.Do(ctx, request, &page); err != nil {
		return "", err
	}
	if a.json {
		return page.Next, printJSON(a.stdout, page)
	}
	if len(page.Changes) == 0 {
		a.note("Nothing has been changed yet.")
	}
	var rows table
	for _, c := range page.Changes {
		subject, details := cmp.Or(readable(c.ShortURL), c.Key), []string{}
		for _, d := range c.Fields {
			if d.Field != "slug" || d.From != "" { // The subject names a new link's code already.
				details = append(details, strings.ReplaceAll(d.String(), "\n", "; "))
			}
		}
		if c.Bulk != nil {
			subject, details = c.Bulk.ID, []string{describeBulk(c.Bulk)}
			if example := c.Bulk.Example; example != nil {
				for _, d := range example.Fields {
					details = append(details, "such as /"+example.Code+", "+strings.ReplaceAll(d.String(), "\n", "; "))
				}
			}
		}
		row := []string{localTime(c.At), c.By, string(c.Action), subject}
		if len(details) == 0 {
			rows = append(rows, row)
		}
		for _, detail := range details {
			rows, row = append(rows, append(row, detail)), make([]string, len(row))
		}
	}
	return page.Next, rows.write(a.stdout, 0)
}

func (a *app) printBulkPage(ctx context.Context, client *api.Client, request api.Request) (next string, err error) {
	var page api.BulkPage
	if err := client.Do(ctx, request, &page); err != nil {
		return "", err
	}
	if a.json {
		return page.Next, printJSON(a.stdout, page)
	}
	if request.Query.Get("cursor") == "" {
		a.note("%s by %s: %s", localTime(page.At), page.By, describeBulk(&page.BulkSummary))
	}
	return page.Next, printBulkLinks(a.stdout, page.Links)
}

func describeBulk(b *api.BulkSummary) string {
	return fmt.Sprint(b.Kind, textIf(b.Undoes != "", " of "+b.Undoes), ", ", some(b.Changed, "link"), textIf(!b.Done, ", not finished"))
}
