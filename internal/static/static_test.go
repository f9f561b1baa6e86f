package static_test

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/static"
	"shorten/store"
)

func formats() []string { return []string{"nginx", "caddy", "netlify", "html"} }

func named(name string) static.Format {
	format, _ := static.Named(name)
	return format
}

// generated returns a site of plain links, each of which change may alter.
func generated(count int, change func(n int, l *store.Link) error) static.Site {
	return static.Site{Status: 301, Now: time.Now(), Blocks: func(url string) bool { return strings.Contains(url, "blocked") },
		Links: func(yield func(*store.Link, error) bool) {
			for n := range count {
				l := &store.Link{Code: fmt.Sprint("c", n), URL: "https://example.com/"}
				if !yield(l, change(n, l)) {
					return
				}
			}
		},
	}
}

func unchanged(int, *store.Link) error { return nil }

func TestReport(t *testing.T) {
	s := newSite(t)
	s.add(fields{"slug": "app", "url": "https://example.com/", "rules": []store.Rule{{OS: []string{"ios"}, URL: secret}}})
	common := []string{
		"this export is for 127.0.0.1; two.example needs one of its own",
		"/s/locked: left out, since it has a password", "/s/locked-too: left out, since it has a password",
		"/s/gh/lock: left out, since it has a password",
		"/s/limited: left out, since it has a limit on clicks", "/s/expiring: left out, since it would never expire",
		"/s/denying: left out, since a rule denies some visitors", "/s/scheduled: left out, since it has not started",
		"/s/deleted: left out, since it is deleted", "/s/used-up: left out, since it is used up", "/s/expired: left out, since it is expired",
		"/s/blocked: left out, since its destination is blocked", "/s/app: its rules are dropped, and everyone goes to its main destination",
	}
	var unforwarded []string
	for _, link := range s.open {
		for _, code := range append(link.Aliases, link.Code) {
			if link.ForwardPath {
				unforwarded = append(unforwarded, "/s/"+code+": paths are not forwarded, since a page has only one")
			}
		}
	}
	for format, own := range map[string][]string{
		"nginx": nil, "caddy": nil,
		"netlify": {
			"/s/long: Cloudflare Pages ignores a line of more than 1000 characters", "/s/keeps-method: its status is 301 in place of 308",
			"/s/mail: left out, since Netlify redirects only to http and https",
			"/s/:colon: left out, since Netlify takes a part that starts with a colon for a placeholder",
		},
		"html": append(unforwarded, "/s/ab/index.html: left out, since its folder would have the name of a page"),
	} {
		want := slices.Concat(common, own)
		got := strings.Split(strings.TrimSpace(s.export("report=true&format="+format)), "\n")
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", format, diff)
		}
		file := s.export("format=" + format)
		for _, line := range want {
			if strings.Contains(file, line) != (format != "html") {
				t.Errorf("%s: the line %q belongs in the file, unless that is published", format, line)
			}
		}
	}
}

func TestCloudflaresLimitsAreReported(t *testing.T) {
	var report strings.Builder
	site := generated(2500, func(n int, l *store.Link) error {
		l.ForwardPath = n < 150
		return nil
	})
	if err := named("netlify").Report(&report, site); err != nil {
		t.Fatal(err)
	}
	want := "/c100: Cloudflare Pages forwards the paths of only 100 codes, and there are more\n" +
		"/c2000: Cloudflare Pages takes only 2000 redirects, which end here\n"
	if diff := cmp.Diff(want, report.String()); diff != "" {
		t.Error(diff)
	}
}

// TestEveryOptionIsConsidered fails when links gain an option. Until rule.go knows it, such links are left out.
func TestEveryOptionIsConsidered(t *testing.T) {
	considered := []string{
		"StartsAt", "ExpiresAt", "MaxClicks", "PasswordHash", "RedirectStatus", "ForwardQuery", "ForwardPath", "Rules",
		"Split", "Template", "Card", "FallbackURL",
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[store.Options]()) {
		if !field.Anonymous && !slices.Contains(considered, field.Name) {
			t.Errorf("decide in rule.go what a static export does with %s, and then add it here", field.Name)
		}
	}
}

func TestSplitsTemplatesCardsAndFallbacks(t *testing.T) {
	const fallback = "https://example.com/fallback"
	past := time.Now().Add(-time.Hour)
	links := []store.Link{
		{Options: store.Options{Extras: store.Extras{Split: []store.Split{{URL: secret, Percent: 50}}}}},
		{Options: store.Options{Extras: store.Extras{Template: true}}},
		{Options: store.Options{Extras: store.Extras{Card: &store.Card{Title: "A card"}, FallbackURL: fallback}}},
		{Options: store.Options{ExpiresAt: past, Extras: store.Extras{FallbackURL: fallback}}},
		{Options: store.Options{ExpiresAt: past, PasswordHash: store.Locked, Extras: store.Extras{FallbackURL: fallback}}},
		{Options: store.Options{ExpiresAt: past, Extras: store.Extras{FallbackURL: "https://blocked.example.com/"}}},
		{Deleted: true, Options: store.Options{Extras: store.Extras{FallbackURL: fallback}}},
		{Options: store.Options{Extras: store.Extras{Split: []store.Split{{URL: secret, Percent: 30}, {URL: "https://example.com/most", Percent: 70}}}}},
		{Options: store.Options{Extras: store.Extras{Split: []store.Split{{URL: "https://blocked.example.com/", Percent: 100}}}}},
		{Options: store.Options{Extras: store.Extras{Template: true, FallbackURL: fallback}}},
	}
	var file strings.Builder
	err := named("netlify").Write(&file, generated(len(links), func(n int, l *store.Link) error {
		l.Options, l.Deleted = links[n].Options, links[n].Deleted
		return nil
	}))
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"# /c0: its split is dropped, and everyone goes to its main destination", "/c0 https://example.com/ 301",
		"# /c1: left out, since its destination is a template",
		"# /c2: its card is dropped", "/c2 https://example.com/ 301",
		"# /c3: it is not active, and will always lead to its fallback", "/c3 " + fallback + " 302",
		"# /c4: left out, since it is expired", "# /c5: left out, since it is expired", "# /c6: left out, since it is deleted",
		"# /c7: its split is dropped, and everyone goes to its largest split, since its url has no visitors", "/c7 https://example.com/most 301",
		"# /c8: left out, since its destination is blocked",
		"# /c9: its template is dropped, and only its bare code leads to its fallback", "/c9 " + fallback + " 302",
	}
	if diff := cmp.Diff(want, strings.Split(strings.TrimSpace(file.String()), "\n")[1:]); diff != "" {
		t.Errorf("lines (-want +got):\n%s", diff)
	}
}

func TestAFieldOfALaterVersionClosesALink(t *testing.T) {
	site := generated(1, func(_ int, l *store.Link) error {
		l.URL, l.UnknownFields = secret, "\xf8\x01\x01"
		return nil
	})
	for _, format := range formats() {
		var file strings.Builder
		if err := named(format).Write(&file, site); err != nil || strings.Contains(file.String(), secret) {
			t.Errorf("%s: error %v, file %q", format, err, &file)
		}
	}
}

func TestMemoryDoesNotGrowWithTheLinks(t *testing.T) {
	const links = 100_000
	for _, format := range formats() {
		var heaps []int64
		site := generated(links, func(n int, l *store.Link) error {
			l.ForwardPath = n%2 == 0
			if n == 0 || n == links-1 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				heaps = append(heaps, int64(stats.HeapAlloc))
			}
			return nil
		})
		if err := named(format).Write(io.Discard, site); err != nil {
			t.Fatal(err)
		}
		if growth := slices.Max(heaps) - heaps[0]; growth > 1<<20 {
			t.Errorf("%s: the heap grew by %d bytes", format, growth)
		}
	}
}

func TestAZipHoldsMoreFilesThanSixteenBitsCount(t *testing.T) {
	var file strings.Builder
	if err := named("html").Write(&file, generated(66_000, unchanged)); err != nil {
		t.Fatal(err)
	}
	files := unzip(file.String()).File
	last := must(io.ReadAll(must(files[len(files)-1].Open())))
	if len(files) != 66_000 || !strings.Contains(string(last), "https://example.com/") {
		t.Errorf("the zip has %d files, and the last is %q", len(files), last)
	}
}

func TestAFailureEndsAnExport(t *testing.T) {
	broken := errors.New("broken")
	for _, format := range formats() {
		unreadable := generated(3, func(int, *store.Link) error { return broken })
		if err := named(format).Write(io.Discard, unreadable); !errors.Is(err, broken) {
			t.Errorf("%s: with unreadable links the error is %v", format, err)
		}
		reader, writer := io.Pipe()
		reader.CloseWithError(broken)
		var last int
		err := named(format).Write(writer, generated(100_000, func(n int, _ *store.Link) error {
			last = n
			return nil
		}))
		if !errors.Is(err, broken) || last > 10_000 {
			t.Errorf("%s: with a broken output the error is %v, after %d links", format, err, last)
		}
	}
}
