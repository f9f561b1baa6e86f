package store

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestDomainsKeepTheirCodes(t *testing.T) {
	var domains Domains
	for _, step := range []struct{ hosts, want string }{
		{"localhost", "localhost[0]"},
		{"a", "a[0]"}, // The site has moved.
		{"a c", "a[0] c[1 0]"},
		{"b a c", "b[2 0] a[0 2] c[1 2 0]"},
		{"c", "c[1 2 0] b[2 1 0] a[0 1 2]"},
		{"a b", "a[0 2 1] b[2 0 1] c[1 0 2]"},
		{"localhost", "localhost[0 2 1] b[2 0 1] c[1 0 2]"},
		{"b a", "b[2 0 1] a[0 2 1] c[1 2 0]"},
	} {
		var bases []*url.URL
		var got []string
		for host := range strings.FieldsSeq(step.hosts) {
			bases = append(bases, &url.URL{Scheme: "https", Host: host})
		}
		domains = domains.Serving(bases)
		for _, d := range domains {
			got = append(got, fmt.Sprint(d.Host, domains.SearchOrder(d)))
		}
		equal(t, step.want, strings.Join(got, " "))
	}
}
