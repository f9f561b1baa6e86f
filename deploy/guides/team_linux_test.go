package guides_test

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
)

func testSignOn(r *reader) {
	const issuer = "http://127.0.0.1:9000"
	accounts := deploytest.Write(r.t, filepath.Join(r.home, "accounts.json"), `{
		"support": {"preferred_username": "support", "groups": ["staff"]},
		"on-call": {"preferred_username": "on-call", "groups": ["ops"]},
		"press":   {"email": "press@example.com", "email_verified": true},
		"guest":   {"preferred_username": "guest", "groups": ["visitors"]}
	}`)
	provider := exec.Command(testbed.Need(r.t, "node"), "provider.mjs", issuer, site+"/-/oidc/callback", "the-secret-from-the-provider", accounts)
	provider.Dir = os.Getenv("PROVIDER")
	deploytest.Start(r.t, provider, "")
	testbed.Eventually(r.t, "the provider listens", func() bool {
		_, err := r.Try(http.MethodGet, issuer, "")
		return err == nil
	})
	signOn := func(account string) (signedIn bool) {
		browser := r.newBrowser()
		form := browser.open(site + "/-/oidc")
		browser.submit(form.address, url.Values{"prompt": {"login"}, "login": {account}, "password": {"any"}})
		return strings.Contains(browser.open(site+"/-/links").text, "example.com/a/long/page")
	}

	r.fillIn("https://auth.example.com", issuer)
	r.next()
	deploytest.Expect(r.t, "the mode of the file with the secret", r.run("stat -c %a /etc/default/shorten"), "600")
	for account, want := range map[string]bool{"support": true, "on-call": true, "press": false, "guest": false} {
		deploytest.Expect(r.t, account+" gets in", signOn(account), want)
	}

	r.expectText(squeeze(r.next()), "support member", "on-call admin", "press edit")
	deploytest.Expect(r.t, "press gets in once added", signOn("press"), true)
}

// A browser follows redirects and keeps cookies.
type browser struct {
	r      *reader
	client *http.Client
}

// A page is where a browser has arrived.
type page struct{ address, text string }

func (r *reader) newBrowser() browser {
	jar, err := cookiejar.New(nil)
	deploytest.Must(r.t, err)
	return browser{r, &http.Client{Jar: jar, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: r.Roots}}}}
}

func (b browser) open(address string) page { return b.read(b.client.Get(address)) }

func (b browser) submit(address string, form url.Values) page {
	return b.read(b.client.PostForm(address, form))
}

func (b browser) read(response *http.Response, err error) page {
	deploytest.Must(b.r.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	deploytest.Must(b.r.t, err)
	return page{response.Request.URL.String(), string(text)}
}
