package sso

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"shorten/store"
)

// claims are what an ID token or the userinfo endpoint says of a person.
type claims struct {
	Username      string   `json:"preferred_username"`
	Email         string   `json:"email"`
	EmailVerified *bool    `json:"email_verified"`
	Groups        []string `json:"groups"`
}

// personOf reads the ID token, and asks the userinfo endpoint for what that lacks.
// Authelia, for one, puts neither the email address nor the groups in the token.
func (p *Provider) personOf(ctx context.Context, provider *oidc.Provider, token *oidc.IDToken, tokens *oauth2.Token) (store.ExternalPerson, error) {
	var known claims
	if err := token.Claims(&known); err != nil {
		return store.ExternalPerson{}, fmt.Errorf("its ID token cannot be read: %w", err)
	}
	incomplete := known.EmailVerified == nil || p.config.wantsGroups() && known.Groups == nil
	if incomplete && provider.UserInfoEndpoint() != "" {
		more, err := userInfo(ctx, provider, token.Subject, tokens)
		if err != nil {
			return store.ExternalPerson{}, err
		}
		known.complete(more)
	}
	return store.ExternalPerson{
		// Google's tokens spell their issuer in two ways, so the configured one counts.
		Identity: store.Identity{Issuer: p.config.Issuer, Subject: token.Subject},
		Username: known.Username, GroupRole: p.config.roleOf(known.Groups),
		Email: known.Email, EmailVerified: known.EmailVerified != nil && *known.EmailVerified,
	}, nil
}

func userInfo(ctx context.Context, provider *oidc.Provider, subject string, tokens *oauth2.Token) (found claims, err error) {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		// The library's error quotes the answer, which may quote the access token.
		return found, errors.New("its userinfo endpoint gave no usable answer")
	}
	if info.Subject != subject {
		return found, errors.New("its userinfo endpoint describes another person than its ID token")
	}
	if err := info.Claims(&found); err != nil {
		return found, fmt.Errorf("the answer of its userinfo endpoint cannot be read: %w", err)
	}
	return found, nil
}

// complete fills in what is missing. An address and its verification come from one source.
func (c *claims) complete(more claims) {
	c.Username = cmp.Or(c.Username, more.Username)
	if c.EmailVerified == nil && more.Email != "" {
		c.Email, c.EmailVerified = more.Email, more.EmailVerified
	}
	if c.Groups == nil {
		c.Groups = more.Groups
	}
}
