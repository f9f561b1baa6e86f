package api

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAliasesWithCommasSurviveAForm(t *testing.T) {
	want := []string{"a,b", ",", "c"}
	var field Field[[]string]
	if err := field.setText("remove_aliases", JoinAliases(want)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, field.Value); diff != "" {
		t.Error(diff)
	}
}
