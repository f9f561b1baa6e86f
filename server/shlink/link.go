package shlink

import (
	"cmp"
	"net/http"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// defaultDomain is Shlink's name for the default domain.
const defaultDomain = "DEFAULT"

// A shortURL is a link as Shlink's API shows it.
type shortURL struct {
	ShortCode        string   `json:"shortCode"`
	ShortURL         string   `json:"shortUrl"`
	LongURL          string   `json:"longUrl"`
	DateCreated      *string  `json:"dateCreated"`
	VisitsSummary    visits   `json:"visitsSummary"`
	VisitsCount      int64    `json:"visitsCount"` // for clients from before visitsSummary
	Tags             []string `json:"tags"`
	Meta             meta     `json:"meta"`
	Domain           *string  `json:"domain"`
	Title            *string  `json:"title"`
	Crawlable        bool     `json:"crawlable"`
	ForwardQuery     bool     `json:"forwardQuery"`
	HasRedirectRules bool     `json:"hasRedirectRules"`
}

// meta holds the limits of a shortURL. A limit that is not set is null.
type meta struct {
	ValidSince *string `json:"validSince"`
	ValidUntil *string `json:"validUntil"`
	MaxVisits  *int64  `json:"maxVisits"`
}

func (t translator) show(l api.Link) shortURL {
	domains := t.srv.Config().Domains
	var domain *string // The default one is null.
	if d, _ := domains.ByHost(l.Domain); d.ID != domains[0].ID {
		domain = new(authority(d))
	}
	return shortURL{
		ShortCode:        l.Code,
		ShortURL:         l.ShortURL,
		LongURL:          l.URL,
		DateCreated:      date(&l.CreatedAt),
		VisitsSummary:    summary(l.Clicks, l.BotClicks),
		VisitsCount:      l.Clicks + l.BotClicks,
		Tags:             l.Tags,
		Meta:             meta{date(l.StartsAt), date(l.ExpiresAt), l.MaxClicks},
		Domain:           domain,
		Title:            orNull(l.Title),
		ForwardQuery:     l.ForwardQuery,
		HasRedirectRules: len(l.Rules) > 0,
	}
}

func date(t *time.Time) *string {
	if t == nil {
		return nil
	}
	return new(t.UTC().Format("2006-01-02T15:04:05-07:00"))
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// theirName returns Shlink's name for a field of a link.
func theirName(ours string) string {
	theirs := map[string]string{
		"url":        "longUrl",
		"slug":       "customSlug",
		"starts_at":  "validSince",
		"expires_at": "validUntil",
		"max_clicks": "maxVisits",
		"rules":      "redirectRules",
	}
	return cmp.Or(theirs[ours], ours)
}

// fields takes what both a create and an edit may set.
func (t translator) fields(p *parameters) (f api.Fields) {
	for _, ours := range []string{"url", "title", "starts_at", "expires_at", "max_clicks"} {
		if name := theirName(ours); p.values.Has(name) {
			err := f.SetText(ours, p.text(name))
			p.err = cmp.Or(p.err, err)
		}
	}
	if domain := t.domain(p); domain != "" {
		f.Domain = api.Set(domain)
	}
	if p.values.Has("tags[]") {
		f.Tags = api.Set(p.list("tags"))
	}
	if p.values.Has("forwardQuery") {
		f.ForwardQuery = api.Set(p.flag("forwardQuery"))
	}
	// None of these changes where a link leads. Our robots.txt bars no link, no
	// destination is ever fetched, and the length of codes is the server's.
	p.ignore("crawlable", "validateUrl", "shortCodeLength")
	return f
}

func (t translator) domain(p *parameters) string {
	if name := p.text("domain"); name != defaultDomain {
		return name
	}
	return t.srv.Config().Domains[0].Host
}

// find returns the link that a call names. A deleted link is reported as not found, since
// Shlink has no such state.
func (t translator) find(c *call) (api.Ref, api.Link, error) {
	ref := api.Ref{Domain: t.domain(c.query), Code: c.PathValue("code")}
	if err := c.query.done(); err != nil {
		return ref, api.Link{}, err
	}
	link, err := t.srv.Link(c.Context(), c.who, ref)
	if link.State == store.Deleted {
		err = store.NoSuchCode(ref.Code)
	}
	if err == nil {
		return ref, link, nil
	}
	p := t.translate(err)
	if p.Status != http.StatusNotFound && p.Field != "domain" {
		return ref, link, p
	}
	extra := object{"shortCode": ref.Code}
	if ref.Domain != "" {
		extra["domain"] = ref.Domain
	}
	return ref, link, refuse(http.StatusNotFound, "short-url-not-found", p.Detail, extra)
}

func (t translator) getLink(c *call) (any, error) {
	_, link, err := t.find(c)
	return t.show(link), err
}

func (t translator) editLink(c *call) (any, error) {
	ref, _, err := t.find(c)
	if err != nil {
		return nil, err
	}
	body, err := c.body()
	if err != nil {
		return nil, err
	}
	f := t.fields(body)
	body.ignore("customSlug", "pathPrefix", "findIfExists") // Clients send their create form again, and Shlink ignores these.
	if err := body.done(); err != nil {
		return nil, err
	}
	link, err := t.srv.Update(c.Context(), c.who, ref, f)
	return t.show(link), err
}

func (t translator) deleteLink(c *call) (any, error) {
	ref, _, err := t.find(c)
	if err == nil {
		_, err = t.srv.Delete(c.Context(), c.who, ref, false)
	}
	return nil, err
}
