package web_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"shorten/internal/api"
	"shorten/internal/sso"
	"shorten/internal/testbed"
	"shorten/server"
	"shorten/server/servertest"
	"shorten/store"
)

const clientSecret = "a secret: with+signs/"

// A provider is npm's oidc-provider.
type provider struct {
	issuer, accountsFile string
	accounts             map[string]account
}

type account struct {
	Username string   `json:"preferred_username,omitempty"`
	Email    string   `json:"email,omitempty"`
	Verified bool     `json:"email_verified"`
	Groups   []string `json:"groups,omitempty"`
}

func (p *provider) start(t *testing.T, redirectURL string) {
	t.Helper()
	node := exec.Command(testbed.Need(t, "node"), "provider.mjs", p.issuer, redirectURL, clientSecret, p.accountsFile)
	node.Dir, node.Stderr = testbed.InstallNPM(t, "testdata/provider"), t.Output()
	must(t, node.Start())
	t.Cleanup(func() {
		must(t, node.Process.Kill())
		_ = node.Wait() // It reports the kill.
	})
}

func (p *provider) set(t *testing.T, subject string, a account) {
	t.Helper()
	p.accounts[subject] = a
	text, err := json.Marshal(p.accounts)
	must(t, err)
	must(t, os.WriteFile(p.accountsFile, text, 0o600))
}

// startBehindBalancer starts a site below a sub-path of localhost. On PostgreSQL it has two
// nodes, and a sign-on always comes back to the one that did not begin it.
func startBehindBalancer(t *testing.T, config sso.Config) (s *site, base string) {
	t.Helper()
	balancer := httptest.NewUnstartedServer(nil)
	base = "http://" + strings.Replace(balancer.Listener.Addr().String(), "127.0.0.1", "localhost", 1) + "/s"
	options := servertest.Options{BaseURLs: []string{base}, Configure: func(c *server.Config) { c.SignOn = config }}
	var other *site
	if onPostgreSQL() {
		database := newDatabase(t)
		options.Store = openNode(t, database)
		s = start(t, options)
		options.Store, options.Admin = openNode(t, database), s.Admin
		other = start(t, options)
	} else {
		s = start(t, options)
		other = s
	}
	balancer.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		node := s
		if strings.HasSuffix(r.In.URL.Path, "/oidc") || strings.HasSuffix(r.In.URL.Path, "/prompt") {
			node = other
		}
		r.Out.URL.Scheme, r.Out.URL.Host = "http", strings.TrimPrefix(node.URL, "http://")
	}}
	balancer.Start()
	t.Cleanup(balancer.Close)
	return s, base
}

// openLocalhostTab opens a tab that also reaches localhost, which is another site than 127.0.0.1.
func openLocalhostTab(t *testing.T) *tab {
	t.Helper()
	return openTab(t, chromedp.Flag("host-resolver-rules", "MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
}

func (b *tab) forgetCookies() {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, network.ClearBrowserCookies, struct{}{})
	must(b.t, err)
}

// signedInAs returns the name in the page's bar, or else the refusal that the page shows.
func (b *tab) signedInAs() string {
	b.t.Helper()
	return b.eval("(" + element(".account bdi") + " ?? " + element(".alert:not([hidden])") + ").textContent")
}

// roles returns the role of each user.
func (s *site) roles() map[string]store.Role {
	s.t.Helper()
	users, _, err := s.Store.Users(s.t.Context(), "", "", 100)
	must(s.t, err)
	roles := map[string]store.Role{}
	for _, u := range users {
		roles[u.Name] = u.Role
	}
	return roles
}

func TestSingleSignOn(t *testing.T) {
	p := &provider{"http://" + testbed.FreeAddress(t), filepath.Join(t.TempDir(), "accounts.json"), map[string]account{}}
	config := sso.Config{Issuer: p.issuer, ClientID: "shorten", ClientSecret: clientSecret, Roles: []sso.GroupRole{
		{Group: "staff", Role: store.RoleMember}, {Group: "ops", Role: store.RoleAdmin},
	}}
	s, base := startBehindBalancer(t, config)
	b := openLocalhostTab(t)
	step := func(name string, run func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			b.t, s.t = t, t
			b.forgetCookies()
			run(t)
		})
	}
	signOnHere := func(subject string) {
		b.leave(click("#sign-on"))
		b.fill("[name=password]", "any")
		b.leave(keys("[name=login]", subject+kb.Enter))
	}
	signOn := func(subject string, a account) string {
		p.set(b.t, subject, a)
		b.forgetCookies()
		b.open(base + "/-/links?q=x")
		signOnHere(subject)
		return b.signedInAs()
	}
	refused := func(subject string, a account, reason string) {
		b.t.Helper()
		before := s.roles()
		if got := signOn(subject, a); !strings.Contains(got, reason) {
			b.t.Errorf("%s was told %q, which lacks %q", subject, got, reason)
		}
		equal(b.t, "users", s.roles(), before)
	}

	step("a provider that is down stops nothing else", func(t *testing.T) {
		b.open(base + "/-/login")
		b.leave(click("#sign-on"))
		equal(t, "says that it is down", strings.Contains(b.signedInAs(), "is down"), true)
		b.signIn(s)
		equal(t, "owner", b.signedInAs(), store.LocalName)
	})
	p.start(t, base+"/-/oidc/callback")
	testbed.Eventually(t, "the provider is found", func() bool {
		time.Sleep(time.Second) // Each failure is a line in the log.
		response, err := testbed.Client().Get(base + "/-/oidc")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusSeeOther
	})

	step("an admin adds a person by a verified address", func(t *testing.T) {
		_, err := s.AddUser(t.Context(), s.Owner, api.UserFields{Name: new("ana"), Role: new(store.RoleEdit), Email: new("ana@example.com")})
		must(t, err)
		refused("world", account{Email: "world@example.com", Verified: true, Groups: []string{"other"}}, "no admin has added")
		refused("1", account{Email: "ana@example.com"}, "has not verified")
		equal(t, "user", signOn("1", account{Email: "Ana@example.com", Verified: true}), "ana")
		equal(t, "page", b.eval("location.href"), base+"/-/links?q=x")
		equal(t, "user with a new address", signOn("1", account{Email: "new@example.com", Groups: []string{"ops"}}), "ana")
		refused("heir", account{Email: "ana@example.com", Verified: true}, "another account")
		equal(t, "users", s.roles(), map[string]store.Role{"ana": store.RoleEdit})
	})
	step("groups give a role at each sign-in, for a day", func(t *testing.T) {
		equal(t, "user with a taken name", signOn("2", account{Username: "ana", Groups: []string{"staff", "ops"}}), "ana-2")
		equal(t, "role", s.roles()["ana-2"], store.RoleAdmin)
		signOn("2", account{Groups: []string{"staff"}})
		equal(t, "lowered role", s.roles()["ana-2"], store.RoleMember)

		u, err := s.Store.UserByName(t.Context(), "ana-2")
		must(t, err)
		equal(t, "access ends within a day", u.Until.After(time.Now()) && time.Until(u.Until) <= 24*time.Hour, true)
		_, err = s.Store.EditUser(t.Context(), store.LocalAdmin(), u.ID, func(u *store.User) error {
			u.Until = time.Now()
			return nil
		})
		must(t, err)
		b.open(base + "/-/links")
		equal(t, "page a day later", b.text("h1"), "Sign in")
		refused("2", account{}, "no longer in a group")
	})
	step("a form outlasts the sign-on", func(t *testing.T) {
		b.signIn(s)
		b.fill("#url", "https://example.com/typed")
		b.forgetCookies()
		b.leave(click(".paste button"))
		signOnHere("1")
		b.leave(click("#resume"))
		equal(t, "typed", b.eval(element("#url")+".value"), "https://example.com/typed")
	})
	step("an answer counts only for the attempt that asked for it", func(t *testing.T) {
		begin := func(u *user) url.Values {
			address, err := url.Parse(u.get("/s/-/oidc").want(http.StatusSeeOther).Location())
			must(t, err)
			return address.Query()
		}
		u, callback := s.visitor(), "/s/-/oidc/callback?state="
		testbed.Eventually(t, "this node finds the provider", func() bool { return u.get("/s/-/oidc").Status == http.StatusSeeOther })
		asked := begin(u)
		equal(t, "PKCE", asked.Get("code_challenge_method"), "S256")
		s.visitor().get(callback+asked.Get("state")+"&code=x").want(http.StatusUnauthorized, "another tab or browser")
		u.get(callback+"other&code=x").want(http.StatusUnauthorized, "another tab or browser")
		u.get(callback+asked.Get("state")+"&error=access_denied").want(http.StatusUnauthorized, "access_denied")
		u.get(callback+asked.Get("state")+"&code=x").want(http.StatusUnauthorized, "wrong, used or too old")
		equal(t, "session", u.cookies["shorten_session"], "")

		// The provider's real answers to requests whose nonce or PKCE challenge is another attempt's.
		for name, reason := range map[string]string{"nonce": "not for this sign-in", "code_challenge": "wrong, used or too old"} {
			b.forgetCookies()
			b.open(base + "/-/login")
			mixed := begin(u)
			mixed.Set(name, asked.Get(name))
			b.open(p.issuer + "/auth?" + mixed.Encode())
			b.fill("[name=password]", "any")
			b.leave(keys("[name=login]", "1"+kb.Enter))
			u.get(b.eval("location.pathname + location.search")).want(http.StatusUnauthorized, reason)
		}

		state := begin(u).Get("state")
		testbed.Eventually(t, "wrong codes are limited", func() bool { return u.get(callback+state+"&code=x").Status == http.StatusTooManyRequests })
	})
}
