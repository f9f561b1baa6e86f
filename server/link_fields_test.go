package server_test

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"shorten/internal/api"
	"shorten/internal/testbed"
	"shorten/server/servertest"
	"shorten/store"
)

// sampleOf returns the name of an option in a request, and a value for it.
func sampleOf(option reflect.StructField) (name string, value any) {
	switch option.Name {
	case "StartsAt":
		return "starts_at", "2100-01-01"
	case "ExpiresAt":
		return "expires_at", "2100-01-01"
	case "PasswordHash":
		return "password", "open sesame"
	case "RedirectStatus":
		return "redirect_status", 307
	case "Rules":
		return "rules", []store.Rule{{OS: []string{"ios"}, URL: "https://example.com/app"}}
	case "MaxClicks":
		return "max_clicks", 5
	case "ForwardQuery":
		return "forward_query", true
	case "ForwardPath":
		return "forward_path", true
	}
	sample := reflect.New(option.Type).Elem()
	testbed.Fill(sample, option.Name)
	return option.Tag.Get("json"), sample.Interface()
}

func storedOptions(t *testing.T, s *servertest.Server) store.Options {
	t.Helper()
	l, err := s.Store.Get(t.Context(), []store.DomainID{0}, "link")
	if err != nil {
		t.Fatal(err)
	}
	return l.Options
}

// This test finds the options by reflection, and so covers a new one unasked.
func TestNoOptionIsLost(t *testing.T) {
	engines := newEngines(t)
	for _, option := range reflect.VisibleFields(reflect.TypeFor[store.Options]()) {
		if option.Anonymous {
			continue
		}
		engines.run(t, option.Name, func(t *testing.T, s *servertest.Server) {
			name, value := sampleOf(option)
			shown := s.Add(toJSON(map[string]any{"url": "https://example.com/{1}", "slug": "link", name: value}))
			want := storedOptions(t, s)
			stored := reflect.ValueOf(want).FieldByName(option.Name)
			if stored.IsZero() {
				t.Fatal("the create lost it")
			}
			if stored.Type() == reflect.TypeOf(value) && name != "password" {
				equal(t, value, stored.Interface())
			}
			equal(t, want.Extras, shown.Extras, cmpopts.EquateEmpty())

			cleared := expect(t, s.API("PATCH", "/links/link", toJSON(map[string]any{name: nil})), 200)
			equal(t, store.Options{}, storedOptions(t, s))
			if option.Type.Kind() == reflect.Slice {
				expect(t, cleared, 200, `"`+name+`":[]`)
			}
			history := servertest.JSON[api.ChangePage](t, s.API("GET", "/links/link/history", ""))
			if len(history.Changes[0].Fields) == 0 {
				t.Error("the history does not show the edit")
			}
			expect(t, s.API("POST", "/links/link/undo", ""), 200)
			equal(t, want, storedOptions(t, s))

			for _, format := range []string{"jsonl", "csv"} {
				if format == "csv" && want.PasswordHash != "" {
					want.PasswordHash = store.Locked
				}
				other := start(t)
				expect(t, other.API("POST", "/import", s.API("GET", "/export?format="+format, "").Body), 200, `"created":1`, `"unused_columns":[]`)
				equal(t, want, storedOptions(t, other))
			}
		})
	}
}
