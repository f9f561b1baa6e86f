package visit

import (
	"strings"
	"testing"
)

func TestSource(t *testing.T) {
	for query, want := range map[string]string{
		"": "", "x_utm_source=a": "", "a=1&utm_source=Flyer&utm_source=b": "Flyer", "utm_source=+spring%20fair+": "spring fair",
		"utm_source=100%": "100%", "utm_source=a%1B%00%E2%80%AE%FFb": "ab", "utm_source=(other)": "other",
		"utm_source=a" + strings.Repeat("ü", 500): "a" + strings.Repeat("ü", 49),
	} {
		if got := Source(query); got != want {
			t.Errorf("%.40q gives %q, want %q", query, got, want)
		}
	}
	if n := testing.AllocsPerRun(10, func() { Source("a=1&utm_source=flyer") }); n > 0 {
		t.Errorf("a plain source takes %v allocations", n)
	}
}
