package check_test

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/check"
	"shorten/internal/check/checktest"
	"shorten/internal/testbed"
	"shorten/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// A lab runs checks against an internet of its own.
type lab struct {
	*checktest.Internet
	t         *testing.T
	options   check.Options
	witnesses []string
	postponed int
}

func newLab(t *testing.T) *lab {
	internet := checktest.New(t)
	options := check.Options{Network: internet.Network(), Version: "1.2", Allow: checktest.Loopback(), Hosts: new(check.Hosts)}
	return &lab{Internet: internet, t: t, options: options}
}

func targetsOf(urls []string) (targets []check.Target) {
	for _, address := range urls {
		targets = append(targets, check.Target{CheckTarget: store.CheckTarget{URL: address}})
	}
	return targets
}

// run returns the saved results by their URLs.
func (l *lab) run(urls ...string) (map[string]store.Check, error) {
	saved := map[string]store.Check{}
	run := check.Run{
		Fetcher:   check.NewFetcher(l.options),
		Wanted:    func(context.Context, check.Target) bool { return true },
		Witnesses: func(context.Context) ([]check.Target, error) { return targetsOf(l.witnesses), nil },
		Save: func(_ context.Context, findings []store.Finding) error {
			for _, f := range findings {
				saved[f.URL] = f.Check
			}
			return nil
		},
	}
	defer run.Fetcher.Close()
	err := run.Check(l.t.Context(), targetsOf(urls))
	if run.Postponed > 0 {
		l.postponed = run.Postponed
	}
	return saved, err
}

func (l *lab) one(address string) store.Check {
	l.t.Helper()
	saved, err := l.run(address)
	must(l.t, err)
	return saved[address]
}

func (l *lab) want(address string, state store.CheckState, reason string) {
	l.t.Helper()
	if got := l.one(address); got.State != state || !strings.Contains(got.Reason, reason) {
		l.t.Errorf("%s is %s (%s), not %s (%s)", address, got.State, got.Reason, state, reason)
	}
}

func via(status int, location string) string {
	return fmt.Sprintf("/old?status=%d&Location=%s", status, url.QueryEscape(location))
}

func TestAnswers(t *testing.T) {
	l := newLab(t)
	site := l.Site("site.test", checktest.Pages)
	for state, queries := range map[store.CheckState]string{
		store.CheckOK:      "status=200 status=204 title=Just+a+moment+of+your+time",
		store.CheckFailing: "status=404 status=410 status=500 status=503 status=522",
		store.CheckUnknown: "status=401 status=403 status=429&Retry-After=0 status=400 status=405 status=451 status=999 status=301 " +
			"status=503&Cf-Mitigated=challenge status=202&X-Amzn-Waf-Action=challenge status=503&title=Just+a+moment... title=Robot+Check",
	} {
		for query := range strings.FieldsSeq(queries) {
			l.want(site+"/page?"+query, state, "")
		}
	}
}

func TestErrors(t *testing.T) {
	l := newLab(t)
	l.want("http://gone.test/", store.CheckFailing, "does not resolve")
	l.want(l.Site("rude.test", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), store.CheckUnknown, "broke")
	l.want(l.Site("loop.test", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusFound) }), store.CheckUnknown, "too often")

	var calls atomic.Int32
	l.want(l.Site("hiccup.test", func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
	}), store.CheckOK, "")

	secure := httptest.NewUnstartedServer(http.HandlerFunc(checktest.Pages))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	l.want(secure.URL, store.CheckFailing, "certificate")
	l.options.Roots = x509.NewCertPool()
	l.options.Roots.AddCert(secure.Certificate())
	l.want(secure.URL, store.CheckOK, "")
	l.want(strings.Replace(secure.URL, "127.0.0.1", "rude.test", 1), store.CheckFailing, "certificate")
	secure.Close()
	l.want(secure.URL, store.CheckFailing, "no connection")

	l.options.Timeout = 100 * time.Millisecond
	l.want(l.Site("slow.test", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }), store.CheckFailing, "in time")
}

func TestMoves(t *testing.T) {
	l := newLab(t)
	site, other := l.Site("site.test", checktest.Pages), l.Site("other.test", checktest.Pages)
	for path, want := range map[string]string{
		via(301, "/new"):                    "moved " + site + "/new",
		via(308, other+"/new?a=1"):          "moved " + other + "/new?a=1",
		via(301, "/new") + "#part":          "moved " + site + "/new#part",
		via(301, "/new#theirs") + "#ours":   "moved " + site + "/new#theirs",
		via(301, via(301, "/new")):          "moved " + site + "/new",
		via(301, via(302, "/sign-in")):      "moved " + site + via(302, "/sign-in"),
		via(302, "/new"):                    "ok ",
		via(307, via(301, "/new")):          "ok ",
		via(301, "/new?status=404"):         "failing ",
		via(301, "/new?status=403"):         "unknown ",
		via(301, "/"):                       "unknown ",
		via(301, other):                     "unknown ",
		via(301, "/en-us/"):                 "unknown ",
		via(301, "/index.html?from=old"):    "unknown ",
		via(301, via(302, "/")):             "unknown ",
		via(301, "file:///nothing"):         "unknown ",
		"/?status=301&Location=/":           "unknown ",
		"/?status=301&Location=/%3Fpage=7":  "moved " + site + "/?page=7",
		"/?status=301&Location=/new/design": "moved " + site + "/new/design",
	} {
		got := l.one(site + path)
		equal(t, path, string(got.State)+" "+got.MovedTo, want)
	}
	front := l.Site("front.test", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other, http.StatusMovedPermanently) })
	equal(t, "a front page's move", l.one(front+"/").MovedTo, other+"/")
}

func TestWhatAMoveDoesToTheQuery(t *testing.T) {
	l := newLab(t)
	for _, c := range []struct{ from, location, want string }{
		{"/a/page", "/login?next=/a/page", ""},
		{"/a/page/", "/login?a=1&back=https%3A%2F%2Fsite.test%2Fa%2Fpage", ""},
		{"/caf%C3%A9", "/login?next=%2Fcaf%25C3%25A9", ""},
		{"/", "/login?next=%2F", ""},
		{"/a?ref=/a", "/new?ref=/a", "/new?ref=/a"},
		{"/a?utm_source=x%20y&id=1&utm_medium=z#part", "/new?b=2", "/new?b=2&utm_source=x%20y&utm_medium=z#part"},
		{"/a?utm_source=x&utm_medium=z", "/new?utm_source=theirs", "/new?utm_source=theirs&utm_medium=z"},
		{"/a?utm_source=x", "/a", ""},
		{"/?utm_source=x", "/home", "/home?utm_source=x"},
	} {
		site := l.Site("site.test", func(w http.ResponseWriter, r *http.Request) {
			if r.RequestURI != c.location {
				http.Redirect(w, r, c.location, http.StatusMovedPermanently)
			}
		})
		want := "ok "
		if c.want != "" {
			want = "moved " + site + c.want
		}
		got := l.one(site + c.from)
		equal(t, c.from, string(got.State)+" "+got.MovedTo, want)
	}
}

func TestTitles(t *testing.T) {
	l := newLab(t)
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html", "<meta charset=utf-8><TITLE>\n  Grüße &amp;\t<b>more </TITLE>", "Grüße & <b>more"},
		{"text/html; charset=windows-1251", "<title>\xcc\xe8\xf0</title>", "Мир"},
		{"text/html; charset=utf-8", "<title>a\x1b[2J\u202eb\xff</title>", "a [2J b\ufffd"},
		{"text/html", "<script>'<title>no</title>'</script><body><svg><title>icon</title>", ""},
		{"text/html", "<title>" + strings.Repeat("x", 5000), strings.Repeat("x", 200)},
		{"text/html", strings.Repeat(" ", 1<<20) + "<title>too deep</title>", ""},
		{"application/pdf", "<title>no page</title>", ""},
	} {
		got := l.one(l.Site("site.test", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.contentType)
			_, _ = io.WriteString(w, c.body)
		}))
		equal(t, fmt.Sprintf("%.60q", c.body), []string{string(got.State), got.Title}, []string{"ok", c.want})
	}
	l.want(l.Site("endless.test", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		for r.Context().Err() == nil {
			_, _ = w.Write(make([]byte, 4096))
		}
	}), store.CheckOK, "")
}

func TestWhatIsSent(t *testing.T) {
	l := newLab(t)
	site := l.Site("site.test", checktest.Pages)
	private := strings.Replace(site, "//", "//name:secret@", 1)
	l.want(private+via(301, private+"/new")+"&Set-Cookie=a=b", store.CheckOK, "")
	l.want(private+"/page?status=404", store.CheckUnknown, "password")
	for _, r := range l.Requests() {
		equal(t, "the method", r.Method, http.MethodGet)
		equal(t, "private headers", r.Header.Get("Cookie")+r.Header.Get("Authorization")+r.Referer(), "")
		equal(t, "our name", strings.Contains(r.UserAgent(), "shorten/1.2"), true)
	}
	const odd = "/a%2Fb/[c]|d?e=%zz"
	l.one(site + odd + "#fragment")
	equal(t, "the path", l.Requests()[3].RequestURI, odd)
}

func TestPrivateAddresses(t *testing.T) {
	l := newLab(t)
	site := l.Site("site.test", checktest.Pages)
	l.options.Allow = nil
	l.want(site, store.CheckUnknown, "private")
	l.want(strings.Replace(site, "site.test", "127.0.0.1", 1), store.CheckUnknown, "private")
	equal(t, "requests", l.Paths(), nil)

	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil {
		testbed.Skip(t, "this system has one loopback address")
	}
	inner := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a redirect has reached an address that is not allowed")
	})}}
	inner.Start()
	defer inner.Close()
	l.options.Allow = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
	l.want(site+via(302, inner.URL), store.CheckUnknown, "private")
	equal(t, "requests", l.Paths(), []string{"/old"})
}

func TestPace(t *testing.T) {
	const each, interval = 4, 30 * time.Millisecond
	l := newLab(t)
	l.options.HostInterval = interval
	var busy atomic.Int32
	site := l.Site("site.test", func(http.ResponseWriter, *http.Request) {
		defer busy.Add(-1)
		if busy.Add(1) > 1 {
			t.Error("the host is asked two things at once")
		}
		time.Sleep(interval / 3)
	})
	started := time.Now()
	var runs sync.WaitGroup
	for _, prefix := range []string{site + "/", l.Site("other.test", checktest.Pages) + via(302, site+"/")} {
		var urls []string
		for i := range each {
			urls = append(urls, fmt.Sprint(prefix, i))
		}
		runs.Go(func() {
			if saved, err := l.run(urls...); err != nil || len(saved) != each {
				t.Errorf("saved %v: %v", saved, err)
			}
		})
	}
	runs.Wait()
	if took := time.Since(started); took < (2*each-1)*interval {
		t.Errorf("two runs have asked one host %d times in %v", 2*each, took)
	}
}

func TestRetryAfter(t *testing.T) {
	l := newLab(t)
	var first time.Time
	l.want(l.Site("brief.test", func(w http.ResponseWriter, _ *http.Request) {
		if first.IsZero() {
			first = time.Now()
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		} else if time.Since(first) < time.Second {
			t.Error("the pause was cut short")
		}
	}), store.CheckOK, "")

	for i, until := range []string{"3600", "99999999999999999999", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		site, before := l.Site(fmt.Sprintf("long%d.test", i), checktest.Pages), len(l.Requests())
		busy := site + "/busy?status=429&Retry-After=" + url.QueryEscape(until)
		saved, err := l.run(busy, site+"/a", site+"/b")
		must(t, err)
		equal(t, "saved and postponed", []any{len(saved), saved[busy].State, l.postponed}, []any{1, store.CheckUnknown, 2})
		equal(t, "a later run", l.one(site+"/c").State, "")
		equal(t, "requests", l.Paths()[before:], []string{"/busy"})
	}
}

func TestOutage(t *testing.T) {
	l := newLab(t)
	var sound, gone []string
	for i := range 10 {
		sound = append(sound, l.Site(fmt.Sprintf("site%d.test", i), checktest.Pages))
		gone = append(gone, fmt.Sprintf("http://gone%d.test/", i))
	}
	six := func(site, query string) (urls []string) {
		for i := range 6 {
			urls = append(urls, fmt.Sprintf("%s/%d%s", site, i, query))
		}
		return urls
	}
	deadSite := six("http://gone.test", "")
	var erring []string
	for _, site := range sound {
		erring = append(erring, site+"/?status=500")
	}
	for _, c := range []struct {
		name            string
		down            bool
		urls, witnesses []string
		saved           int
		outage          bool
	}{
		{name: "the first run", down: true, urls: sound, outage: true},
		{name: "a later run", down: true, urls: sound, witnesses: sound, outage: true},
		{name: "one link", down: true, urls: sound[:1], witnesses: sound, outage: true},
		{name: "one other host is known", down: true, urls: sound[:1], witnesses: sound[1:2], outage: true},
		{name: "both known hosts", down: true, urls: sound[:2], witnesses: sound[:2], outage: true},
		{name: "all but one", urls: append(sound[:1:1], gone...), saved: 11},
		{name: "one dead site", urls: deadSite, witnesses: sound[:1], saved: 6},
		{name: "the only site", urls: deadSite, witnesses: deadSite, saved: 6},
		{name: "many dead sites and one known host", urls: gone, witnesses: sound[:1], saved: 10},
		{name: "one site with errors", urls: six(sound[0], "?status=500"), saved: 6},
		{name: "many sites with errors", urls: erring, witnesses: erring, saved: 10},
		{name: "half", urls: append(sound[:10:10], gone...), saved: 20},
		{name: "only the broken links", urls: gone, witnesses: sound, saved: 10},
		{name: "too few to tell", urls: gone[:2], saved: 2},
	} {
		l.SetDown(c.down)
		l.witnesses = c.witnesses
		saved, err := l.run(c.urls...)
		equal(t, c.name, []any{len(saved), errors.Is(err, check.ErrNetworkDown)}, []any{c.saved, c.outage})
	}
}
