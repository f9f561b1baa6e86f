package shlink

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"shorten/internal/api"
	"shorten/server"
	"shorten/store"
)

// The types of Shlink's conditions that our rules have too.
const (
	deviceType   = "device" // covers both our os and our device
	languageType = "language"
	countryType  = "geolocation-country-code"
)

// maxExpansion bounds how many of Shlink's rules are shown for one of ours.
const maxExpansion = store.MaxRules

// A redirectRule applies when all of its conditions are met. Unlike ours, a
// condition has only one value.
type redirectRule struct {
	LongURL    string      `json:"longUrl"`
	Priority   int         `json:"priority"` // Shlink ignores it in a request.
	Conditions []condition `json:"conditions"`
}

// A condition is one test of a visitor. None of the types that we support has a MatchKey.
type condition struct {
	Type       string  `json:"type"`
	MatchKey   *string `json:"matchKey"`
	MatchValue string  `json:"matchValue"`
}

// A ruleList is the body in which a link's rules are read and written.
type ruleList struct {
	DefaultLongURL string         `json:"defaultLongUrl"`
	RedirectRules  []redirectRule `json:"redirectRules"`
}

func (t translator) getRules(c *call) (any, error) {
	_, link, err := t.find(c)
	return showRules(link), err
}

// setRules replaces all of a link's rules. It refuses if Shlink cannot express the present
// ones, since the client would save a changed copy of them.
func (t translator) setRules(c *call) (any, error) {
	ref, link, err := t.find(c)
	if err != nil {
		return nil, err
	}
	for i, rule := range link.Rules {
		if _, exact := expand(rule); !exact {
			return nil, refuse(http.StatusConflict, "rules-not-editable", fmt.Sprintf(
				"Shlink's rules cannot express this link's rule %d (%.200s), so saving would change it; use the server's own pages, or `shorten edit --rule`",
				i+1, api.FormatRule(rule)), nil)
		}
	}
	rules, err := c.readRules()
	if err != nil {
		return nil, err
	}
	link, err = t.srv.Update(c.Context(), c.who, ref, api.Fields{Rules: api.Set(rules)})
	return showRules(link), err
}

func showRules(link api.Link) ruleList {
	list := ruleList{DefaultLongURL: link.URL, RedirectRules: []redirectRule{}}
	for _, rule := range link.Rules {
		combinations, _ := expand(rule)
		for _, conditions := range combinations {
			list.RedirectRules = append(list.RedirectRules, redirectRule{rule.URL, len(list.RedirectRules) + 1, conditions})
		}
	}
	return list
}

// expand returns the conditions of one Shlink rule for each combination of a rule's
// values. If Shlink cannot express the rule, exact is false and the conditions are the
// nearest description. That is better than an error or an empty list, which clients show
// as a link with no rules.
func expand(rule store.Rule) (combinations [][]condition, exact bool) {
	devices, exactDevices := theirDevices(rule.Device)
	choices := []struct {
		kind   string
		values []string
	}{
		{deviceType, respell(rule.OS, strings.ToLower)}, {deviceType, devices},
		{languageType, rule.Language}, {countryType, respell(rule.Country, strings.ToUpper)},
	}
	exact = exactDevices && !rule.Deny
	combinations = [][]condition{nil}
	for _, choice := range choices {
		values := choice.values
		if len(values) == 0 {
			continue
		}
		if len(combinations)*len(values) > maxExpansion {
			values, exact = []string{strings.Join(values, ",")}, false
		}
		var longer [][]condition
		for _, conditions := range combinations {
			for _, value := range values {
				longer = append(longer, append(slices.Clip(conditions), condition{Type: choice.kind, MatchValue: value}))
			}
		}
		combinations = longer
	}
	return combinations, exact
}

// theirDevices renames our devices. Shlink knows only desktop and mobile, and
// its mobile takes in tablets.
func theirDevices(ours []string) (theirs []string, exact bool) {
	theirs = respell(ours, strings.ToLower)
	hasPhones := slices.Contains(theirs, "mobile")
	hasTablets := slices.Contains(theirs, "tablet")
	if hasPhones {
		theirs = slices.DeleteFunc(theirs, func(device string) bool { return device == "tablet" })
	}
	unknown := func(device string) bool { return device != "desktop" && device != "mobile" }
	return theirs, hasPhones == hasTablets && !slices.ContainsFunc(theirs, unknown)
}

func respell(values []string, spell func(string) string) []string {
	respelled := make([]string, len(values))
	for i, value := range values {
		respelled[i] = spell(value)
	}
	return respelled
}

func (c *call) readRules() ([]store.Rule, error) {
	body, err := server.ReadBody(c.w, c.Request, server.MaxBody)
	if err != nil {
		return nil, err
	}
	var list ruleList
	if !utf8.Valid(body) || json.Unmarshal(body, &list) != nil || list.RedirectRules == nil {
		return nil, store.Invalid("rules", "the body must be a JSON object whose redirectRules lists each rule's longUrl and conditions")
	}
	var rules []store.Rule
	for i, theirs := range list.RedirectRules {
		rule, err := ourRule(theirs)
		if err != nil {
			return nil, store.Invalid("rules", "rule %d: %v", i+1, err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

// ourRule converts one of Shlink's rules. The store checks the values later.
func ourRule(theirs redirectRule) (store.Rule, error) {
	rule := store.Rule{URL: theirs.LongURL}
	for _, c := range theirs.Conditions {
		var field *[]string
		values := []string{c.MatchValue}
		switch {
		case c.Type == deviceType && c.MatchValue == "mobile":
			field, values = &rule.Device, []string{"mobile", "tablet"}
		case c.Type == deviceType && c.MatchValue == "desktop":
			field = &rule.Device
		case c.Type == deviceType:
			field = &rule.OS
		case c.Type == languageType:
			field, values = &rule.Language, []string{strings.ReplaceAll(c.MatchValue, "_", "-")}
		case c.Type == countryType:
			field = &rule.Country
		default:
			return rule, fmt.Errorf("the condition %.40q is not supported; this server has device, language and country", c.Type)
		}
		// Shlink would need both to be met, and our rule either.
		if *field != nil {
			return rule, fmt.Errorf("two %s conditions cannot both be met here; make a rule for each", c.Type)
		}
		*field = values
	}
	return rule, nil
}
