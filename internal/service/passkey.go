package service

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"shorten/internal/api"
	"shorten/internal/passkey"
	"shorten/store"
)

// passkeySite returns the default domain, to which all passkeys are bound.
func (s *Service) passkeySite() (passkey.Site, error) {
	site, err := passkey.NewSite(s.config.Domains[0].BaseURL)
	if err != nil {
		return site, store.Refuse(store.ErrConflict, "%v", err)
	}
	return site, nil
}

// CheckPasskeys says why passkeys cannot work at this server's address, or returns nil.
func (s *Service) CheckPasskeys() error {
	_, err := s.passkeySite()
	return err
}

// handlePrefix starts the handle of each account, which goes on with its Principal. An
// authenticator keeps one passkey for a host and a handle, and servers may share a host.
func (s *Service) handlePrefix() []byte {
	key := s.store.DerivedKey("passkey handles")
	return key[:8]
}

// Passkeys returns the caller's passkeys.
func (s *Service) Passkeys(ctx context.Context, who Caller) ([]store.Passkey, error) {
	if err := who.Need(store.RoleCreate, store.RoleRead); err != nil {
		return nil, err
	}
	return s.store.Passkeys(ctx, who.Actor)
}

func (s *Service) passkeyAccount(ctx context.Context, who Caller) (passkey.Site, passkey.Account, error) {
	existing, err := s.Passkeys(ctx, who)
	if err != nil {
		return passkey.Site{}, passkey.Account{}, err
	}
	holder, err := who.Principal()
	if err != nil {
		return passkey.Site{}, passkey.Account{}, err
	}
	account := passkey.Account{Handle: slices.Concat(s.handlePrefix(), []byte(holder)), Name: who.Name}
	for _, p := range existing {
		account.Credentials = append(account.Credentials, p.Credential)
	}
	site, err := s.passkeySite()
	return site, account, err
}

// PromptNewPasskey returns the prompt that makes a passkey for the caller. It refuses what
// AddPasskey would, so that no authenticator is left with a passkey that opens nothing.
func (s *Service) PromptNewPasskey(ctx context.Context, who Caller, name string) (passkey.Prompt, error) {
	site, account, err := s.passkeyAccount(ctx, who)
	if err != nil {
		return passkey.Prompt{}, err
	}
	if err := store.CheckNewPasskey(name, len(account.Credentials)); err != nil {
		return passkey.Prompt{}, err
	}
	return site.BeginAdding(account)
}

// AddPasskey stores the passkey in a browser's answer to PromptNewPasskey.
func (s *Service) AddPasskey(ctx context.Context, who Caller, name string, challenge passkey.Challenge, answer string) error {
	site, account, err := s.passkeyAccount(ctx, who)
	if err != nil {
		return err
	}
	credential, err := site.FinishAdding(account, challenge, answer)
	if err != nil {
		return err
	}
	return s.store.AddPasskey(ctx, who.Actor, name, credential)
}

// RemovePasskey removes one of the caller's passkeys, named by its credential's Hash.
func (s *Service) RemovePasskey(ctx context.Context, who Caller, hash string) error {
	if err := who.Need(store.RoleCreate, store.RoleRead); err != nil {
		return err
	}
	return s.store.RemovePasskey(ctx, who.Actor, hash)
}

// PromptPasskey returns the prompt that asks anyone for a passkey. It stores nothing.
func (s *Service) PromptPasskey() (passkey.Prompt, error) {
	site, err := s.passkeySite()
	if err != nil {
		return passkey.Prompt{}, err
	}
	return site.BeginSignIn()
}

// SignInWithPasskey trades a browser's answer to PromptPasskey for a session. A wrong
// answer counts against the client as a wrong key does.
func (s *Service) SignInWithPasskey(ctx context.Context, c Client, challenge passkey.Challenge, answer string) (session string, err error) {
	if wait := s.limits.wrongKeys.wait(c.account(), time.Now()); wait > 0 && c.distinct() {
		return "", tooMany("wrong keys", wait)
	}
	session, err = s.redeemAssertion(ctx, challenge, answer)
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrInvalid) {
		s.limits.wrongKeys.spend(c.account(), time.Now())
		return "", api.Problemf(http.StatusUnauthorized, "%v", err)
	}
	return session, err
}

func (s *Service) redeemAssertion(ctx context.Context, challenge passkey.Challenge, answer string) (session string, err error) {
	site, err := s.passkeySite()
	if err != nil {
		return "", err
	}
	assertion, err := passkey.ParseAssertion(answer)
	if err != nil {
		return "", err
	}
	holder := store.Principal(bytes.TrimPrefix(assertion.Handle, s.handlePrefix()))
	found, err := s.store.Passkey(ctx, holder, assertion.CredentialID)
	if err != nil {
		return "", err
	}
	if err := site.Verify(assertion, challenge, found.Credential); err != nil {
		return "", err
	}
	return s.store.SignInWithPasskey(ctx, found, challenge.Text, assertion.Count)
}
