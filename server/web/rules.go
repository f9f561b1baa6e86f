package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"shorten/internal/api"
	"shorten/store"
)

// A form shows each rule as a row of inputs named like "rule.1.os". As soon as
// it is read, collectRules puts the rows into the one value "rules", so that
// the rest of the code compares and sets rules like any other field.

// redraw is the name of the buttons that rearrange the rows and save nothing.
const redraw = "redraw"

func rulePrefix(number int) string { return fmt.Sprintf("rule.%d.", number) }

func collectRules(values url.Values) {
	if !values.Has(rulePrefix(1) + "action") {
		return
	}
	var rules []store.Rule
	for number := 1; number <= store.MaxRules+1 && values.Has(rulePrefix(number)+"action"); number++ {
		rule, blank := readRule(values, rulePrefix(number))
		pressed := values.Get(redraw)
		switch {
		case blank || pressed == rulePrefix(number)+"remove":
		case pressed == rulePrefix(number)+"up":
			rules = slices.Insert(rules, max(len(rules)-1, 0), rule)
		default:
			rules = append(rules, rule)
		}
	}
	values.Set("rules", rulesText(rules))
}

func readRule(values url.Values, prefix string) (rule store.Rule, blank bool) {
	rule = store.Rule{
		OS: values[prefix+"os"], Device: values[prefix+"device"],
		Language: splitList(values.Get(prefix + "language")), Country: splitList(values.Get(prefix + "country")),
		Deny: values.Get(prefix+"action") == "deny",
	}
	if !rule.Deny {
		rule.URL = strings.TrimSpace(values.Get(prefix + "url"))
	}
	conditions := len(rule.OS) + len(rule.Device) + len(rule.Language) + len(rule.Country)
	return rule, conditions == 0 && rule.URL == "" && !rule.Deny
}

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// rulesText returns the same text for rules that a form shows alike. It is JSON,
// which can also hold a rule that is half typed.
func rulesText(rules []store.Rule) string {
	if len(rules) == 0 {
		return ""
	}
	rules = slices.Clone(rules)
	for i, rule := range rules {
		rules[i].OS = asTicked(rule.OS)
		rules[i].Device = asTicked(rule.Device)
	}
	text, _ := json.Marshal(rules) // A rule holds only strings and a boolean.
	return string(text)
}

// asTicked returns names as a form's checkboxes would send them: in lower case, sorted and
// distinct.
func asTicked(names []string) []string {
	ticked := strings.Fields(strings.ToLower(strings.Join(names, " ")))
	slices.Sort(ticked)
	return slices.Compact(ticked)
}

// A ruleRow is the inputs of one rule.
type ruleRow struct {
	Number                    int
	Prefix                    string
	Systems, Devices, Actions []choice
	Language, Country, URL    field
	Blank                     bool
}

// RuleRows returns a row for each rule, and a blank one if there is room for another.
func (f linkForm) RuleRows() (rows []ruleRow) {
	rules, _ := api.ParseRules(f.Values.Get("rules")) // Only rulesText writes this value.
	for i, rule := range rules {
		rows = append(rows, newRuleRow(i+1, rule))
	}
	if len(rows) < store.MaxRules {
		blank := newRuleRow(len(rows)+1, store.Rule{})
		blank.Blank = true
		rows = append(rows, blank)
	}
	return rows
}

func newRuleRow(number int, rule store.Rule) ruleRow {
	prefix := rulePrefix(number)
	input := func(name, label, value, example string) field {
		return field{Name: prefix + name, Label: label, Value: value, Type: "text", Placeholder: example}
	}
	action := "send"
	if rule.Deny {
		action = "deny"
	}
	return ruleRow{
		Number: number, Prefix: prefix,
		Systems: ticks(store.Systems(), rule.OS), Devices: ticks(store.Devices(), rule.Device),
		Language: input("language", "Languages", strings.Join(rule.Language, ", "), "Any, or such as de, pt-BR"),
		Country:  input("country", "Countries", strings.Join(rule.Country, ", "), "Any, or such as DE, GB"),
		Actions:  choices(action, "send", "Send them elsewhere", "deny", "Turn them away"),
		URL:      input("url", "Send them to", rule.URL, "https://example.com/…"),
	}
}

// ticks returns a checkbox for each of names.
func ticks(names, ticked []string) (all []choice) {
	labels := map[string]string{"chromeos": "ChromeOS", "ios": "iOS", "macos": "macOS", "tv": "TV"}
	for _, name := range names {
		all = append(all, choice{Value: name, Label: cmp.Or(labels[name], sentence(name)), Chosen: slices.Contains(ticked, name)})
	}
	return all
}

// Redrawn reports whether the form was sent only to rearrange its rules.
func (f linkForm) Redrawn() bool { return f.Values.Has(redraw) }
