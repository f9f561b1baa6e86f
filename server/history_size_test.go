package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"shorten/internal/api"
	"shorten/store"
)

func TestHistoryIsBoundedByWhatItShows(t *testing.T) {
	s := start(t)
	s.Add(`{"slug":"a","url":"example.com"}`)
	ref := api.Ref{Code: "a"}
	edit := func(fields string) { expect(t, s.API("PATCH", "/links/a", fields), 200) }
	for n := range 14 {
		rule := store.Rule{Language: []string{"de"}, URL: fmt.Sprint("https://example.com/", n, strings.Repeat("x", 4000))}
		edit(`{"rules":` + toJSON(slices.Repeat([]store.Rule{rule}, store.MaxRules)) + `}`)
	}
	for n := range 10 {
		edit(fmt.Sprintf(`{"title":"%d"}`, n))
	}
	history, err := s.History(t.Context(), s.Owner, ref)
	// Ten titles, eleven changes of rules that take 400 KB each, and the creation.
	equal(t, []any{22, nil}, []any{len(history.Changes), err})
	equal(t, store.ActionCreate, history.Changes[len(history.Changes)-1].Action)
}
