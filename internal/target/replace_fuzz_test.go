package target_test

import (
	"strings"
	"testing"

	"shorten/internal/target"
)

// FuzzReplace checks that a replacement takes only destinations on its old host, leads
// to none but its new one, and keeps the rest.
func FuzzReplace(f *testing.F) {
	f.Add("old.example.com/a", "example.com/b/", "/c?d=e#f")
	f.Add("https://old.example.com", "https://example.com", ".example.org/")
	f.Add("http://", "https://", "example.com")
	f.Add("example.com/?p=", "example.org/posts/", "7")
	f.Fuzz(func(t *testing.T, oldStart, newStart, rest string) {
		from, fromErr := target.ParsePrefix(oldStart)
		to, toErr := target.ParsePrefix(newStart)
		replacement, err := target.NewReplacement(from, to)
		destination, cleanErr := target.WebSchemes().Clean(from.String() + rest)
		if fromErr != nil || toErr != nil || err != nil || cleanErr != nil || !replacement.Matches(destination) {
			return
		}
		if host := target.Host(from.String()); host != "" && host != target.Host(destination) {
			t.Fatalf("%q matches %q", from, destination)
		}
		got, err := replacement.Apply(destination)
		if err != nil {
			return
		}
		if host := target.Host(to.String()); host != "" && host != target.Host(got) {
			t.Fatalf("from %q to %q, %q became %q", from, to, destination, got)
		}
		if tail := destination[min(len(from.String()), len(destination)):]; !strings.HasSuffix(got, tail) {
			t.Fatalf("from %q to %q, %q became %q", from, to, destination, got)
		}
	})
}
