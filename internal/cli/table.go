package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// A table is rows of cells.
type table [][]string

// write aligns the table. For a width above 0, it cuts the widest columns to
// fit, but never the first, which holds what people copy.
func (t table) write(w io.Writer, width int) error {
	const gap, narrowest = 2, 4
	var widths []int
	for _, row := range t {
		for i := range row {
			if row[i] = harmless(row[i]); i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], runewidth.StringWidth(row[i]))
		}
	}
	total := -gap
	for _, columnWidth := range widths {
		total += columnWidth + gap
	}
	for ; width > 0 && total > width && len(widths) > 1 && slices.Max(widths[1:]) > narrowest; total-- {
		widths[1+slices.Index(widths[1:], slices.Max(widths[1:]))]--
	}
	var text strings.Builder
	for _, row := range t {
		var line string
		for i, cell := range row {
			// One long URL does not push every line of a pipe that far out.
			line += runewidth.FillRight(runewidth.Truncate(cell, widths[i], "…"), min(widths[i], 200)) + strings.Repeat(" ", gap)
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
