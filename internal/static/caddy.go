package static

import (
	"fmt"
	"regexp"
	"strings"
)

// caddy writes one route, with a map from paths to answers. Caddy's path matcher
// would ignore case.
//
// The placeholders have a space in their names. Caddy refuses a map that holds the
// name of its own output, and no code or destination holds a space.
type caddy struct {
	commented
	mapEnded   bool
	restDepth  int // the last depth for which the rest of a path was defined
	forwarders int
}

// caddyStart defines placeholders for the characters that Caddy would interpret, and for
// the visitor's query. The empty group $9 keeps a brace from being read as that of a block.
const caddyStart = `route {
	map {method} "{shorten open}" "{shorten close}" "{shorten backslash}" {
		~. ` + "`$9{` `$9}` `\\`" + `
	}
	map {query} "{shorten query}" "{shorten ?query}" "{shorten &query}" {
		~.+ "$0" "?$0" "&$0"
	}
	map {path} "{shorten status}" "{shorten to}" {
		default 0 0`

const caddyAnswers = `	}
	@shorten_open vars "{shorten status}" 301 302 307 308
	redir @shorten_open "{shorten to}" "{shorten status}"
	@shorten_closed vars "{shorten status}" 403 404 410
	respond @shorten_closed "" "{shorten status}"`

func (c *caddy) fit(*rule) []string { return nil }

func (c *caddy) begin() error {
	c.note("Short links, exported by shorten. Import this file in a site block.")
	c.line("%s", caddyStart)
	return nil
}

func (c *caddy) exact(r rule) {
	to := "-"
	if r.isOpen() {
		to = caddyLocation(r, "")
	}
	for _, path := range r.paths() {
		c.line("\t\t\"%s\" %d %s", path, r.status, to)
	}
}

func (c *caddy) endMap() {
	if !c.mapEnded {
		c.line("%s", caddyAnswers)
	}
	c.mapEnded = true
}

func (c *caddy) below(r rule) {
	c.endMap()
	if c.forwarders == 0 {
		c.line("\tmap {uri} \"{shorten upwards}\" {\n\t\t`~%s` yes\n\t}", upwardsPattern)
		c.line("\t@shorten_upwards vars \"{shorten upwards}\" yes")
	}
	rest := fmt.Sprintf("{shorten rest %d}", r.depth())
	if c.restDepth != r.depth() {
		c.restDepth = r.depth()
		c.line("\tmap {uri} \"%s\" {\n\t\t`~%s` $1\n\t}", rest, restPattern(r.depth()))
	}
	c.forwarders++
	c.line("\t@shorten_%d path_regexp `^%s/`", c.forwarders, regexp.QuoteMeta(r.path))
	if !r.forwardPath {
		c.line("\trespond @shorten_%d 404", c.forwarders)
		return
	}
	c.line("\troute @shorten_%d {\n\t\trespond @shorten_upwards 400\n\t\tredir %s %d\n\t}", c.forwarders, caddyLocation(r, rest), r.status)
}

func (c *caddy) end(bool) error {
	c.endMap()
	c.line("}")
	return nil
}

// caddyLocation returns the destination as a quoted token. rest is the placeholder of a forwarded path, if there is one.
func caddyLocation(r rule, rest string) string {
	to := r.location(rest != "")
	var query string
	if r.forwardQuery {
		query = "{shorten " + to.separator + "query}"
	}
	return `"` + caddyText(to.start) + rest + caddyText(to.query) + query + caddyText(to.fragment) + `"`
}

// caddyText escapes text for a quoted token. A backslash before a brace is not
// enough, since Caddy replaces {$NAME} with a variable before it reads any token.
func caddyText(text string) string {
	if !strings.ContainsAny(text, `{}\"`) {
		return text
	}
	return strings.NewReplacer("{", "{shorten open}", "}", "{shorten close}", `\`, "{shorten backslash}", `"`, `\"`).Replace(text)
}
