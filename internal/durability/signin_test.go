//go:build unix

package durability

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-webauthn/webauthn/protocol/webauthncbor"
)

type object = map[string]any

func base64URL(data []byte) string { return base64.RawURLEncoding.EncodeToString(data) }

func cookieHeader(cookies ...*http.Cookie) map[string]string {
	var pairs []string
	for _, c := range cookies {
		pairs = append(pairs, c.Name+"="+c.Value)
	}
	return map[string]string{"Cookie": strings.Join(pairs, "; ")}
}

// sessionOf returns the cookie with which an answer signs a browser in.
func sessionOf(a answer) *http.Cookie {
	return a.Cookies[slices.IndexFunc(a.Cookies, func(c *http.Cookie) bool { return c.Name == "shorten_session" })]
}

// A passkey is what an authenticator keeps.
type passkey struct {
	Key    ed25519.PrivateKey `json:"key"`
	Handle string             `json:"handle"`
}

// A prompt is the part of WebAuthn's options that an authenticator answers.
type prompt struct {
	Challenge string
	User      struct{ ID string }
}

const (
	credentialID = "the-credential-of-a-test"
	// These are flags of an authenticator's data.
	presentAndVerified, hasCredential = 0x05, 0x40
)

func authenticatorData(flags byte) []byte {
	host := sha256.Sum256([]byte(firstHost))
	return append(host[:], flags, 0, 0, 0, 0) // It counts no signatures.
}

func clientData(kind string, p prompt) []byte {
	return must(json.Marshal(object{"type": kind, "challenge": p.Challenge, "origin": "https://" + firstHost}))
}

func passkeyForm(response object) url.Values {
	id := base64URL([]byte(credentialID))
	return url.Values{"passkey": {string(must(json.Marshal(object{"id": id, "rawId": id, "type": "public-key", "response": response})))}}
}

func (s *site) addPasskey(session *http.Cookie) passkey {
	asked := s.expect(200, request{Method: http.MethodPost, Path: "/-/passkeys/prompt", Header: cookieHeader(session), Body: "name=phone"})
	p := decode[prompt](asked.Body)
	public, private, _ := ed25519.GenerateKey(nil)
	coseKey := must(webauthncbor.Marshal(map[int]any{1: 1, 3: -8, -1: 6, -2: []byte(public)}))
	model := make([]byte, 16)
	data := slices.Concat(authenticatorData(presentAndVerified|hasCredential), model, []byte{0, byte(len(credentialID))}, []byte(credentialID), coseKey)
	form := passkeyForm(object{
		"clientDataJSON":    base64URL(clientData("webauthn.create", p)),
		"attestationObject": base64URL(must(webauthncbor.Marshal(object{"fmt": "none", "attStmt": object{}, "authData": data}))),
	})
	form.Set("name", "phone")
	s.expect(303, request{Method: http.MethodPost, Path: "/-/passkeys", Header: cookieHeader(append(asked.Cookies, session)...), Body: form.Encode()})
	return passkey{private, p.User.ID}
}

func (s *site) signInWith(k passkey) {
	asked := s.expect(200, request{Method: http.MethodPost, Path: "/-/login/prompt"})
	client, data := clientData("webauthn.get", decode[prompt](asked.Body)), authenticatorData(presentAndVerified)
	hash := sha256.Sum256(client)
	form := passkeyForm(object{
		"clientDataJSON": base64URL(client), "authenticatorData": base64URL(data), "userHandle": k.Handle,
		"signature": base64URL(ed25519.Sign(k.Key, slices.Concat(data, hash[:]))),
	})
	signedIn := s.expect(303, request{Method: http.MethodPost, Path: "/-/login", Header: cookieHeader(asked.Cookies...), Body: form.Encode()})
	s.expect(200, request{Path: "/-/passkeys", Header: cookieHeader(sessionOf(signedIn))})
}

// newProvider starts an OpenID Connect provider that knows one person, and takes the nonce as its code.
func newProvider(t *testing.T, email string) (issuer string) {
	key, mux := must(rsa.GenerateKey(rand.Reader, 2048)), http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	issuer = server.URL
	serve := func(path string, body func(*http.Request) object) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(body(r))
		})
	}
	serve("/.well-known/openid-configuration", func(*http.Request) object {
		return object{"issuer": issuer, "authorization_endpoint": issuer + "/ask", "token_endpoint": issuer + "/token", "jwks_uri": issuer + "/keys"}
	})
	serve("/keys", func(*http.Request) object {
		return object{"keys": []object{{"kty": "RSA", "n": base64URL(key.N.Bytes()), "e": "AQAB"}}}
	})
	serve("/token", func(r *http.Request) object {
		claims := object{
			"iss": issuer, "sub": "1", "aud": "shorten", "exp": time.Now().Add(time.Hour).Unix(),
			"nonce": r.FormValue("code"), "email": email, "email_verified": true,
		}
		token := base64URL([]byte(`{"alg":"RS256"}`)) + "." + base64URL(must(json.Marshal(claims)))
		hash := sha256.Sum256([]byte(token))
		signature := must(rsa.SignPKCS1v15(nil, key, crypto.SHA256, hash[:]))
		return object{"access_token": "unused", "token_type": "Bearer", "id_token": token + "." + base64URL(signature)}
	})
	return issuer
}

func (s *site) signOn() {
	begun := s.expect(303, request{Path: "/-/oidc"})
	attempt := must(url.Parse(begun.Location)).Query()
	back := url.Values{"state": {attempt.Get("state")}, "code": {attempt.Get("nonce")}}
	s.expect(303, request{Path: "/-/oidc/callback?" + back.Encode(), Header: cookieHeader(begun.Cookies...)})
}
