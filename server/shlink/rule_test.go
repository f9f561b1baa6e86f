package shlink_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"shorten/internal/api"
	"shorten/server"
	"shorten/server/servertest"
	"shorten/server/shlink"
	"shorten/store"
)

const rulesPath = "/short-urls/docs/a/redirect-rules"

// startWithRules makes the link docs/a, with rules as people type them.
func startWithRules(t *testing.T, text string) bed {
	b := bed{servertest.Start(t, servertest.Options{
		Configure: func(c *server.Config) { c.KnowsCountries = true },
		Parts:     func(s *server.Server) server.Parts { return server.Parts{Shlink: shlink.New(s)} },
	}), t}
	rules, err := json.Marshal(parseRules(t, text))
	equal(t, "encoding", err, nil)
	b.Add(`{"url": "https://example.com/", "slug": "docs/a", "rules": ` + string(rules) + `}`)
	return b
}

func parseRules(t *testing.T, text string) []store.Rule {
	t.Helper()
	rules, err := api.ParseRules(text)
	equal(t, "parsing", err, nil)
	return rules
}

func (b bed) storedRules() []store.Rule {
	return servertest.JSON[api.Link](b.t, b.API("GET", "/links/docs%2Fa", "")).Rules
}

// storedLink has as much of the link as decides where a visitor goes.
func (b bed) storedLink() (link store.Link) {
	link.URL, link.Rules = "https://example.com/", b.storedRules()
	return link
}

// describe writes each of Shlink's rules on a line.
func describe(t *testing.T, a servertest.Answer) []string {
	t.Helper()
	list := servertest.JSON[struct {
		DefaultLongURL string
		RedirectRules  []struct {
			LongURL    string
			Priority   int
			Conditions []struct{ Type, MatchValue string }
		}
	}](t, a)
	equal(t, "the default URL", list.DefaultLongURL, "https://example.com/")
	var lines []string
	for i, rule := range list.RedirectRules {
		equal(t, "the priority", rule.Priority, i+1)
		var line string
		for _, c := range rule.Conditions {
			line += c.Type + "=" + c.MatchValue + " "
		}
		lines = append(lines, line+"-> "+rule.LongURL)
	}
	return lines
}

func TestRulesSurviveBeingShownAndSaved(t *testing.T) {
	b := startWithRules(t, `os=iOS,android language=de,pt-BR url=https://example.com/1
		device=tablet,mobile country=ch url=https://example.com/2
		os=linux device=desktop url=https://example.com/3`)
	want := []string{
		"device=ios language=de -> https://example.com/1", "device=ios language=pt-BR -> https://example.com/1",
		"device=android language=de -> https://example.com/1", "device=android language=pt-BR -> https://example.com/1",
		"device=mobile geolocation-country-code=CH -> https://example.com/2", "device=linux device=desktop -> https://example.com/3",
	}
	before := b.storedLink()
	shown := b.call(b.Admin, "GET "+rulesPath, "")
	equal(t, "shown", describe(t, shown), want)
	equal(t, "saved", describe(t, b.call(b.Admin, "POST "+rulesPath, shown.Body)), want)

	after := b.storedLink()
	for _, system := range store.Systems() {
		for _, device := range store.Devices() {
			for _, place := range [][2]string{{"CH", "de-CH"}, {"CH", "fr"}, {"BR", "pt-BR"}, {"PT", "pt"}} {
				visitor := store.Visitor{System: system, Device: device, Country: place[0]}
				equal(t, fmt.Sprint(visitor, place), destinationOf(after.RuleFor(visitor, place[1])), destinationOf(before.RuleFor(visitor, place[1])))
			}
		}
	}
	equal(t, "cleared", describe(t, b.call(b.Admin, "PATCH "+rulesPath, `{"redirectRules": []}`)), nil)
	equal(t, "stored", len(b.storedRules()), 0)
}

func TestRulesThatShlinkCannotExpressAreShownAndKept(t *testing.T) {
	const languages = "de,en,es,fr,it,nl,pl,pt,sv"
	for rule, want := range map[string]string{
		"country=DE deny":                             "geolocation-country-code=DE -> ",
		"device=mobile url=https://example.com/1":     "device=mobile -> https://example.com/1",
		"device=tablet url=https://example.com/1":     "device=tablet -> https://example.com/1",
		"device=tv,desktop url=https://example.com/1": "device=tv -> https://example.com/1",
		"os=" + strings.Join(store.Systems(), ",") + " language=" + languages + " url=https://example.com/1": "device=android language=" +
			languages + " -> https://example.com/1",
	} {
		b := startWithRules(t, rule)
		equal(t, rule, describe(t, b.call(b.Admin, "GET "+rulesPath, ""))[0], want)
		b.refused(b.Admin, "POST "+rulesPath, `{"redirectRules": []}`, 409, "rules-not-editable")
		equal(t, "stored", b.storedRules(), parseRules(t, rule))
	}
}

func TestRulesThatWeCannotFollowAreRefused(t *testing.T) {
	const kept = "os=ios url=https://example.com/1"
	b := startWithRules(t, kept)
	rule := func(destination, conditions string) string {
		return `{"redirectRules": [{"longUrl": "` + destination + `", "conditions": [` + conditions + `]}]}`
	}
	const elsewhere, ios = "https://example.com/2", `{"type": "device", "matchValue": "ios"}`
	for _, body := range []string{
		`{}`, `[]`, `{"redirectRules": null}`, `{"redirectRules": [1]}`,
		rule(elsewhere, ""), rule("", ios), rule("javascript:1", ios), rule(elsewhere+"\xff", ios),
		rule(elsewhere, ios+`, {"type": "query-param", "matchKey": "a", "matchValue": "b"}`),
		rule(elsewhere, ios+`, {"type": "device", "matchValue": "android"}`),
		rule(elsewhere, `{"type": "device", "matchValue": null}`),
		rule(elsewhere, `{"type": "geolocation-country-code", "matchValue": "Germany"}`),
	} {
		b.refused(b.Admin, "POST "+rulesPath, body, 400, "invalid-data redirectRules")
	}
	b.refused(b.Key("reader", store.RoleRead), "POST "+rulesPath, rule(elsewhere, ios), 403, "forbidden")
	b.refused(b.Key("other", store.RoleCreate), "GET "+rulesPath, "", 404, "short-url-not-found")
	equal(t, "stored", b.storedRules(), parseRules(t, kept))
}

func destinationOf(rule *store.Rule) string {
	if rule == nil {
		return "the link's own"
	}
	return rule.URL
}
