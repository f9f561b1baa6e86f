// Package passkey makes the challenges of WebAuthn, and checks the answers to them. It
// stores nothing. Its passkeys are discoverable, so that a sign-in needs no name, and they
// verify their user, by a fingerprint, a face or a PIN.
package passkey

import (
	"errors"
	"net/netip"
	"net/url"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"shorten/internal/target"
	"shorten/store"
)

// ChallengeLife is how long a browser has to answer a challenge.
const ChallengeLife = 5 * time.Minute

// A Challenge is what the server must remember until the browser answers. Nobody may be
// able to forge it meanwhile.
type Challenge = webauthn.SessionData

// A Prompt is a challenge, with the options that a script passes to navigator.credentials.
type Prompt struct {
	Challenge Challenge
	Options   any
}

// An Account is whom passkeys sign in.
type Account struct {
	Handle      []byte // by which an authenticator knows the account; at most 64 bytes
	Name        string
	Credentials []store.Credential
}

// A Site is the address to which passkeys are bound.
type Site struct{ party *webauthn.WebAuthn }

// NewSite returns the site at a base URL, or says why browsers allow no passkeys there.
func NewSite(baseURL string) (Site, error) {
	base, err := url.Parse(baseURL)
	if err != nil {
		return Site{}, err
	}
	if _, err := netip.ParseAddr(base.Hostname()); err == nil {
		return Site{}, errors.New("browsers allow passkeys on a host name, and this server's address is a number")
	}
	if base.Scheme != "https" && !target.IsLoopback(base.Hostname()) {
		return Site{}, errors.New("browsers allow passkeys only with HTTPS, or on localhost")
	}
	party, err := webauthn.New(&webauthn.Config{
		RPID: base.Hostname(), RPDisplayName: base.Host + base.Path, RPOrigins: []string{base.Scheme + "://" + base.Host},
		AttestationPreference: protocol.PreferNoAttestation,
		AuthenticatorSelection: protocol.AuthenticatorSelection{
			ResidentKey: protocol.ResidentKeyRequirementRequired, RequireResidentKey: new(true),
			UserVerification: protocol.VerificationRequired,
		},
	})
	return Site{party}, err
}

// BeginAdding returns the prompt that makes a passkey.
func (s Site) BeginAdding(account Account) (Prompt, error) {
	existing := webauthn.Credentials(user{account}.WebAuthnCredentials()).CredentialDescriptors()
	creation, challenge, err := s.party.BeginRegistration(user{account}, webauthn.WithExclusions(existing))
	if err != nil {
		return Prompt{}, err
	}
	return Prompt{*challenge, creation.Response}, nil
}

// FinishAdding returns the credential in a browser's answer, or says what is wrong with it.
func (s Site) FinishAdding(account Account, challenge Challenge, answer string) (store.Credential, error) {
	parsed, err := protocol.ParseCredentialCreationResponseBytes([]byte(answer))
	if err != nil {
		return store.Credential{}, refusal(err)
	}
	made, err := s.party.CreateCredential(user{account}, challenge, parsed)
	if err != nil {
		return store.Credential{}, refusal(err)
	}
	return store.Credential{ID: made.ID, PublicKey: made.PublicKey, Synced: made.Flags.BackupEligible, Count: made.Authenticator.SignCount}, nil
}

// BeginSignIn returns the prompt that asks for any passkey of the site.
func (s Site) BeginSignIn() (Prompt, error) {
	assertion, challenge, err := s.party.BeginDiscoverableLogin()
	if err != nil {
		return Prompt{}, err
	}
	return Prompt{*challenge, assertion.Response}, nil
}

// An Assertion is a browser's answer at a sign-in. It proves nothing until Verify accepts it.
type Assertion struct {
	Handle, CredentialID []byte
	Count                uint32 // of the authenticator's signatures, or 0 if it counts none

	parsed *protocol.ParsedCredentialAssertionData
}

// ParseAssertion reads a browser's answer.
func ParseAssertion(answer string) (Assertion, error) {
	parsed, err := protocol.ParseCredentialRequestResponseBytes([]byte(answer))
	if err != nil {
		return Assertion{}, refusal(err)
	}
	return Assertion{parsed.Response.UserHandle, parsed.RawID, parsed.Response.AuthenticatorData.Counter, parsed}, nil
}

// Verify fails unless the credential has signed this challenge for this site.
func (s Site) Verify(assertion Assertion, challenge Challenge, credential store.Credential) error {
	holder := func(_, handle []byte) (webauthn.User, error) {
		return user{Account{Handle: handle, Credentials: []store.Credential{credential}}}, nil
	}
	if _, err := s.party.ValidateDiscoverableLogin(holder, challenge, assertion.parsed); err != nil {
		return refusal(err)
	}
	return nil
}

func refusal(err error) error {
	return store.Invalidf("the passkey's answer was refused: %.200s", err.Error())
}

// A user is an Account in the form that the library takes.
type user struct{ Account }

func (u user) WebAuthnID() []byte          { return u.Handle }
func (u user) WebAuthnName() string        { return u.Name }
func (u user) WebAuthnDisplayName() string { return u.Name }

func (u user) WebAuthnCredentials() (all []webauthn.Credential) {
	for _, c := range u.Credentials {
		all = append(all, webauthn.Credential{ID: c.ID, PublicKey: c.PublicKey, Flags: webauthn.CredentialFlags{BackupEligible: c.Synced}})
	}
	return all
}
