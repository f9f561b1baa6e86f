package check

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"shorten/internal/target"
)

// A trail is the redirects that one check has followed.
type trail struct {
	start, end *whatwg.Url
	base       bool // as in Target
	redirects  int
	permanent  int         // how many of the first redirects were permanent
	moved      *whatwg.Url // where those end, with the fragment that a browser would keep
}

func isRedirect(status int) bool {
	return isPermanent(status) || status == http.StatusFound || status == http.StatusSeeOther || status == http.StatusTemporaryRedirect
}

func isPermanent(status int) bool {
	return status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect
}

func (t *trail) follow(status int, next *whatwg.Url) {
	if next.Hash() == "" {
		next.SetHash(t.end.Hash())
	}
	if isPermanent(status) && t.permanent == t.redirects && !leadsBack(next, t.end) {
		t.permanent++
		t.moved = next
	}
	t.redirects++
	t.end = next
}

func hasCredentials(address *whatwg.Url) bool { return address.Username()+address.Password() != "" }

// asVisitor reports whether we asked for what visitors get. If not, a missing page
// or a move says nothing about theirs.
func (t *trail) asVisitor() bool {
	return !t.base && !hasCredentials(t.start) && !hasCredentials(t.end)
}

// movedTo returns the destination's new address, or "" if it has none.
func (t *trail) movedTo() string {
	if t.moved == nil || !t.asVisitor() || hasCredentials(t.moved) || leadsBack(t.moved, t.start) {
		return ""
	}
	address := withCampaign(t.moved, t.start)
	if address == t.start.Href(false) {
		return ""
	}
	return address
}

// parameters returns the parts of an address's query, as they are written.
func parameters(address *whatwg.Url) []string {
	return strings.FieldsFunc(address.Query(), func(r rune) bool { return r == '&' })
}

// leadsBack reports whether an address has gained a parameter that holds a page's path,
// as that of a sign-in page does: /login?next=/a/page.
func leadsBack(address, page *whatwg.Url) bool {
	path := strings.TrimRight(unescape(page.Pathname()), "/")
	own := parameters(page)
	return slices.ContainsFunc(parameters(address), func(parameter string) bool {
		if slices.Contains(own, parameter) {
			return false
		}
		text := unescape(unescape(parameter)) // The path had escapes of its own.
		if path == "" {
			return strings.HasSuffix(text, "=/") || strings.HasSuffix(strings.TrimRight(text, "/"), "//"+page.Host())
		}
		return strings.Contains(text, path)
	})
}

// unescape decodes the percent escapes of a text, unless one is malformed.
func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

func isCampaign(parameter string) bool { return strings.HasPrefix(strings.ToLower(parameter), "utm_") }

// withCampaign returns a new address with those utm_ parameters of the old one that it lacks.
func withCampaign(moved, old *whatwg.Url) string {
	present := map[string]bool{}
	for _, parameter := range parameters(moved) {
		name, _, _ := strings.Cut(parameter, "=")
		present[name] = true
	}
	dropped := slices.DeleteFunc(parameters(old), func(parameter string) bool {
		name, _, _ := strings.Cut(parameter, "=")
		return !isCampaign(name) || present[name]
	})
	return target.AppendQuery(moved.Href(false), strings.Join(dropped, "&"))
}

// queryNamesPage reports whether an address's query may choose the page, as in /?p=7.
func queryNamesPage(address *whatwg.Url) bool {
	return len(slices.DeleteFunc(parameters(address), isCampaign)) > 0
}

var (
	frontPath = regexp.MustCompile(`(?i)^(/(index|default|home)(\.\w+)?)?$`)
	// Many sites have a front page for each language.
	languagePrefix = regexp.MustCompile(`(?i)^/[a-z]{2}([-_][a-z]{2,4})?\b`)
)

// fellToFrontPage reports whether a deep page has led to a front page, which is
// how many sites say that they have lost it.
func (t *trail) fellToFrontPage() bool {
	from, to := strings.TrimRight(t.start.Pathname(), "/"), strings.TrimRight(t.end.Pathname(), "/")
	if !frontPath.MatchString(languagePrefix.ReplaceAllString(to, "")) {
		return false
	}
	if from == to || frontPath.MatchString(from) {
		return queryNamesPage(t.start) && !queryNamesPage(t.end)
	}
	return true
}
