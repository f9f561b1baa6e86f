package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"shorten/internal/api"
	"shorten/internal/check"
	"shorten/store"
)

func (a *app) checkCommand() *cobra.Command {
	var request api.CheckRequest
	cmd := &cobra.Command{
		Use:   "check [QUERY]",
		Short: "Find the links whose destinations are gone or have moved",
		Long: `Request the destinations of all links, or of those that a search finds, and list
the ones that are not ok. It exits with 1 if any is failing or dead. Links with a
password or a click limit are never requested.`,
		Example: `  shorten check
  shorten check --tag print
  shorten check --only failing
  shorten check --follow-moves --dry-run`,
		Annotations: map[string]string{setsDestinations: "yes"},
	}
	flags := cmd.Flags()
	flags.StringSliceVar((*[]string)(&request.Tags), "tag", nil, "only links with this `tag`")
	flags.StringVar(&request.Check, "only", "", "only links whose last result was this `state`, such as failing or unchecked")
	fetchAllowFlag(flags, &request.FetchAllow)
	followMoves := flags.Bool("follow-moves", false, "then point the moved links at their new addresses, as one bulk change")
	dryRun := flags.Bool("dry-run", false, "with --follow-moves, show each link before and after, and change none")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case *dryRun && !*followMoves:
			return errors.New("--dry-run needs --follow-moves; a check alone changes no link")
		case flags.Changed("tag") && len(request.Tags) == 0:
			return errors.New("--tag is empty")
		}
		return nil
	}
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		request.Search = strings.Join(args, " ")
		report, err := a.check(ctx, client, request)
		if err != nil {
			return err
		}
		if !*followMoves {
			return cmp.Or(a.printCheck(report), checkStatus(report))
		}
		a.note("%s", report.Summary())
		if report.NetworkDown {
			return check.ErrNetworkDown
		}
		moves := api.MovesRequest{CheckFilter: request.CheckFilter, DryRun: *dryRun}
		return cmp.Or(a.runBulk(ctx, client, api.Request{Method: http.MethodPost, Path: "/checks/moves", Body: moves}), checkStatus(report))
	})
	return cmd
}

// check runs a check, and returns its last report.
func (a *app) check(ctx context.Context, client *api.Client, body api.CheckRequest) (api.CheckReport, error) {
	a.progress.set("Checking")
	request := api.Request{Method: http.MethodPost, Path: "/checks", Body: body}
	return followReports(ctx, client, request, func(report *api.CheckReport) (bool, error) {
		if report.Problem != nil {
			return true, report.Problem
		}
		if report.Checked > 0 {
			a.progress.set("%s", report.Summary())
		}
		return report.Done, nil
	}, func() string { return "run it again to check the rest; the results so far are kept" })
}

func (a *app) printCheck(report api.CheckReport) error {
	if a.json {
		return printJSON(a.stdout, report)
	}
	defer a.note("%s", report.Summary())
	if len(report.Links) == 0 {
		return nil
	}
	rows := table{{"LINK", "CHECK", "STATUS", "URL", "DETAIL"}}
	for _, l := range report.Links {
		status := textIf(l.Check.Status != 0, strconv.Itoa(l.Check.Status))
		rows = append(rows, []string{readable(l.ShortURL), string(l.Check.State), status, l.URL, l.Check.Detail()})
	}
	if report.Checked-report.States[store.CheckOK] > len(report.Links) {
		defer a.note("There are more: use `shorten ls --check STATE`.")
	}
	return rows.write(a.stdout, terminalWidth(a.stdout))
}

// checkStatus returns the error that gives the command its exit status.
func checkStatus(report api.CheckReport) error {
	switch {
	case report.NetworkDown:
		return check.ErrNetworkDown
	case report.States[store.CheckFailing]+report.States[store.CheckDead] > 0:
		return store.Refuse(errSomeFailed, "%s", report.Summary())
	}
	return nil
}

// checkFacts returns the rows in which show prints a result.
func checkFacts(c api.Check) (rows table) {
	if c.State == store.CheckUnchecked || c.State == "" {
		return nil
	}
	rows = table{{"check", string(c.State) + textIf(c.Status != 0, fmt.Sprintf(" (%d)", c.Status)) + " at " + localTime(c.CheckedAt)}}
	for _, row := range [][]string{
		{"check_reason", c.Reason}, {"moved_to", c.MovedTo}, {"page_title", c.Title},
		{"failing_since", textIf(!c.FailingSince.IsZero(), localTime(c.FailingSince))},
	} {
		if row[1] != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

func fetchAllowFlag(flags *pflag.FlagSet, allowed *[]netip.Prefix) {
	flags.Var((*addressRanges)(allowed), "fetch-allow", "let checks reach the private addresses in this `range`, such as 10.0.0.0/8")
}

// addressRanges is a flag that may be repeated, or list its values with commas.
type addressRanges []netip.Prefix

func (r *addressRanges) Type() string { return "ranges" }

func (r *addressRanges) String() string { return textIf(len(*r) > 0, fmt.Sprint(*r)) }

func (r *addressRanges) Set(text string) error {
	ranges, err := check.ParseRanges(strings.Split(text, ","))
	*r = append(*r, ranges...)
	return err
}
