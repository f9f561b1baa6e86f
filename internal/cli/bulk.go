package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"shorten/internal/api"
)

// bulkRequest returns the call that makes a bulk change.
func bulkRequest(change api.BulkRequest) api.Request {
	return api.Request{Method: http.MethodPost, Path: "/bulk", Body: change}
}

// runBulk sends a request that answers with the reports of a bulk change, and prints them.
func (a *app) runBulk(ctx context.Context, client *api.Client, request api.Request) error {
	report, err := a.followBulk(ctx, client, request)
	if err != nil {
		return err
	}
	return a.finishBulk(report)
}

// followBulk prints the failures of a bulk change as they arrive, and the links of a
// dry run. It returns the last report, with the first thousand of each.
func (a *app) followBulk(ctx context.Context, client *api.Client, request api.Request) (api.BulkReport, error) {
	links, problems, skips := []api.BulkLink{}, []api.BulkLink{}, []api.BulkLink{}
	id := ""
	a.progress.set("Looking for the links")
	return followReports(ctx, client, request, func(report *api.BulkReport) (bool, error) {
		id = report.ID
		a.progress.set("Going through the links: %d so far", report.Seen())
		err := a.printStep(report)
		links = api.AppendSome(links, report.Links)
		problems = api.AppendSome(problems, report.Problems)
		skips = api.AppendSome(skips, report.Skips)
		report.Links, report.Problems, report.Skips = links, problems, skips
		return report.Done, err
	}, func() string { return adviseRerun(id) })
}

func (a *app) printStep(report *api.BulkReport) error {
	for _, problem := range report.Problems {
		a.note("%s%s", textIf(problem.ShortURL != "", readable(problem.ShortURL)+": "), problem.Reason)
	}
	for _, skip := range report.Skips {
		a.note("%s: skipped, since %s", readable(skip.ShortURL), skip.Reason)
	}
	if !report.DryRun || a.json {
		return nil
	}
	return printBulkLinks(a.stdout, report.Links)
}

// printBulkLinks prints each link with its fields before and after. Nothing is cut.
func printBulkLinks(w io.Writer, links []api.BulkLink) error {
	out := bufio.NewWriter(w)
	for _, link := range links {
		fmt.Fprintln(out, harmless(readable(link.ShortURL)))
		for _, d := range link.Fields {
			fmt.Fprintln(out, " ", harmless(strings.ReplaceAll(d.String(), "\n", "; ")))
		}
	}
	return out.Flush()
}

// finishBulk prints the summary of a bulk change, and fails if any link did.
func (a *app) finishBulk(report api.BulkReport) error {
	verb := "changed"
	if report.DryRun {
		verb = "would be changed"
	}
	summary := fmt.Sprintf("%s %s, %d unchanged, %d failed", some(report.Changed, "link"), verb, report.Unchanged, report.Failed)
	if report.Skipped > 0 {
		summary += fmt.Sprintf(", %d skipped", report.Skipped)
	}
	if report.Purged > 0 {
		summary += fmt.Sprintf(", %d purged since", report.Purged)
	}
	return a.finishReports(report, ending{
		summary: summary, bulkID: report.ID, undo: "it", failed: report.Failed,
		stopped: textIf(report.Error != "", "the rest was not changed; run it again to finish it: "+report.Error),
	})
}
