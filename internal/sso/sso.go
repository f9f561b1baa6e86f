// Package sso signs people in at an OpenID Connect provider, by the code flow with PKCE,
// state and nonce. It learns who they are, and leaves it to its caller whether they get in.
package sso

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"shorten/store"
)

// Config names a provider, and this server as its client.
type Config struct {
	Issuer       string
	ClientID     string
	ClientSecret string // empty for a public client
	Roles        []GroupRole
}

// An Attempt is one sign-in that is under way. The browser that began it must bring it
// back, and nobody else may see or forge it.
type Attempt struct {
	State    string // ties the provider's answer to this attempt
	Nonce    string // ties the ID token to this attempt
	Verifier string // the PKCE secret, without which the code cannot be exchanged
}

// ErrRefused marks a sign-in that the provider or its answer ruled out. Any other error
// means that the provider cannot be used just now, and its text calls the provider "it".
// No error holds a secret.
var ErrRefused = errors.New("the sign-in was refused")

// Begin returns the address to which the browser goes to sign in, and the attempt
// that Finish needs when the browser comes back.
func (p *Provider) Begin() (address string, attempt Attempt, err error) {
	discovery, err := p.discovered()
	if err != nil {
		return "", Attempt{}, err
	}
	attempt = Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	address = discovery.oauth.AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier))
	return address, attempt, nil
}

// Check fails with ErrRefused unless an answer belongs to the attempt and grants it. It
// costs no request.
func (a Attempt) Check(answer url.Values) error {
	switch {
	case a.State == "" || answer.Get("state") != a.State:
		return fmt.Errorf("%w: it was begun in another tab or browser, or took too long; begin it again", ErrRefused)
	case answer.Has("error"):
		return fmt.Errorf("%w: the provider answered %.60q", ErrRefused, answer.Get("error"))
	}
	return nil
}

// Finish returns who has signed in. answer is the query with which the browser came back.
func (p *Provider) Finish(ctx context.Context, attempt Attempt, answer url.Values) (store.ExternalPerson, error) {
	if err := attempt.Check(answer); err != nil {
		return store.ExternalPerson{}, err
	}
	discovery, err := p.discovered()
	if err != nil {
		return store.ExternalPerson{}, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	tokens, err := discovery.oauth.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(attempt.Verifier))
	if err != nil {
		return store.ExternalPerson{}, explainExchange(err)
	}
	rawIDToken, _ := tokens.Extra("id_token").(string) // If it is missing, Verify fails.
	idToken, err := discovery.provider.Verifier(&oidc.Config{ClientID: p.config.ClientID}).Verify(ctx, rawIDToken)
	if err != nil {
		return store.ExternalPerson{}, fmt.Errorf("its ID token cannot be verified: %.200s", err.Error())
	}
	if idToken.Nonce != attempt.Nonce || idToken.Subject == "" {
		return store.ExternalPerson{}, fmt.Errorf("%w: the provider's ID token is not for this sign-in", ErrRefused)
	}
	return p.personOf(ctx, discovery.provider, idToken, tokens)
}

// explainExchange says why the code could not be exchanged for tokens. It leaves out
// the body of the provider's answer, which may repeat the code or the client secret.
func explainExchange(err error) error {
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !answered:
		return err
	case refusal.ErrorCode == "invalid_grant":
		return fmt.Errorf("%w: its code is wrong, used or too old; begin it again", ErrRefused)
	case refusal.ErrorCode == "invalid_client" || refusal.ErrorCode == "unauthorized_client":
		return errors.New("it does not accept this server's client ID and secret")
	}
	return fmt.Errorf("it answered the request for a token with status %d and %.60q", refusal.Response.StatusCode, refusal.ErrorCode)
}
