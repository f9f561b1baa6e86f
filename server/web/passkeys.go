package web

import (
	"encoding/json"
	"net/url"
	"strings"

	"shorten/internal/envelope"
	"shorten/internal/passkey"
	"shorten/store"
)

const (
	challengeCookie = "shorten_challenge"
	// passkeyField is where passkeys.js puts an authenticator's answer.
	passkeyField = "passkey"
)

// The purposes of challenges. One that was made for one purpose cannot be opened for the other.
const (
	addingPasskey = "adding a passkey"
	usingPasskey  = "using a passkey"
)

type passkeysView struct {
	form
	Passkeys    []passkeyRow
	Unavailable string // why none can be added at this address
	BaseURL     string
}

type passkeyRow struct {
	Hash, Name        string
	Synced, Used      bool
	Created, LastUsed moment
}

func (c *call) passkeys() error { return c.showPasskeys(nil, nil) }

func (c *call) showPasskeys(values url.Values, problem error) error {
	passkeys, err := c.srv.Passkeys(c.r.Context(), c.who)
	if err != nil {
		return err
	}
	view := passkeysView{form: c.form(values, problem, "name"), BaseURL: c.srv.Config().Domains[0].BaseURL}
	if err := c.srv.CheckPasskeys(); err != nil {
		view.Unavailable = err.Error()
	}
	for _, p := range passkeys {
		view.Passkeys = append(view.Passkeys, passkeyRow{
			Hash: p.Credential.Hash(), Name: p.Name, Synced: p.Credential.Synced, Used: !p.LastUsedAt.IsZero(),
			Created: c.moment(&p.CreatedAt), LastUsed: c.moment(&p.LastUsedAt),
		})
	}
	c.render(view.status(), "passkeys", "Passkeys", view)
	return nil
}

func (c *call) changePasskeys(values url.Values) (outcome, error) {
	if values.Has("remove") {
		err := c.srv.RemovePasskey(c.r.Context(), c.who, values.Get("remove"))
		return c.goTo("/-/passkeys", nil, notice{Text: "The passkey was removed. Delete it from your device too."}), err
	}
	if values.Get(passkeyField) == "" {
		return outcome{}, store.Invalidf("adding a passkey needs JavaScript")
	}
	challenge, err := c.challenge(addingPasskey)
	if err != nil {
		return outcome{}, err
	}
	err = c.srv.AddPasskey(c.r.Context(), c.who, strings.TrimSpace(values.Get("name")), challenge, values.Get(passkeyField))
	return c.goTo("/-/passkeys", nil, notice{Text: "The passkey was added. You can sign in with it from now on."}), err
}

func (c *call) passkeySession(answer string) (string, error) {
	challenge, err := c.challenge(usingPasskey)
	if err != nil {
		return "", err
	}
	return c.srv.SignInWithPasskey(c.r.Context(), c.srv.ClientOf(c.r), challenge, answer)
}

func (c *call) promptNewPasskey() error {
	if !c.signedIn() {
		return c.sendPrompt(addingPasskey, passkey.Prompt{}, errSignedOut)
	}
	values, err := c.readForm()
	if err != nil {
		return err
	}
	prompt, err := c.srv.PromptNewPasskey(c.r.Context(), c.who, strings.TrimSpace(values.Get("name")))
	return c.sendPrompt(addingPasskey, prompt, err)
}

func (c *call) promptPasskey() error {
	prompt, err := c.srv.PromptPasskey()
	return c.sendPrompt(usingPasskey, prompt, err)
}

// sendPrompt answers passkeys.js with options or a refusal. The browser keeps the challenge
// in a cookie, so that asking for one stores nothing here.
func (c *call) sendPrompt(purpose string, prompt passkey.Prompt, err error) error {
	c.w.Header().Set("Content-Type", "application/json")
	answer := prompt.Options
	if err == nil {
		c.setCookie(challengeCookie, envelope.Seal(c.sealingKey(purpose), prompt.Challenge, passkey.ChallengeLife), passkey.ChallengeLife)
	} else {
		problem := c.srv.Problem(err)
		c.w.WriteHeader(problem.Status)
		answer = map[string]string{"refusal": sentence(problem.Detail)}
	}
	_ = json.NewEncoder(c.w).Encode(answer) // An error means that the browser has left.
	return nil
}

func (c *call) challenge(purpose string) (passkey.Challenge, error) {
	challenge, ok := envelope.Open[passkey.Challenge](c.sealingKey(purpose), c.cookie(challengeCookie))
	if !ok {
		return challenge, store.Invalidf("the passkey took too long to answer, or this browser keeps no cookies; try again")
	}
	return challenge, nil
}
