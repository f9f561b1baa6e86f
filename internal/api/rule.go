package api

import (
	"strings"
	"unicode"

	"shorten/store"
)

// ParseRules reads rules as people type them, one a line, such as
// "os=ios,android url=https://example.com/app" or "country=DE deny". It also
// takes their JSON.
func ParseRules(text string) ([]store.Rule, error) {
	if list, ok := asJSONList(text); ok {
		var field Field[[]store.Rule]
		err := field.setJSON("rules", list)
		return field.Value, err
	}
	var rules []store.Rule
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		rule, err := parseRule(line)
		if err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

type condition struct {
	name   string
	values *[]string
}

func conditions(r *store.Rule) []condition {
	return []condition{{"os", &r.OS}, {"device", &r.Device}, {"language", &r.Language}, {"country", &r.Country}}
}

func parseRule(line string) (rule store.Rule, err error) {
	line, url, _ := strings.Cut(line, "url=")
	rule.URL = strings.TrimSpace(url)
	if strings.ContainsFunc(rule.URL, unicode.IsSpace) {
		return rule, store.Invalid("rules", "url= comes last in a rule, and holds no space: %.80q", rule.URL)
	}
	var values *[]string
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		value := word
		if name, first, named := strings.Cut(word, "="); named {
			values, value = nil, first
			for _, c := range conditions(&rule) {
				if c.name == name {
					values = c.values
				}
			}
		}
		switch {
		case word == "deny":
			rule.Deny = true
		case values == nil:
			return rule, store.Invalid("rules",
				"a rule cannot hold %.40q; write os=, device=, language= or country=, and then url= or deny", word)
		case value != "":
			*values = append(*values, value)
		}
	}
	return rule, nil
}

// FormatRule writes a rule as ParseRules reads it.
func FormatRule(rule store.Rule) string {
	var text string
	for _, c := range conditions(&rule) {
		if len(*c.values) > 0 {
			text += c.name + "=" + strings.Join(*c.values, ",") + " "
		}
	}
	if rule.Deny {
		return text + "deny"
	}
	return text + "url=" + rule.URL
}
