package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"time"

	"shorten/internal/api"
)

// progressEvery is how often a long command says how far it is.
const progressEvery = 2 * time.Second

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
	request.Accept = api.ReportStream
	reports, err := client.Open(ctx, request)
	if err != nil {
		return api.BulkReport{}, adviseRerun(err)
	}
	defer reports.Close()
	links, problems, skips := []api.BulkLink{}, []api.BulkLink{}, []api.BulkLink{}
	shown, id := time.Now(), ""
	for decoder := json.NewDecoder(reports); ; {
		var report api.BulkReport
		if err := decoder.Decode(&report); err != nil {
			return report, fmt.Errorf("the change was interrupted (%w); run it again to finish it%s",
				err, textIf(id != "", ", or take it back with `shorten undo --bulk "+id+"`"))
		}
		id = report.ID
		if err := a.printStep(&report); err != nil {
			return report, err
		}
		links, problems = api.AppendSome(links, report.Links), api.AppendSome(problems, report.Problems)
		skips = api.AppendSome(skips, report.Skips)
		if report.Done {
			report.Links, report.Problems, report.Skips = links, problems, skips
			return report, nil
		}
		if time.Since(shown) >= progressEvery {
			shown = time.Now()
			a.note("%d links so far%s", report.Seen(), textIf(id != "", ", in the bulk change "+id))
		}
	}
}

// adviseRerun says what to do if the server went away before its first report.
func adviseRerun(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) {
		return fmt.Errorf("%w; part of the work may be done, so run it again to finish it", err)
	}
	return err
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
	err := a.result(report, summary)
	if report.ID != "" && !a.json {
		a.note("To take it back: shorten undo --bulk %s", report.ID)
	}
	switch {
	case report.Error != "":
		return errors.New("the rest was not changed; run it again to finish it: " + report.Error)
	case report.Failed > 0:
		return errReported
	}
	return err
}
