package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/store"
)

func (a *app) statsCommand() *cobra.Command {
	var q api.StatsQuery
	cmd := &cobra.Command{
		Use:   "stats [CODE]",
		Short: "Show the clicks of a link, a tag, a domain or all links",
		Example: "  shorten stats docs --from 7d\n  shorten stats --tag spring --country DE\n" +
			"  shorten stats --from 2027-01-01 --to 2027-03-31 --interval month --format csv",
		Args: takes(0, 1),
	}
	flags := cmd.Flags()
	flags.StringVar(&q.From, "from", "", "the start: a date, a `time` such as 2027-04-03T10:00:00+02:00, or how long ago, such as 7d (default: the beginning)")
	flags.StringVar(&q.To, "to", "", "the end, a `time` written like --from; a date includes its whole day (default: now)")
	flags.StringVar(&q.Zone, "tz", "", "the time `zone` in which days start and end (default: this machine's)")
	flags.StringVar(&q.Interval, "interval", "", "the `length` of time that one bar covers: hour, day or month (default: what suits the period)")
	flags.StringVar(&q.Tag, "tag", "", "only the links with this `tag`")
	filters := map[string]*string{}
	for _, list := range api.FilterLists() {
		filters[list.Parameter] = flags.String(list.Parameter, "", "only the clicks that are listed with this `name` under "+list.Title)
	}
	format := flags.String("format", "", "print the figures in this `format` instead of a chart: csv or json")
	domain := flags.String("domain", "", "the link's `host`, or with no code only the links of this host")
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		q.Zone, q.Filters = cmp.Or(q.Zone, localZone()), map[string]string{}
		for parameter, name := range filters {
			q.Filters[parameter] = *name
		}
		request := statsRequest(q, args, *domain)
		if *format != "" {
			request.Query.Set("format", *format)
			return a.download(ctx, client, request)
		}
		var stats api.Stats
		if err := client.Do(ctx, request, &stats); err != nil {
			return err
		}
		if a.json {
			return printJSON(a.stdout, stats)
		}
		return a.drawStats(&stats, len(args) == 0)
	})
	return cmd
}

// statsRequest asks for the clicks of the link that args name, or else of all links.
func statsRequest(q api.StatsQuery, args []string, domain string) api.Request {
	request := api.Request{Method: http.MethodGet, Path: "/stats", Query: q.Values()}
	if len(args) > 0 {
		request.Path = api.Ref{Code: args[0]}.On(http.MethodGet, "/stats").Path
	}
	if domain != "" {
		request.Query.Set("domain", domain)
	}
	return request
}

// localZone names this machine's time zone, or else gives its present offset.
func localZone() string {
	link, _ := os.Readlink("/etc/localtime")
	name := strings.TrimPrefix(cmp.Or(os.Getenv("TZ"), link), ":")
	if _, below, found := strings.Cut(name, "zoneinfo/"); found {
		name = below
	}
	if _, err := time.LoadLocation(name); err != nil || name == "" {
		return time.Now().Format("-07:00")
	}
	return name
}

// A barChart is one titled part of what stats draws.
type barChart struct {
	title, unnamed string
	shares         []store.Share
}

func (a *app) drawStats(stats *api.Stats, manyLinks bool) error {
	fmt.Fprintf(a.stdout, "%s since %s, and %d by bots%s\n", some(stats.Clicks, "click"), stats.From.Format(time.DateOnly), stats.BotClicks,
		textIf(stats.ImportedClicks > 0, fmt.Sprintf("; %d more were imported", stats.ImportedClicks)))
	if stats.PreviousClicks > 0 {
		fmt.Fprintf(a.stdout, "%d in the period before (%s)\n", stats.PreviousClicks, stats.Trend())
	}
	for _, sentence := range stats.Caveats() {
		fmt.Fprintln(a.stdout, sentence)
	}
	if stats.Clicks == 0 {
		return nil
	}
	charts := []barChart{seriesChart(stats)}
	for _, list := range api.StatsLists() {
		if list.Tells(stats) && (manyLinks || list.Name != api.LinkList().Name) {
			charts = append(charts, barChart{list.Title, list.EmptyName(), shorter(list.Of(stats))})
		}
	}
	for _, chart := range charts {
		fmt.Fprintf(a.stdout, "\n%s\n", chart.title)
		if err := bars(chart.shares, chart.unnamed, cmp.Or(terminalWidth(a.stdout), 80)).write(a.stdout, 0); err != nil {
			return err
		}
	}
	return nil
}

// seriesChart starts at the first point that has a click.
func seriesChart(stats *api.Stats) barChart {
	layout := map[store.Interval]string{store.Hourly: "2006-01-02 15:04", store.Daily: "2006-01-02 Mon", store.Monthly: "2006-01"}[stats.Interval]
	chart := barChart{title: "By " + string(stats.Interval)}
	for _, point := range stats.Series {
		if point.Clicks > 0 || chart.shares != nil {
			chart.shares = append(chart.shares, store.Share{Name: point.Start.Format(layout), Clicks: point.Clicks})
		}
	}
	return chart
}

// shorter cuts a list to fit a screen. It still adds up to the total.
func shorter(shares []store.Share) []store.Share {
	const shown = 8
	if len(shares) <= shown+1 {
		return shares
	}
	other := store.Share{Name: store.Other}
	for _, share := range shares[shown:] {
		other.Clicks += share.Clicks
	}
	return append(shares[:shown:shown], other)
}

func bars(shares []store.Share, unnamed string, width int) (rows table) {
	// Destinations are long, and often differ only near their ends.
	nameWidth, most := 22, int64(1)
	for _, share := range shares {
		nameWidth = max(nameWidth, min(runewidth.StringWidth(share.Name), width*2/3))
		most = max(most, share.Clicks)
	}
	digits := len(strconv.FormatInt(most, 10))
	room := int64(min(max(width-nameWidth-digits-7, 1), 48))
	for _, share := range shares {
		name := runewidth.FillRight(runewidth.Truncate(cmp.Or(share.Name, unnamed), nameWidth, "…"), nameWidth)
		rows = append(rows, []string{"  " + name, fmt.Sprintf("%*d", digits, share.Clicks), strings.Repeat("█", int((share.Clicks*room+most-1)/most))})
	}
	return rows
}
