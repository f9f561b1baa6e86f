// Package passkey makes the challenges of WebAuthn, and checks the answers to them. It
// stores nothing. Its passkeys are discoverable, so that a sign-in needs no name, and they
// verify their user, by a fingerprint, a face or a PIN.
//
// It calls go-webauthn's package protocol directly. The package above that one brings
// serialisers that add almost half a megabyte to the executable.
package passkey

import (
	"bytes"
	"errors"
	"net/netip"
	"net/url"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/protocol/webauthncose"

	"shorten/internal/target"
	"shorten/store"
)

// ChallengeLife is how long a browser has to answer a challenge.
const ChallengeLife = 5 * time.Minute

// What every answer must meet.
const (
	allowFrames  = false
	verifyUser   = true
	needPresence = true
)

// A Challenge is what the server must remember until the browser answers. Nobody may be
// able to forge it meanwhile.
type Challenge struct {
	Text   string
	Handle []byte // of the account that is adding a passkey
}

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
type Site struct {
	host, name string
	origins    []string
}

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
	return Site{host: base.Hostname(), name: base.Host + base.Path, origins: []string{base.Scheme + "://" + base.Host}}, nil
}

// algorithms are those that authenticators use.
func algorithms() (all []protocol.CredentialParameter) {
	for _, algorithm := range []webauthncose.COSEAlgorithmIdentifier{webauthncose.AlgES256, webauthncose.AlgEdDSA, webauthncose.AlgRS256} {
		all = append(all, protocol.CredentialParameter{Type: protocol.PublicKeyCredentialType, Algorithm: algorithm})
	}
	return all
}

func signaturePolicy() protocol.SignaturePolicy {
	return protocol.SignaturePolicy{ECDSAEncoding: protocol.ECDSASignatureEncodingDER}
}

// BeginAdding returns the prompt that makes a passkey.
func (s Site) BeginAdding(account Account) (Prompt, error) {
	challenge, err := protocol.CreateChallenge()
	options := protocol.PublicKeyCredentialCreationOptions{
		Challenge: challenge, Timeout: int(ChallengeLife.Milliseconds()), Parameters: algorithms(), Attestation: protocol.PreferNoAttestation,
		RelyingParty: protocol.RelyingPartyEntity{ID: s.host, CredentialEntity: protocol.CredentialEntity{Name: s.name}},
		User: protocol.UserEntity{
			ID: protocol.URLEncodedBase64(account.Handle), DisplayName: account.Name, CredentialEntity: protocol.CredentialEntity{Name: account.Name},
		},
		AuthenticatorSelection: protocol.AuthenticatorSelection{
			ResidentKey: protocol.ResidentKeyRequirementRequired, RequireResidentKey: new(true), UserVerification: protocol.VerificationRequired,
		},
	}
	for _, existing := range account.Credentials {
		descriptor := protocol.CredentialDescriptor{Type: protocol.PublicKeyCredentialType, CredentialID: existing.ID}
		options.CredentialExcludeList = append(options.CredentialExcludeList, descriptor)
	}
	return Prompt{Challenge{challenge.String(), account.Handle}, options}, err
}

// FinishAdding returns the credential in a browser's answer, or says what is wrong with it.
func (s Site) FinishAdding(account Account, challenge Challenge, answer string) (store.Credential, error) {
	if !bytes.Equal(account.Handle, challenge.Handle) {
		return store.Credential{}, refusal(errors.New("somebody else was signed in when it was made"))
	}
	parsed, err := protocol.ParseCredentialCreationResponseBytes([]byte(answer))
	if err != nil {
		return store.Credential{}, refusal(err)
	}
	_, err = parsed.Verify(challenge.Text, s.host, s.origins, nil, nil, protocol.TopOriginExplicitVerificationMode,
		allowFrames, verifyUser, needPresence, nil, algorithms(), protocol.AttestationPolicy{}, signaturePolicy())
	if err != nil {
		return store.Credential{}, refusal(err)
	}
	data := parsed.Response.AttestationObject.AuthData
	made := store.Credential{
		ID: data.AttData.CredentialID, PublicKey: data.AttData.CredentialPublicKey, Synced: data.Flags.HasBackupEligible(), Count: data.Counter,
	}
	return made, checkBackupFlags(data.Flags, made)
}

// BeginSignIn returns the prompt that asks for any passkey of the site.
func (s Site) BeginSignIn() (Prompt, error) {
	challenge, err := protocol.CreateChallenge()
	return Prompt{Challenge{Text: challenge.String()}, protocol.PublicKeyCredentialRequestOptions{
		Challenge: challenge, Timeout: int(ChallengeLife.Milliseconds()), RelyingPartyID: s.host, UserVerification: protocol.VerificationRequired,
	}}, err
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

// Verify fails unless the credential has signed this challenge for this site. The caller
// finds the credential among those of the assertion's Handle.
func (s Site) Verify(assertion Assertion, challenge Challenge, credential store.Credential) error {
	err := assertion.parsed.Verify(challenge.Text, s.host, "", s.origins, nil, nil, protocol.TopOriginExplicitVerificationMode,
		allowFrames, verifyUser, needPresence, credential.PublicKey, signaturePolicy())
	if err != nil {
		return refusal(err)
	}
	return checkBackupFlags(assertion.parsed.Response.AuthenticatorData.Flags, credential)
}

func checkBackupFlags(flags protocol.AuthenticatorFlags, credential store.Credential) error {
	if flags.HasBackupEligible() != credential.Synced || flags.HasBackupState() && !credential.Synced {
		return refusal(errors.New("it contradicts itself on whether it may be synced"))
	}
	return nil
}

func refusal(err error) error {
	return store.Invalidf("the passkey's answer was refused: %.200s", err.Error())
}
