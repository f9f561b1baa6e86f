package check

import (
	"net/http"
	"regexp"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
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
	if isPermanent(status) && t.permanent == t.redirects {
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
	if t.moved == nil || !t.asVisitor() || hasCredentials(t.moved) || t.moved.Href(false) == t.start.Href(false) {
		return ""
	}
	return t.moved.Href(false)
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
		return t.start.Query() != "" && t.end.Query() == "" // The query named the page, as in /?p=7.
	}
	return true
}
