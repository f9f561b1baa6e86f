package store

import (
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestKindsWithAndWithoutDestinationsShareTheLimits(t *testing.T) {
	table := newKindTable()
	for range 2 { // A drained table starts afresh.
		var want []ClickKind
		for n := range mostKinds + 10 {
			rest := ClickKind{Quarter: Quarter(n / 3), Visitor: Visitor{Referrer: "example.org", Country: "DE"}}
			kind := rest
			if n%3 > 0 {
				kind.Destination = "https://example.com/" + strconv.Itoa(n%3)
			}
			if n >= MaxKinds {
				kind.Referrer = Other
			}
			if n >= mostKinds {
				kind.Country, kind.Browser, kind.System, kind.Device = Other, Other, Other, Other
			}
			want = append(want, kind)
			if got := table.index(&rest, kind.Destination); got != uint32(n) {
				t.Fatalf("kind %d got the number %d", n, got)
			}
			if got := table.index(&rest, kind.Destination); got != uint32(n) {
				t.Fatalf("kind %d got the number %d when it came again", n, got)
			}
		}
		if diff := cmp.Diff(want, table.drain(), cmp.Comparer(func(a, b ClickKind) bool { return a == b })); diff != "" {
			t.Fatalf("-want +got:\n%s", diff)
		}
	}
}
