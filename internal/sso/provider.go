package sso

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const (
	requestTimeout = 10 * time.Second
	maxAnswer      = 1 << 20

	// How long the result of a discovery is kept. Visitors cannot cause more of them.
	discoveryLife = time.Hour
	failureLife   = 2 * time.Second
)

// A Provider is an OpenID Connect provider. It is first contacted when somebody signs in,
// so a server starts while its provider is down. It is safe for concurrent use.
type Provider struct {
	config      Config
	redirectURL string
	client      *http.Client

	mu      sync.Mutex // held during a discovery
	found   *discovery
	err     error
	expires time.Time
}

// A discovery is what a provider has published about itself.
type discovery struct {
	provider *oidc.Provider
	oauth    oauth2.Config
}

// New returns a provider, without contacting it. It sends browsers back to redirectURL.
func New(config Config, redirectURL string) *Provider {
	return &Provider{config: config, redirectURL: redirectURL, client: &http.Client{Timeout: requestTimeout, Transport: boundedTransport{}}}
}

// boundedTransport limits the size of answers, which the library reads whole.
type boundedTransport struct{}

func (boundedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	}
	return response, err
}

func (p *Provider) discovered() (*discovery, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Now().After(p.expires) {
		p.found, p.err = p.discover()
		life := discoveryLife
		if p.err != nil {
			life = failureLife
		}
		p.expires = time.Now().Add(life)
	}
	return p.found, p.err
}

// discover takes no request's context, because other requests wait for its result.
func (p *Provider) discover() (*discovery, error) {
	provider, err := oidc.NewProvider(oidc.ClientContext(context.Background(), p.client), p.config.Issuer)
	if mismatch, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
		return nil, fmt.Errorf("it calls itself %.200q, which --oidc-issuer must match exactly", mismatch.Discovered)
	}
	if err != nil {
		return nil, fmt.Errorf("its configuration cannot be fetched: %.200s", err.Error())
	}
	var offered struct {
		Scopes      []string `json:"scopes_supported"`
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	if err := provider.Claims(&offered); err != nil {
		return nil, fmt.Errorf("its configuration cannot be read: %w", err)
	}
	oauth := oauth2.Config{
		ClientID: p.config.ClientID, ClientSecret: p.config.ClientSecret, RedirectURL: p.redirectURL,
		Endpoint: provider.Endpoint(), Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
	}
	// No standard has this scope, and some providers refuse one that they do not know.
	if p.config.wantsGroups() && slices.Contains(offered.Scopes, "groups") {
		oauth.Scopes = append(oauth.Scopes, "groups")
	}
	// Left to guess, the library would send a refused code twice.
	oauth.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	takesBasic := offered.AuthMethods == nil || slices.Contains(offered.AuthMethods, "client_secret_basic")
	if takesBasic && p.config.ClientSecret != "" {
		oauth.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
	}
	return &discovery{provider, oauth}, nil
}
