package api

import (
	"regexp"
	"strconv"
	"strings"

	"shorten/store"
)

var splitLine = regexp.MustCompile(`^(\d{1,9})(?:\s*%\s*|\s+)(\S.*)$`)

// parseSplit reads a split as people type it, one destination a line, such as
// "30 https://example.com/b" or "30% https://example.com/b". It also takes its JSON.
func parseSplit(text string) ([]store.Split, error) {
	if list, ok := asJSONList(text); ok {
		var field Field[[]store.Split]
		err := field.setJSON("split", list)
		return field.Value, err
	}
	var splits []store.Split
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		match := splitLine.FindStringSubmatch(line)
		if match == nil {
			return nil, store.Invalid("split", "a split is a whole percent and a URL, such as 30 https://example.com/b, not %.60q", line)
		}
		percent, _ := strconv.Atoi(match[1]) // Nine digits always fit.
		splits = append(splits, store.Split{URL: match[2], Percent: percent})
	}
	return splits, nil
}
