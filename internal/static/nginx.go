package static

import (
	"regexp"
	"slices"
	"strings"
)

// nginx writes a location for each code. A map would be smaller, but it ignores
// case, cannot stand in a server block, and needs hash sizes that fit the links.
type nginx struct{ commented }

const (
	// Before version 1.23.4, nginx may choose wrongly among longer locations that are no regular expressions.
	nginxLongestExact = 255
	// nginx refuses a parameter of 4,096 bytes, so a long one is joined from pieces.
	nginxLongestParameter = 4000
	nginxPiece            = 128
)

// nginxDollar sets $shorten_d to a dollar sign, for which nginx has no escape. The
// usual remedy, geo, cannot stand in a server block. But fastcgi_index takes its
// text as it is, and $fastcgi_script_name ends in it for the path "/".
const nginxDollar = `fastcgi_index "$"; rewrite ^ /; if ($fastcgi_script_name ~ "(?P<shorten_d>.)$") {}`

func (n *nginx) fit(*rule) []string { return nil }

func (n *nginx) begin() error {
	n.note("Short links, exported by shorten. Include this file in a server block.")
	return nil
}

func (n *nginx) end(bool) error { return nil }

func (n *nginx) exact(r rule) {
	for _, path := range r.paths() {
		if len(path) > nginxLongestExact {
			n.line(`location ~ "%s" {`, nginxQuote("^"+regexp.QuoteMeta(path)+`\z`))
		} else {
			n.line(`location = "%s" {`, nginxQuote(path))
		}
		if r.isOpen() {
			n.redirect(r, false)
		} else {
			n.line("\treturn %d;", r.status)
		}
		n.line("}")
	}
}

func (n *nginx) below(r rule) {
	n.line(`location ~ "%s" {`, nginxQuote("^"+regexp.QuoteMeta(r.path)+"/"))
	if !r.forwardPath {
		n.line("\treturn 404;\n}")
		return
	}
	n.line("\t"+`if ($request_uri ~ "%s") { return 400; }`, nginxQuote(upwardsPattern))
	// A capture of the location would be decoded, and one without a name would be escaped again.
	n.line("\t"+`set $shorten_p ""; if ($request_uri ~ "%s") {}`, restPattern(r.depth()))
	n.redirect(r, true)
	n.line("}")
}

func (n *nginx) redirect(r rule, below bool) {
	to := r.location(below)
	pieces := nginxPieces(to.start)
	if below {
		pieces = append(pieces, "${shorten_p}")
	}
	pieces = append(pieces, nginxPieces(to.query)...)
	if r.forwardQuery {
		n.line("\t"+`set $shorten_q ""; if ($args != "") { set $shorten_q "%s$args"; }`, to.separator)
		pieces = append(pieces, "${shorten_q}")
	}
	pieces = append(pieces, nginxPieces(to.fragment)...)
	if strings.Contains(r.destination, "$") {
		n.line("\t%s", nginxDollar)
	}
	var parameter string
	for _, piece := range pieces {
		if len(parameter)+len(piece) > nginxLongestParameter {
			n.line("\t"+`set $shorten_u "%s";`, parameter)
			parameter = "${shorten_u}"
		}
		parameter += piece
	}
	n.line("\t"+`return %d "%s";`, r.status, parameter)
}

// nginxPieces escapes text for a parameter that may hold variables, in pieces that each fit into one.
func nginxPieces(text string) (pieces []string) {
	for piece := range slices.Chunk([]byte(text), nginxPiece) {
		pieces = append(pieces, strings.ReplaceAll(nginxQuote(string(piece)), "$", "${shorten_d}"))
	}
	return pieces
}

// nginxQuote escapes text for a place between double quotes.
func nginxQuote(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`)
}
