package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"shorten/internal/api"
	"shorten/internal/sso"
	"shorten/store"
)

// addAuthenticator gives the tab Chromium's virtual authenticator, whose user agrees to everything.
func (b *tab) addAuthenticator() webauthn.AuthenticatorID {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, webauthn.Enable, webauthn.EnableParams{})
	must(b.t, err)
	added, err := chromedp.Call(b.ctx, webauthn.AddVirtualAuthenticator, webauthn.AddVirtualAuthenticatorParams{
		Options: &webauthn.VirtualAuthenticatorOptions{
			Protocol: "ctap2", Transport: "internal",
			HasResidentKey: true, HasUserVerification: true, IsUserVerified: true, AutomaticPresenceSimulation: true,
		},
	})
	must(b.t, err)
	return added.AuthenticatorID
}

func TestPasskeys(t *testing.T) {
	s, base := startBehindBalancer(t, sso.Config{})
	b := openLocalhostTab(t)
	b.open(base + "/-/login")
	authenticator := b.addAuthenticator()
	add := func(name string) {
		b.open(base + "/-/passkeys")
		b.leave(keys("#name", name+kb.Enter))
		equal(t, "passkeys", b.text(".rows .short"), name)
	}
	signIn := func() string {
		b.forgetCookies()
		b.open(base + "/-/links?q=x")
		b.leave(click("#use-passkey"))
		return b.signedInAs()
	}
	says := func(got, reason string) {
		t.Helper()
		if !strings.Contains(got, reason) {
			t.Errorf("the page says %q, which lacks %q", got, reason)
		}
	}
	refusedByScript := func(typed, reason string) {
		t.Helper()
		b.open(base + "/-/passkeys")
		b.do(keys("#name", typed+kb.Enter))
		b.await(element("#passkey-alert") + ".textContent")
		says(b.text("#passkey-alert"), reason)
	}
	override := func(bits webauthn.SetResponseOverrideBitsParams) {
		bits.AuthenticatorID = authenticator
		_, err := chromedp.Call(b.ctx, webauthn.SetResponseOverrideBits, bits)
		must(t, err)
	}

	b.signIn(s)
	refusedByScript(" ", "needs a name")
	add("laptop")
	refusedByScript("again", "already")
	equal(t, "the lone owner", signIn(), store.LocalName)
	equal(t, "page", b.eval("location.href"), base+"/-/links?q=x")

	override(webauthn.SetResponseOverrideBitsParams{IsBogusSignature: new(true)})
	says(signIn(), "refused")
	override(webauthn.SetResponseOverrideBitsParams{IsBadUV: new(true)})
	says(signIn(), "refused")
	override(webauthn.SetResponseOverrideBitsParams{})

	// One answer is sent twice, with its challenge's cookie.
	b.open(base + "/-/login")
	answer := b.eval("getPasskey(useButton.form).then(serialize)")
	s.visitor().do(http.MethodPost, "/s/-/login", url.Values{"passkey": {answer}}.Encode()).want(http.StatusBadRequest, "took too long")
	send := "fetch('login', {method: 'POST', body: new URLSearchParams({passkey: `" + answer + "`})}).then((response) => response.status)"
	equal(t, "statuses", []string{b.eval(send), b.eval(send)}, []string{"200", "401"})

	b.open(base + "/-/passkeys")
	b.do(click(".confirm summary"))
	b.leave(click("[name=remove]"))
	says(signIn(), "has been removed")

	_, err := chromedp.Call(b.ctx, webauthn.ClearCredentials, webauthn.ClearCredentialsParams{AuthenticatorID: authenticator})
	must(t, err)
	addAna := func() store.User {
		ana, err := s.Store.AddUser(t.Context(), store.LocalAdmin(), store.User{Name: "ana", Role: store.RoleMember})
		must(t, err)
		return ana
	}
	ana := addAna()
	ticket, err := s.Store.IssueTicket(t.Context(), ana.Actor())
	must(t, err)
	b.open(base + "/-/login?ticket=" + ticket)
	b.leave(click("#sign-in"))
	add("phone")
	equal(t, "a user", signIn(), "ana")
	owners, err := s.Passkeys(t.Context(), s.Owner)
	must(t, err)
	equal(t, "the owner's passkeys", len(owners), 0)

	_, err = s.RemoveUser(t.Context(), s.Owner, api.UserRef{Name: "ana"}, "")
	must(t, err)
	addAna()
	says(signIn(), "passkey")
	equal(t, "page for a removed user", b.text("h1"), "Sign in")
}

func TestPasskeysSayWhereTheyCannotWork(t *testing.T) {
	for base, reason := range map[string]string{"http://127.0.0.1:{port}": "is a number", "http://s.example.com": "only with HTTPS"} {
		s := start(t, hosted(base))
		equal(t, "buttons", len(s.visitor().get("/-/login").all("id", "use-passkey")), 0)
		s.signIn(s.Admin).get("/-/passkeys").want(http.StatusOK, reason)
	}
}

func TestMalformedPasskeysChangeNothing(t *testing.T) {
	s := start(t, hosted("https://s.example.com"))
	s.visitor().do(http.MethodPost, "/-/passkeys/prompt", "name=x").want(http.StatusUnauthorized)
	member, visitor := s.signIn(s.Admin), s.visitor()
	member.do(http.MethodPost, "/-/passkeys/prompt", "name=x").want(http.StatusOK)
	visitor.do(http.MethodPost, "/-/login/prompt", "").want(http.StatusOK)
	for _, answer := range []string{"x", "{}", "null", `{"id":"AA","rawId":"AA","type":"public-key","response":{}}`} {
		body := url.Values{"name": {"x"}, "passkey": {answer}}.Encode()
		member.do(http.MethodPost, "/-/passkeys", body).want(http.StatusBadRequest, "refused")
		page := visitor.do(http.MethodPost, "/-/login", body).want(http.StatusUnauthorized, "refused")
		equal(t, "answers that are kept for the next try", len(page.all("name", "passkey")), 0)
	}
	member.get("/-/passkeys").submit("Add a passkey", "name", "x").want(http.StatusBadRequest, "JavaScript")
	for _, hash := range []string{"", "\x00", "\xff", strings.Repeat("a", 2000)} {
		member.do(http.MethodPost, "/-/passkeys", url.Values{"remove": {hash}}.Encode()).want(http.StatusNotFound, "has been removed")
	}
	equal(t, "passkeys", len(member.get("/-/passkeys").all("name", "remove")), 0)
}
