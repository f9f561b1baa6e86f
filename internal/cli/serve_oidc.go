package cli

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/pflag"

	"shorten/internal/sso"
	"shorten/internal/target"
	"shorten/store"
)

func defineSignOnFlags(set *pflag.FlagSet, c *sso.Config) {
	set.StringVar(&c.Issuer, "oidc-issuer", "", "offer single sign-on at the OpenID Connect provider with this `URL`")
	set.StringVar(&c.ClientID, "oidc-client-id", "", "this server's `ID` at that provider")
	set.StringVar(&c.ClientSecret, "oidc-client-secret", "", "its `secret` there; safer in SHORTEN_OIDC_CLIENT_SECRET")
	set.Var((*groupRoles)(&c.Roles), "oidc-role", "let a group's members in with a role, as `GROUP=ROLE`; repeat for more")
}

// groupRoles is the flag --oidc-role. A value may hold several pairs, with commas between them.
type groupRoles []sso.GroupRole

func (g *groupRoles) Type() string   { return "roles" }
func (g *groupRoles) String() string { return "" }

func (g *groupRoles) Set(text string) error {
	for pair := range strings.SplitSeq(text, ",") {
		group, name, _ := strings.Cut(pair, "=")
		given := sso.GroupRole{Group: strings.TrimSpace(group), Role: store.Role(strings.TrimSpace(name))}
		if given.Group == "" || !given.Role.UsesPages() {
			return errors.New("give GROUP=ROLE, with a group that has no , or = and the role admin, edit, member, create or read")
		}
		*g = append(*g, given)
	}
	return nil
}

// checkSignOn refuses settings of single sign-on that are incomplete or unsafe.
func (f *serveFlags) checkSignOn() error {
	c := &f.config.SignOn
	// A secret that was read from a file often ends in a line break.
	c.Issuer, c.ClientID, c.ClientSecret = strings.TrimSpace(c.Issuer), strings.TrimSpace(c.ClientID), strings.TrimSpace(c.ClientSecret)
	if c.Issuer == "" {
		if c.ClientID != "" || c.ClientSecret != "" || c.Roles != nil {
			return errors.New("--oidc-client-id, --oidc-client-secret and --oidc-role need --oidc-issuer")
		}
		return nil
	}
	issuer, err := url.Parse(c.Issuer)
	switch {
	case err != nil || issuer.Host == "" || issuer.User != nil || strings.ContainsAny(c.Issuer, "?#"):
		return errors.New("--oidc-issuer must be a URL with no user or query, such as https://accounts.google.com")
	case issuer.Scheme != "https" && (issuer.Scheme != "http" || !target.IsLoopback(issuer.Hostname())):
		return errors.New("--oidc-issuer must use https, unless it is on this machine")
	case strings.Contains(issuer.Path, "/.well-known/"):
		before, _, _ := strings.Cut(c.Issuer, "/.well-known/")
		return fmt.Errorf("--oidc-issuer takes the issuer itself, such as %s, and not the address of its configuration", before)
	case c.ClientID == "":
		return errors.New("--oidc-issuer needs --oidc-client-id")
	}
	return nil
}
