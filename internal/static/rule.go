package static

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"shorten/internal/target"
	"shorten/store"
)

// A rule is the answer to one path, which is the same for every visitor and for ever.
// A closed rule has no destination, and an error as its status.
type rule struct {
	path         string // not escaped
	status       int
	destination  string
	forwardQuery bool
	forwardPath  bool
	// A nested code has a slash, so a link above it that forwards paths could
	// take the addresses that the server gives to this one.
	nested       bool
	answersBelow bool // on the server, whether or not the export can forward paths
}

// paths returns the paths that get the rule's own answer.
func (r *rule) paths() []string {
	if r.nested && !r.forwardPath {
		return []string{r.path, r.path + "/"}
	}
	return []string{r.path}
}

// coversBelow reports whether the paths below the rule need an answer, which is 404 unless it forwards them.
func (r *rule) coversBelow() bool { return r.forwardPath || r.nested && r.answersBelow }

func (r *rule) isOpen() bool { return r.destination != "" }

func (r *rule) depth() int { return strings.Count(r.path, "/") }

// leaveOut closes a rule that a format cannot express, and returns the note about that.
func (r *rule) leaveOut(reason string) []string {
	*r = rule{path: r.path, status: http.StatusNotFound, nested: r.nested, answersBelow: r.answersBelow}
	return []string{leftOut + reason}
}

const leftOut = "left out, since "

// answer decides what a link becomes, and says how that differs from the link.
func (s Site) answer(l *store.Link) (r rule, notes []string) {
	if s.showsFallback(l) {
		note := "it is not active, and will always lead to its fallback"
		if l.State(s.Now) == store.Active {
			note = "its template is dropped, and only its bare code leads to its fallback"
		}
		return rule{status: http.StatusFound, destination: l.FallbackURL}, []string{note}
	}
	if status, reason := s.whyClosed(l); status != 0 {
		return rule{status: status}, []string{leftOut + reason}
	}
	destination, where := commonDestination(l), "its main destination"
	if destination != l.URL {
		where = "its largest split, since its url has no visitors"
	}
	if len(l.Rules) > 0 {
		notes = append(notes, "its rules are dropped, and everyone goes to "+where)
	}
	if len(l.Split) > 0 {
		notes = append(notes, "its split is dropped, and everyone goes to "+where)
	}
	if l.Card != nil {
		notes = append(notes, "its card is dropped")
	}
	r = rule{status: cmp.Or(l.RedirectStatus, s.Status), destination: destination, forwardQuery: l.ForwardQuery, forwardPath: l.ForwardPath}
	return r, notes
}

// commonDestination returns the link's URL or, if the split leaves that no visitors, the largest split.
func commonDestination(l *store.Link) string {
	total := 0
	for _, split := range l.Split {
		total += split.Percent
	}
	if total < 100 {
		return l.URL
	}
	return slices.MaxFunc(l.Split, func(a, b store.Split) int { return cmp.Compare(a.Percent, b.Percent) }).URL
}

// showsFallback reports whether every visitor of the bare code is sent to the link's fallback just now.
func (s Site) showsFallback(l *store.Link) bool {
	state := l.State(s.Now)
	inactive := state != store.Active && state != store.Deleted
	lacksValues := state == store.Active && l.Template && !s.Blocks(commonDestination(l))
	private := l.PasswordHash != "" || deniesSome(l) || hasUnknownOption(l)
	return l.FallbackURL != "" && (inactive || lacksValues) && !private && !s.Blocks(l.FallbackURL)
}

// whyClosed returns the status and the reason if a link must not become an open redirect.
func (s Site) whyClosed(l *store.Link) (status int, reason string) {
	switch state := l.State(s.Now); {
	case state == store.Scheduled:
		return http.StatusNotFound, "it has not started"
	case state != store.Active:
		return http.StatusGone, "it is " + strings.ReplaceAll(string(state), "_", " ")
	case s.Blocks(commonDestination(l)):
		return http.StatusGone, "its destination is blocked"
	case l.PasswordHash != "":
		return http.StatusForbidden, "it has a password"
	case l.MaxClicks > 0:
		return http.StatusForbidden, "it has a limit on clicks"
	case !l.ExpiresAt.IsZero():
		return http.StatusForbidden, "it would never expire"
	case deniesSome(l):
		return http.StatusForbidden, "a rule denies some visitors"
	case l.Template:
		return http.StatusNotFound, "its destination is a template"
	case hasUnknownOption(l):
		return http.StatusForbidden, "it has an option that this export does not know"
	}
	return 0, ""
}

func deniesSome(l *store.Link) bool {
	return slices.ContainsFunc(l.Rules, func(r store.Rule) bool { return r.Deny })
}

// hasUnknownOption keeps a link closed if it has an option that this file does not
// consider, since that option may be one that keeps people out.
func hasUnknownOption(l *store.Link) bool {
	rest := l.Options
	var none store.Options
	rest.StartsAt, rest.ExpiresAt, rest.MaxClicks, rest.PasswordHash = none.StartsAt, none.ExpiresAt, 0, ""
	rest.RedirectStatus, rest.ForwardQuery, rest.ForwardPath, rest.Rules = 0, false, false, nil
	rest.Split, rest.Template, rest.Card, rest.FallbackURL = nil, false, nil, ""
	return !rest.Plain() || l.UnknownFields != ""
}

// A location is a destination that is cut where a visitor's path and query go in:
// start, the path, query, separator, the visitor's query, fragment. The separator
// is used only if the visitor has a query.
type location struct {
	start, query, separator, fragment string
}

// location cuts the destination for a visit to the rule's own path, or to one below it.
func (r *rule) location(below bool) location {
	destination := r.destination
	if below {
		destination, _ = target.AppendPath(destination, "") // A link that forwards paths has a destination that takes one.
	}
	queryAt, fragmentAt := strings.IndexAny(destination+"#", "?#"), strings.IndexByte(destination+"#", '#')
	l := location{start: destination[:queryAt], query: destination[queryAt:fragmentAt], fragment: destination[fragmentAt:]}
	l.separator, _, _ = strings.Cut(target.AppendQuery(destination, "q")[fragmentAt:], "q")
	return l
}

// These patterns are for the path and query as they were sent, and mean the same to PCRE and to Go.
const (
	slashPattern = `/|\\|%2f|%5c`
	// upwardsPattern matches the paths that target.AppendPath refuses for a part of two dots.
	upwardsPattern = `(?i)^[^?]*(` + slashPattern + `)(\.|%2e)(\.|%2e)(` + slashPattern + `|;|%3b|\?|$)`
)

// restPattern captures what follows so many parts of a path, as the group shorten_p.
func restPattern(depth int) string {
	return "^" + strings.Repeat("/[^/?]*", depth) + "/(?P<shorten_p>[^?]*)"
}
