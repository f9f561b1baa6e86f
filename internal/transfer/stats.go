package transfer

import (
	"bytes"
	"fmt"
	"time"

	"shorten/internal/api"
)

// StatsCSV returns stats as one table for spreadsheets, with the columns list,
// name and clicks. Visitors invent some of the names, which stay text.
func StatsCSV(stats *api.Stats) []byte {
	table := bytes.NewBufferString("\uFEFFlist,name,clicks\r\n")
	row := func(list, name string, clicks int64) { fmt.Fprintf(table, "%s,%s,%d\r\n", list, name, clicks) }
	row("total", "clicks", stats.Clicks)
	row("total", "bot_clicks", stats.BotClicks)
	row("total", "previous_clicks", stats.PreviousClicks)
	row("total", "imported_clicks", stats.ImportedClicks)
	for _, point := range stats.Series {
		row("series", point.Start.Format(time.RFC3339), point.Clicks)
	}
	for _, list := range api.StatsLists() {
		for _, share := range list.Of(stats) {
			row(list.Name, textCell(share.Name), share.Clicks)
		}
	}
	for _, date := range stats.CutDays {
		fmt.Fprintf(table, "cut_days,%s,\r\n", date)
	}
	for _, date := range stats.SkippedDays {
		fmt.Fprintf(table, "skipped_days,%s,\r\n", date)
	}
	return table.Bytes()
}
