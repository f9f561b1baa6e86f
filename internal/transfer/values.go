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

// decimalBit matches 0 and 1 as a spreadsheet may write them, but not a PIN such as 0000.
var decimalBit = regexp.MustCompile(`^([01])([.,]0+)?([eE]\+?0+)?$`)

func parseBool(cell string) (bool, error) {
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y", "on", "1", "x":
		return true, nil
	case "false", "f", "no", "n", "off", "0":
		return false, nil
	}
	if match := decimalBit.FindStringSubmatch(width.Narrow.String(cell[:min(len(cell), 32)])); match != nil {
		return match[1] == "1", nil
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
	return cell != "{}" && (!bracketed || strings.TrimSpace(inner) != "]")
}

// A count is whole, so three digits after a mark are thousands.
var groupedCount = regexp.MustCompile(`^\+?(\d+|[1-9]\d{0,2}(?:[,.'’_ \x{a0}\x{202f}]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:[.,]00?)?$`)

// maxCount is the largest number that every reader of JSON keeps exactly.
const maxCount = 1 << 53

func parseCount(cell string) (int64, error) {
	if n, err := strconv.ParseInt(cell, 10, 64); err == nil && n >= 0 {
		return n, nil
	}
	cell = width.Narrow.String(cell)
	if strings.Contains(cell, "E+") || strings.Contains(cell, "e+") {
		if n, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil && n >= 0 && n < maxCount && n == math.Trunc(n) {
			return int64(n), nil
		}
	}
	if m := groupedCount.FindStringSubmatch(cell); m != nil {
		if n, err := strconv.ParseInt(normalize(m[1]), 10, 64); err == nil {
			return n, nil
		}
	}
	return 0, fault("is no whole number of 0 or more")
}

func parseClicks(cell string) (int64, error) {
	n, err := parseCount(cell)
	if n > maxCount {
		return 0, fault("is too large")
	}
	return n, err
}

func parseStatus(cell string) (*int, error) {
	status, err := parseCount(cell)
	if err != nil || !slices.Contains(store.RedirectStatuses(), int(status)) {
		return nil, fault("is no redirect: 301, 302, 307 or 308")
	}
	return new(int(status)), nil
}

// parseTags also splits the items of a JSON list at commas, which no tag of ours holds.
func parseTags(cell string) []string { return parseList(cell, ",") }

// parseAliases keeps the items of a JSON list whole, since a slug may hold a comma.
func parseAliases(cell string) []string { return parseList(cell, "") }

// parseList reads a JSON list, or names between commas, bars or semicolons.
func parseList(cell, itemSeparators string) []string {
	if strings.HasPrefix(cell, "[") {
		if list, ok := parseJSONList(cell, itemSeparators); ok {
			return list
		}
	}
	return store.Distinct(appendNames(nil, cell, ",|;\n"))
}

func parseJSONList(cell, itemSeparators string) ([]string, bool) {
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
		list = appendNames(list, item.Name, itemSeparators)
	}
	return list, true
}

// appendNames stops once the list is surely too long for a link.
func appendNames(list []string, text, separators string) []string {
	separates := func(r rune) bool { return strings.ContainsRune(separators, r) }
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
