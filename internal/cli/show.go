package cli

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"shorten/internal/api"
)

func (a *app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show CODE",
		Short:   "Show a link and its history",
		Example: "  shorten show docs\n  shorten show https://s.example.com/docs",
		Args:    takes(1, 1),
	}
	ref := domainFlag(cmd)
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		var shown struct {
			api.Link
			api.ChangePage
		}
		if err := client.Do(ctx, ref(args[0]).On(http.MethodGet, ""), &shown.Link); err != nil {
			return err
		}
		if err := client.Do(ctx, ref(args[0]).On(http.MethodGet, "/history"), &shown.ChangePage); err != nil {
			return err
		}
		if a.json {
			return printJSON(a.stdout, shown)
		}
		// Nothing is cut here: this is where a whole URL can be read.
		if err := linkFacts(shown.Link).write(a.stdout, 0); err != nil {
			return err
		}
		fmt.Fprintln(a.stdout, "\nHistory")
		return historyTable(shown.Changes).write(a.stdout, 0)
	})
	return cmd
}

func linkFacts(l api.Link) table {
	rows := table{{"short_url", l.ShortURL}}
	for _, setting := range l.Settings() {
		for line := range strings.Lines(textIf(setting.Field != "slug", setting.Text)) {
			rows = append(rows, []string{setting.Field, strings.TrimSuffix(line, "\n")})
		}
	}
	if l.Owner != "" {
		rows = append(rows, []string{"owner", l.Owner})
	}
	return append(append(rows, checkFacts(l.Check)...),
		[]string{"state", string(l.State)},
		[]string{"clicks", fmt.Sprintf("%d, and %d by bots", l.Clicks, l.BotClicks)},
		[]string{"created", localTime(l.CreatedAt) + " by " + l.CreatedBy})
}

func historyTable(changes []api.Change) (rows table) {
	for _, c := range changes {
		row := []string{localTime(c.At), c.By, string(c.Action) + textIf(c.BulkID != "", " in bulk "+c.BulkID)}
		for _, d := range c.Fields {
			rows, row = append(rows, append(row, strings.ReplaceAll(d.String(), "\n", "; "))), make([]string, 3)
		}
		if len(c.Fields) == 0 {
			rows = append(rows, row)
		}
	}
	return rows
}
