package api

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"shorten/internal/target"
	"shorten/store"
)

// FuzzRoutingText checks that a split or rules come back from the text that a form shows
// for them. Otherwise the saving of an untouched form would bend a link.
func FuzzRoutingText(f *testing.F) {
	f.Add("30% https://example.com/b\n5 example.org", "os=ios,android country=DE url=https://example.com/?url=a\nlanguage=de deny")
	f.Add(`[{"url":"https://example.com/b","percent":100}]`, `[{"device":["mobile"],"url":"https://example.com/"}]`)
	f.Fuzz(func(t *testing.T, split, rules string) {
		var typed, shown Fields
		if typed.SetText("split", split) != nil || typed.SetText("rules", rules) != nil {
			return
		}
		link := store.Link{URL: "https://example.com/"}
		link.Split, link.Rules = typed.Split.Value, typed.Rules.Value
		for _, destination := range link.Destinations() {
			*destination, _ = target.WebSchemes().Clean(*destination) // One that fails is empty, and so invalid.
		}
		if link.Validate() != nil {
			return
		}
		for _, setting := range (&Link{Rules: link.Rules, Extras: link.Extras}).Settings() {
			if setting.Field != "split" && setting.Field != "rules" {
				continue
			}
			if err := shown.SetText(setting.Field, setting.Text); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff([]any{link.Split, link.Rules}, []any{shown.Split.Value, shown.Rules.Value}, cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
	})
}
