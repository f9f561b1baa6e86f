package shlink

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"regexp"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/store"
)

const oneStepPath = "/short-urls/shorten"

// randomSuffix is how many characters follow a pathPrefix. They hold 50 bits, so two links do not draw the same.
const randomSuffix = 10

var textFormat = regexp.MustCompile(`(?i)(^|&)format=txt(&|$)`)

func isOneStep(r *http.Request) bool { return strings.HasSuffix(r.Pattern, oneStepPath) }

// wantsText works on the raw query, so that even a malformed one is answered as it asks.
func wantsText(r *http.Request) bool {
	first, _, _ := strings.Cut(r.Header.Get("Accept"), ",")
	return textFormat.MatchString(r.URL.RawQuery) || !r.URL.Query().Has("format") && strings.Contains(first, "text/plain")
}

func (t translator) shorten(c *call) (any, error) {
	f := api.Fields{URL: api.Set(c.query.text("longUrl"))}
	c.query.choice("format", "json", "txt", "JSON", "TXT")
	if err := c.query.done(); err != nil {
		return nil, err
	}
	link, err := t.create(c, f, "", false)
	if wantsText(c.Request) {
		return plain(link.ShortURL), err
	}
	return t.show(link), err
}

func (t translator) createLink(c *call) (any, error) {
	body, err := c.body()
	if err != nil {
		return nil, err
	}
	f := t.fields(body)
	prefix := body.text("pathPrefix")
	if slug := body.text("customSlug"); slug != "" {
		f.Slug = api.Set(prefix + slug)
	}
	findIfExists := body.flag("findIfExists")
	if err := body.done(); err != nil {
		return nil, err
	}
	link, err := t.create(c, f, prefix, findIfExists)
	return t.show(link), err
}

// create has Shlink's defaults: a new link each time, which forwards the query.
func (t translator) create(c *call, f api.Fields, prefix string, findIfExists bool) (api.Link, error) {
	if err := c.who.Need(store.RoleCreate); err != nil {
		return api.Link{}, err
	}
	if findIfExists {
		switch found, err := t.existing(c, f, prefix); {
		case err != nil:
			return api.Link{}, err
		case len(found) > 0:
			return found[0], nil
		}
	}
	if prefix != "" && !f.Slug.Given { // Generated codes take no prefix.
		f.Slug = api.Set(prefix + strings.ToLower(rand.Text()[:randomSuffix]))
	}
	f.Reuse = api.Set(findIfExists)
	if !f.ForwardQuery.Given {
		f.ForwardQuery = api.Set(true)
	}
	link, _, err := t.srv.Create(c.Context(), c.who, f)
	if err == nil {
		return link, nil
	}
	p := t.translate(err)
	if p.Status != http.StatusConflict {
		return link, p
	}
	extra := object{"customSlug": f.Slug.Value}
	if f.Domain.Given {
		extra["domain"] = f.Domain.Value
	}
	return link, refuse(http.StatusBadRequest, "non-unique-slug", p.Detail, extra)
}

// existing finds the caller's newest link that serves as the one asked for.
// The server's own reuse will not do: it knows only links without options.
func (t translator) existing(c *call, f api.Fields, prefix string) ([]api.Link, error) {
	destination, badURL := t.srv.Schemes().Clean(f.URL.Value)
	starts, badStart := parseInstant("validSince", f.StartsAt.Value)
	expires, badEnd := parseInstant("validUntil", f.ExpiresAt.Value)
	domain, unknown := t.srv.Domain(f.Domain.Value)
	if cmp.Or(badURL, badStart, badEnd, unknown) != nil || f.MaxClicks.HasValue() && f.MaxClicks.Value < 1 {
		return nil, nil // Create says what is wrong.
	}
	wanted := store.Wanted{
		URL: destination, MaxClicks: f.MaxClicks.Value, Code: f.Slug.Value, Tags: f.Tags.Value,
		Schedule: &store.Schedule{StartsAt: starts, ExpiresAt: expires},
	}
	if f.ForwardQuery.Given {
		wanted.ForwardQuery = &f.ForwardQuery.Value
	}
	now := time.Now()
	found, err := t.srv.Slice(c.Context(), c.who, service.SliceQuery{Search: destination, Limit: 1, Keep: func(l *store.Link) bool {
		return l.Domain == domain.ID && l.Owner == c.who.Owner && strings.HasPrefix(l.Code, prefix) && l.Serves(&wanted, now)
	}})
	return found.Links, err
}
