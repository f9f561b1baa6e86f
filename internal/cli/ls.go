package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/store"
)

func (a *app) lsCommand() *cobra.Command {
	var q api.LinkQuery
	var all bool
	cmd := &cobra.Command{
		Use:   "ls [QUERY]",
		Short: "List links, or search their codes, URLs, titles and tags",
		Example: `  shorten ls annual report
  shorten ls sho.rt/manual
  shorten ls --tag work --sort clicks
  shorten ls --state deleted
  shorten ls --check dead`,
		Annotations: map[string]string{feedsCommands: "yes"},
		RunE: a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
			q.Search = strings.Join(args, " ")
			if all {
				return a.listAll(ctx, client, q)
			}
			return a.listPage(ctx, client, q)
		}),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&q.Tags, "tag", nil, "only links with this `tag`")
	flags.StringVar(&q.State, "state", "", "only this `state`: active, scheduled, expired, used_up, deleted, or all")
	flags.StringVar(&q.Check, "check", "", "only this `result` of a check: unchecked, ok, moved, failing, dead or unknown")
	flags.StringVar(&q.Owner, "owner", "", "only the links of this `owner`: a user, admins, or key:NAME")
	flags.StringVar(&q.Sort, "sort", "newest", "the `order`: newest, oldest, created, clicks, code, title or url; -clicks reverses")
	flags.IntVar(&q.Limit, "limit", api.DefaultLimit, "the `number` of links on a page")
	flags.StringVar(&q.Cursor, "cursor", "", "go on from this `cursor`, the next of an earlier --json page")
	flags.BoolVar(&all, "all", false, "print every page")
	return cmd
}

func (a *app) listPage(ctx context.Context, client *api.Client, q api.LinkQuery) error {
	var page api.LinkPage
	if err := client.Do(ctx, api.Request{Method: http.MethodGet, Path: "/links", Query: q.Values()}, &page); err != nil {
		return err
	}
	err := a.printLinks(q, page, true, true)
	if err == nil && page.Next != "" {
		a.note("There are more: use --all, --limit or a search.")
	}
	return err
}

func (a *app) listAll(ctx context.Context, client *api.Client, q api.LinkQuery) error {
	q.Limit = api.MaxLimit
	first, listed := true, int64(0)
	a.progress.set("Listing")
	for page, err := range client.AllPages(ctx, q) {
		if err == nil {
			err = a.printLinks(q, page, first, page.Next == "")
		} else if !first {
			err = fmt.Errorf("the list breaks off after %s: %w", some(listed, "link"), err)
		}
		if err != nil {
			return err
		}
		first = false
		listed += int64(len(page.Links))
		a.progress.set("Listed %s", some(listed, "link"))
	}
	return nil
}

func (a *app) printLinks(q api.LinkQuery, page api.LinkPage, first, last bool) error {
	switch {
	case a.json:
		return printJSON(a.stdout, page)
	case len(page.Links) > 0 || !first:
		return linkTable(page.Links, first, last).write(a.stdout, terminalWidth(a.stdout))
	case q.Search == "" && len(q.Tags) == 0 && q.State == "" && q.Owner == "" && q.Check == "":
		a.note("There are no links. Make one with `shorten add URL`.")
	default:
		a.note("No link matches.")
	}
	return nil
}

// linkTable returns one page of links as a table, with a heading on the first page. It
// names links by their short URLs, since two domains may share a code. If this is the only
// page, it leaves out the empty columns.
func linkTable(links []api.Link, first, last bool) table {
	rows := make(table, len(links)+1)
	for _, column := range []struct {
		name string
		cell func(api.Link) string
	}{
		{"LINK", func(l api.Link) string { return readable(l.ShortURL) }},
		{"CLICKS", func(l api.Link) string { return strconv.FormatInt(l.Clicks, 10) }},
		{"CREATED", func(l api.Link) string { return l.CreatedAt.Local().Format("2006-01-02") }},
		{"STATE", func(l api.Link) string { return textIf(l.State != store.Active, string(l.State)) }},
		{"CHECK", func(l api.Link) string { return textIf(l.Check.State != store.CheckUnchecked, string(l.Check.State)) }},
		{"OWNER", func(l api.Link) string { return l.Owner }},
		{"URL", func(l api.Link) string { return l.URL }},
		{"TITLE", api.Link.ShownTitle},
		{"TAGS", func(l api.Link) string { return strings.Join(l.Tags, ", ") }},
	} {
		if first && last && !slices.ContainsFunc(links, func(l api.Link) bool { return column.cell(l) != "" }) {
			continue
		}
		rows[0] = append(rows[0], column.name)
		for i, l := range links {
			rows[i+1] = append(rows[i+1], column.cell(l))
		}
	}
	if !first {
		return rows[1:]
	}
	return rows
}

// readable returns a short URL with its percent-escapes decoded.
func readable(shortURL string) string {
	decoded, _ := url.PathUnescape(shortURL) // A slug holds nothing that must stay escaped.
	return cmp.Or(decoded, shortURL)
}
