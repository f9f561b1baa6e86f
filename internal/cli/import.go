package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"shorten/internal/api"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Bring in another shortener's export; - reads standard input",
		Long: `Bring in another shortener's export, a spreadsheet or a list of URLs. The format
is recognised from the content. Running it again adds nothing twice. A bad row is
reported, and the rest go in. The report also names what was not kept.

Nothing is overwritten without --update. With it, a link whose code is in the
file gets the fields that the file has, and keeps the others.`,
		Example:     "  shorten import bitly.csv --dry-run\n  shorten import links.csv --update\n  shorten import sheet.csv --column 'Goes to=url' --date-order dmy",
		Annotations: map[string]string{mayCreateData: "yes", setsDestinations: "yes"},
	}
	flags := cmd.Flags()
	dryRun := flags.Bool("dry-run", false, "only report what would happen")
	update := flags.Bool("update", false, "change the links whose codes exist, as one bulk change")
	columns := flags.StringArray("column", nil, "map a header that is not recognised, as `Header=field`")
	dateOrder := flags.String("date-order", "", "the `order` of dates such as 03/04/2027: dmy or mdy")
	encoding := flags.String("encoding", "", "the `encoding` of a file that is not Unicode, such as windows-1252")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if err := takes(1, 1)(cmd, args); err != nil || args[0] == "-" {
			return err
		}
		if info, err := os.Stat(args[0]); err != nil || info.IsDir() {
			return fmt.Errorf("there is no file %s", args[0])
		}
		return nil
	}
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		request := api.Request{Method: http.MethodPost, Path: "/import", Body: a.stdin, Accept: api.ImportStream, Query: url.Values{
			"dry_run": {strconv.FormatBool(*dryRun)}, "column": *columns, "date_order": {*dateOrder}, "encoding": {*encoding},
		}}
		if *update { // An older server does not know the parameter.
			request.Query.Set("update", "true")
		}
		if args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
				request.Size = info.Size()
			}
			request.Body = file
		}
		reports, err := client.Open(ctx, request)
		if problem, ok := errors.AsType[*api.Problem](err); ok {
			problem.Detail = problem.Reword(problem.Detail, asFlag)
		}
		if err != nil {
			return adviseRerun(err)
		}
		defer reports.Close()
		return a.followImport(reports)
	})
	return cmd
}

// asFlag words an option of the import as this command takes it.
func asFlag(option, value string) string {
	if strings.Contains(value, "=") {
		value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	return "use --" + strings.ReplaceAll(option, "_", "-") + " " + value
}

// followImport prints the reports of an import as they arrive, until the last.
func (a *app) followImport(reports io.Reader) error {
	problems, warnings := []api.RowProblem{}, []api.RowProblem{}
	links := []api.BulkLink{}
	shown := time.Now()
	decoder := json.NewDecoder(reports)
	for {
		var report api.ImportReport
		if err := decoder.Decode(&report); err != nil {
			return fmt.Errorf("the import was interrupted; run it again to finish it (%w)", err)
		}
		problems = a.noteRows(problems, report.Problems, "")
		warnings = a.noteRows(warnings, report.Warnings, "warning: ")
		links = api.AppendSome(links, report.Links)
		if err := a.printStep(&api.BulkReport{DryRun: report.DryRun, Links: report.Links}); err != nil {
			return err
		}
		if report.Done {
			report.Problems, report.Warnings, report.Links = problems, warnings, links
			return a.finishImport(report)
		}
		if time.Since(shown) >= progressEvery {
			shown = time.Now()
			a.note("%d rows so far", report.Rows())
		}
	}
}

// noteRows prints every one of rows, and adds the first thousand to kept.
func (a *app) noteRows(kept, rows []api.RowProblem, label string) []api.RowProblem {
	for _, p := range rows {
		a.note("line %d: %s%s%s", p.Line, textIf(p.Code != "", p.Code+": "), label, p.Reword(p.Reason, asFlag))
	}
	return api.AppendSome(kept, rows)
}

func (a *app) finishImport(report api.ImportReport) error {
	var unused []string
	for _, column := range report.Unused {
		unused = append(unused, fmt.Sprintf("%q (%s)", column.Name, some(column.Rows, "value")))
	}
	if len(unused) > 0 {
		a.note("not used: %s", strings.Join(unused, ", "))
	}
	would := textIf(report.DryRun, "would be ")
	source := report.Format + textIf(report.Program != "", " from "+report.Program)
	updated := textIf(report.Updated > 0, fmt.Sprintf(", %d %supdated", report.Updated, would))
	summary := fmt.Sprintf("%s: %d %sadded%s, %d there already, %d failed", source, report.Created, would, updated, report.Unchanged, report.Failed)
	if report.Warned > 0 {
		summary += ", " + some(report.Warned, "warning")
	}
	err := a.result(report, summary)
	if report.ID != "" && !a.json {
		a.note("To take the updates back: shorten undo --bulk %s", report.ID)
	}
	switch {
	case report.Error != "":
		return errors.New("the rest of the file was not imported: " + report.Error)
	case report.Failed > 0:
		return errReported
	}
	return err
}
