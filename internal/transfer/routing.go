package transfer

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"shorten/store"
)

func errNotRouted() error {
	return columnFault{"sends some visitors elsewhere in a way that cannot be imported", "to send all to the main destination"}
}

// setRouting takes a cell that changes where some visitors go, or what they see on the way.
func (d *draft) setRouting(f field, cell string) (err error) {
	switch f {
	case fieldRules:
		var rules []store.Rule
		decoder := json.NewDecoder(strings.NewReader(cell))
		decoder.DisallowUnknownFields() // a condition that is dropped would widen its rule
		if decoder.Decode(&rules) != nil || decoder.InputOffset() != int64(len(cell)) {
			return fault("is no JSON list of rules")
		}
		d.Rules = rules
	case fieldIOS:
		return d.addDevice(store.Rule{OS: []string{"ios"}, URL: cell})
	case fieldAndroid:
		return d.addDevice(store.Rule{OS: []string{"android"}, URL: cell})
	case fieldDesktop:
		return d.addDevice(store.Rule{Device: []string{"desktop"}, URL: cell})
	case fieldCountries:
		var urls map[string]string
		if json.Unmarshal([]byte(cell), &urls) != nil {
			return fault("is no JSON object of countries and URLs")
		}
		for _, country := range slices.Sorted(maps.Keys(urls)) {
			d.Rules = append(d.Rules, store.Rule{Country: []string{country}, URL: urls[country]})
		}
	case fieldSubpaths:
		d.matchesSubpaths, err = parseBool(cell)
	case fieldSplitUntil:
		d.test.until, err = parseDate(cell, d.order)
	case fieldSplitVariants:
		if isSet(cell) {
			d.test.variants = cell
		}
	case fieldSplitURL:
		if isSet(cell) {
			d.test.url = cell
		}
	case fieldSplitPercent:
		d.test.percent = cell
	case fieldShowsCard:
		d.showsCard = isSet(cell)
	case fieldUnsupported:
		if isSet(cell) {
			return errNotRouted()
		}
	default:
		if isSet(cell) {
			d.warn("%s was not kept", f)
		}
	}
	return err
}

func (d *draft) addDevice(rule store.Rule) error {
	if !strings.Contains(rule.URL, ":") { // such as a count of clicks from that system
		return columnFault{"is no URL", "to leave the column out"}
	}
	d.byDevice = append(d.byDevice, rule)
	return nil
}
