package transfer

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"shorten/store"
)

// A fault continues a sentence that starts with a cell.
type fault string

func (f fault) Error() string { return string(f) }

// isNull reports whether a cell is one of the ways to write "nothing".
func isNull(cell string) bool {
	if len(cell) > len("never") {
		return false
	}
	switch strings.ToLower(cell) {
	case "null", "none", "never", "n/a", "#n/a", "na", "nan", "-", "–", "—", `\n`:
		return true
	}
	return false
}

func parseBool(cell string) (bool, error) {
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y", "on", "1", "x":
		return true, nil
	case "false", "f", "no", "n", "off", "0":
		return false, nil
	}
	return false, fault("is neither true nor false")
}

// isSet reads a cell that holds either a yes or no, or the thing itself: a
// password, the date of a ban, a list.
func isSet(cell string) bool {
	if on, err := parseBool(cell); err == nil {
		return on
	}
	inner, bracketed := strings.CutPrefix(cell, "[")
	return !bracketed || strings.TrimSpace(inner) != "]"
}

// A count is whole, so three digits after a mark are thousands.
var groupedCount = regexp.MustCompile(`^\+?(\d+|[1-9]\d{0,2}(?:[,.'’_ \x{a0}\x{202f}]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:[.,]00?)?$`)

func parseCount(cell string) (int64, error) {
	if n, err := strconv.ParseInt(cell, 10, 64); err == nil && n >= 0 {
		return n, nil
	}
	cell = width.Narrow.String(cell)
	if strings.Contains(cell, "E+") || strings.Contains(cell, "e+") {
		if n, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil && n >= 0 && n < 1<<53 && n == math.Trunc(n) {
			return int64(n), nil
		}
	}
	if m := groupedCount.FindStringSubmatch(cell); m != nil {
		if n, err := strconv.ParseInt(fold(m[1]), 10, 64); err == nil {
			return n, nil
		}
	}
	return 0, fault("is no whole number of 0 or more")
}

func parseStatus(cell string) (*int, error) {
	status, err := parseCount(cell)
	if err != nil || !slices.Contains(store.RedirectStatuses(), int(status)) {
		return nil, fault("is no redirect: 301, 302, 307 or 308")
	}
	return new(int(status)), nil
}

// parseList reads a JSON list, or names between commas, bars or semicolons.
func parseList(cell string) []string {
	if strings.HasPrefix(cell, "[") {
		if list, ok := parseJSONList(cell); ok {
			return list
		}
	}
	return store.Distinct(appendNames(nil, cell, func(r rune) bool { return r == ',' || r == '|' || r == ';' || r == '\n' }))
}

func parseJSONList(cell string) ([]string, bool) {
	var items []json.RawMessage
	if json.Unmarshal([]byte(cell), &items) != nil {
		return nil, false
	}
	list := []string{}
	for _, raw := range items {
		var item struct{ Name string }
		if json.Unmarshal(raw, &item.Name) != nil && json.Unmarshal(raw, &item) != nil {
			item.Name = string(raw) // a number
		}
		list = appendNames(list, item.Name, func(r rune) bool { return r == ',' }) // no tag of ours holds one
	}
	return list, true
}

// appendNames stops once the list is surely too long for a link.
func appendNames(list []string, text string, separates func(rune) bool) []string {
	for name := range strings.FieldsFuncSeq(text, separates) {
		if len(list) > 10*store.MaxAliases {
			break
		}
		if name = strings.TrimSpace(name); name != "" {
			list = append(list, name)
		}
	}
	return list
}

// oneLine makes any text a valid title.
func oneLine(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		text = strings.Join(strings.FieldsFunc(text[:min(len(text), chunk)], unicode.IsControl), " ")
	}
	if len(text) <= store.MaxTitle {
		return text
	}
	count := 0
	for i := range text {
		if count++; count > store.MaxTitle {
			return strings.Clone(text[:i])
		}
	}
	return text
}
