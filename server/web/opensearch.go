package web

import (
	"encoding/xml"
	"net/http"
	"net/url"
	"strings"
	"time"

	"shorten/internal/service"
	"shorten/internal/target"
)

// A searchDescription is an OpenSearch 1.1 document.
type searchDescription struct {
	XMLName       xml.Name `xml:"http://a9.com/-/spec/opensearch/1.1/ OpenSearchDescription"`
	ShortName     string
	Description   string
	InputEncoding string
	Image         string
	URL           struct {
		Type     string `xml:"type,attr"`
		Template string `xml:"template,attr"`
	} `xml:"Url"`
}

// describeSearch lets a browser's address bar take a slug, on the domain that was asked.
func (p *Pages) describeSearch(w http.ResponseWriter, r *http.Request) {
	const longestShortName = 16
	domain, _ := p.srv.Config().Domains.ByHost(target.Hostname(r.Host))
	description := searchDescription{
		ShortName: "shorten", Description: "Open a short link of " + readable(domain.BaseURL), InputEncoding: "UTF-8",
		Image: domain.BaseURL + "/-/static/icon-192.png",
	}
	if domain.Host != "" && len(domain.Host) <= longestShortName {
		description.ShortName = domain.Host
	}
	// Browsers differ in how they escape terms in a path, but not in a query.
	description.URL.Type, description.URL.Template = "text/html", domain.BaseURL+"/-/go?q={searchTerms}"
	w.Header().Set("Content-Type", "application/opensearchdescription+xml")
	_ = xml.NewEncoder(w).Encode(description) // It fails only if the browser has left.
}

// goToTyped opens what was typed in an address bar.
func (p *Pages) goToTyped(w http.ResponseWriter, r *http.Request) {
	// Two slashes at the start would name another host.
	typed := strings.TrimLeft(strings.TrimSpace(r.URL.Query().Get("q")), "/ ")
	w.Header().Set("Location", (&url.URL{Path: p.prefix + "/" + p.typedPath(r, typed)}).EscapedPath())
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(http.StatusFound)
}

// typedPath returns the path that some words stand for. No slug holds a space, so
// the one after a code is a slash, and "g two words" is /g/two words. A template
// gets as many more slashes as its values need.
func (p *Pages) typedPath(r *http.Request, typed string) string {
	code, words, hasWords := strings.Cut(typed, " ")
	if !hasWords {
		return typed
	}
	words = strings.TrimSpace(words)
	domains := p.srv.Config().Domains
	domain, _ := domains.ByHost(target.Hostname(r.Host))
	visit := service.Visit{Domains: domains.SearchOrder(domain), Path: code, Time: time.Now()}
	// If the look-up fails, the visit that follows says why.
	link, rest, err := p.srv.Resolve(r.Context(), visit, func() service.Client { return p.srv.ClientOf(r) })
	switch {
	case err == nil && rest == "" && link.Template:
		return code + "/" + target.ValuesPath(link.URL, words)
	case strings.Contains(code, "/"): // The first word may end in the start of a value.
		return typed
	}
	return code + "/" + words
}
