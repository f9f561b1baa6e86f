package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"shorten/internal/api"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Import links from another shortener or a spreadsheet; - reads standard input",
		Long: `Import another shortener's export, a spreadsheet or a list of URLs. The format
is recognised from the content. Running it again adds nothing twice. A bad row is
reported, and the others are imported. The report also names what was not kept.

Nothing is overwritten without --update. With it, a link whose code is in the
file gets the fields that the file has, and keeps the others.`,
		Example:     "  shorten import bitly.csv --dry-run\n  shorten import links.csv --update\n  shorten import sheet.csv --column 'Goes to=url' --date-order dmy",
		Annotations: map[string]string{mayCreateData: "yes", setsDestinations: "yes"},
	}
	flags := cmd.Flags()
	flags.BoolVar(&a.dryRun, "dry-run", false, "only report what would happen")
	update := flags.Bool("update", false, "change the links whose codes exist, as one bulk change")
	columns := flags.StringArray("column", nil, "say which field a column holds, as `Header=field`, if its header is not recognised")
	dateOrder := flags.String("date-order", "", "the `order` of dates such as 03/04/2027: dmy or mdy")
	encoding := flags.String("encoding", "", "the `encoding` of a file that is not Unicode, such as windows-1252")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if slices.Equal(args, []string{"-"}) {
			return nil
		}
		return takesFile(cmd, args)
	}
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		request := api.Request{Method: http.MethodPost, Path: "/import", Query: url.Values{
			"dry_run": {strconv.FormatBool(a.dryRun)}, "column": *columns, "date_order": {*dateOrder}, "encoding": {*encoding},
		}}
		if *update { // An older server does not know the parameter.
			request.Query.Set("update", "true")
		}
		body := a.stdin
		if args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
				request.Size = info.Size()
			}
			body = file
		}
		request.Body = a.progress.metered(body, request.Size, "Reading the file", "Checking the file")
		report, err := a.followImport(ctx, client, request)
		if problem, ok := errors.AsType[*api.Problem](err); ok {
			problem.Detail = problem.Reword(problem.Detail, asFlag)
		}
		if err != nil {
			return err
		}
		return a.finishImport(report)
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

// followImport prints the problems and warnings of an import as they arrive. It returns
// the last report, with the first thousand of each.
func (a *app) followImport(ctx context.Context, client *api.Client, request api.Request) (api.ImportReport, error) {
	problems, warnings, links := []api.RowProblem{}, []api.RowProblem{}, []api.BulkLink{}
	id := ""
	return followReports(ctx, client, request, func(report *api.ImportReport) (bool, error) {
		id = report.ID
		a.progress.set("Importing: %s", some(report.Rows(), "row"))
		problems = a.noteRows(problems, report.Problems, "")
		warnings = a.noteRows(warnings, report.Warnings, "warning: ")
		err := a.printStep(&api.BulkReport{DryRun: report.DryRun, Links: report.Links})
		links = api.AppendSome(links, report.Links)
		report.Problems, report.Warnings, report.Links = problems, warnings, links
		return report.Done, err
	}, func() string { return adviseRerun(id) })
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
	return a.finishReports(report, ending{
		summary: summary, bulkID: report.ID, undo: "the updates", failed: report.Failed,
		stopped: textIf(report.Error != "", "the rest of the file was not imported: "+report.Error),
	})
}
