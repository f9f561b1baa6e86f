package store

import (
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// A Rule sends some visitors elsewhere, or turns them away. A visitor must
// meet every condition that is set, by any one of its values.
type Rule struct {
	OS       []string `json:"os,omitempty"`
	Device   []string `json:"device,omitempty"`
	Language []string `json:"language,omitempty"`
	Country  []string `json:"country,omitempty"`
	URL      string   `json:"url,omitempty"`
	Deny     bool     `json:"deny,omitempty"`
}

// A Visitor is all that is kept of a visit. An empty field is unknown.
type Visitor struct {
	Bot      bool
	Referrer string // a host
	Country  string // ISO 3166-1, in capitals
	Browser  string
	System   string
	Device   string
}

// Systems lists the values of a rule's os condition.
func Systems() []string { return []string{"android", "chromeos", "ios", "linux", "macos", "windows"} }

// Devices lists the values of a rule's device condition.
func Devices() []string { return []string{"console", "desktop", "mobile", "tablet", "tv"} }

// RuleFor returns the first rule that matches a visitor who prefers lang, or nil.
func (l *Link) RuleFor(v Visitor, lang string) *Rule {
	for i, r := range l.Rules {
		if meets(r.OS, v.System, strings.EqualFold) && meets(r.Device, v.Device, strings.EqualFold) &&
			meets(r.Country, v.Country, strings.EqualFold) && meets(r.Language, lang, coversLanguage) {
			return &l.Rules[i]
		}
	}
	return nil
}

func meets(condition []string, have string, match func(want, have string) bool) bool {
	return len(condition) == 0 || slices.ContainsFunc(condition, func(want string) bool { return match(want, have) })
}

// coversLanguage reports whether have is want or a variety of it: de covers de-AT.
func coversLanguage(want, have string) bool {
	if len(have) > len(want) && have[len(want)] == '-' {
		have = have[:len(want)]
	}
	return strings.EqualFold(want, have)
}

func (r Rule) validate(number int) error {
	values := len(r.OS) + len(r.Device) + len(r.Language) + len(r.Country)
	switch {
	case values == 0:
		return Invalid("rules", "rule %d needs a condition: os, device, language or country", number)
	case values > MaxRuleValues:
		return Invalid("rules", "rule %d has more than %d values", number, MaxRuleValues)
	case r.Deny == (r.URL != ""):
		return Invalid("rules", "rule %d needs either a url or deny", number)
	}
	for _, c := range []struct {
		name, hint string
		values     []string
		known      func(string) bool
	}{
		{"os", strings.Join(Systems(), ", "), r.OS, oneOf(Systems())},
		{"device", strings.Join(Devices(), ", "), r.Device, oneOf(Devices())},
		{"language", "a tag such as de or pt-BR", r.Language, isLanguage},
		{"country", "an ISO code such as DE or GB", r.Country, isCountry},
	} {
		for _, v := range c.values {
			if !c.known(v) {
				return Invalid("rules", "rule %d: unknown %s %.40q; use %s", number, c.name, v, c.hint)
			}
		}
	}
	return nil
}

func oneOf(known []string) func(string) bool {
	return func(v string) bool { return slices.Contains(known, strings.ToLower(v)) }
}

func isLanguage(v string) bool {
	_, err := language.Parse(v)
	return err == nil && !strings.Contains(v, "_")
}

// isCountry refuses codes such as UK, which parse but which no visitor has.
func isCountry(v string) bool {
	region, err := language.ParseRegion(v)
	return err == nil && region.IsCountry() && strings.EqualFold(region.Canonicalize().String(), v)
}
