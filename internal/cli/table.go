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
			row[i] = harmless(row[i])
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], runewidth.StringWidth(row[i]))
		}
	}
	total := -gap
	for _, columnWidth := range widths {
		total += columnWidth + gap
	}
	for width > 0 && total > width && len(widths) > 1 {
		widest := 1 + slices.Index(widths[1:], slices.Max(widths[1:]))
		if widths[widest] <= narrowest {
			break
		}
		widths[widest]--
		total--
	}
	var text strings.Builder
	for _, row := range t {
		var line string
		for i, cell := range row {
			const widestPadding = 200 // One long URL must not make every line that long.
			cell = runewidth.Truncate(cell, widths[i], "…")
			line += runewidth.FillRight(cell, min(widths[i], widestPadding))
			line += strings.Repeat(" ", gap)
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
