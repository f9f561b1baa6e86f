package static

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// netlify writes a _redirects file, which Cloudflare Pages reads too. The two share
// no way to answer with an error, so a closed rule gets no line unless it is nested.
// Then it gets one that only Netlify follows.
type netlify struct {
	commented
	lines, splats int // counted by fit
}

// These are the limits of Cloudflare Pages.
const (
	cloudflareLines      = 2000
	cloudflareSplats     = 100
	cloudflareLineLength = 1000
)

// cloudflarePlaceholder matches anywhere in a path. Netlify's placeholders are whole parts of one.
var cloudflarePlaceholder = regexp.MustCompile(`:[A-Za-z]`)

func (n *netlify) fit(r *rule) (notes []string) {
	scheme, rest, _ := strings.Cut(r.destination, "://")
	scheme = strings.ToLower(scheme)
	if strings.Contains(r.path, "/:") {
		r.nested = false // Its line would close other paths too.
	}
	switch {
	case !r.isOpen():
		return nil
	case scheme != "http" && scheme != "https":
		return r.leaveOut("Netlify redirects only to http and https")
	case strings.Contains(r.path, "/:"):
		return r.leaveOut("Netlify takes a part that starts with a colon for a placeholder")
	case strings.HasPrefix(r.path, "/.netlify"):
		return r.leaveOut("Netlify keeps that path for itself")
	}
	r.destination = scheme + "://" + rest
	if plainer, ok := map[int]int{
		http.StatusTemporaryRedirect: http.StatusFound, http.StatusPermanentRedirect: http.StatusMovedPermanently,
	}[r.status]; ok {
		notes = append(notes, fmt.Sprintf("its status is %d in place of %d", plainer, r.status))
		r.status = plainer
	}
	if r.forwardPath && strings.Contains(r.destination, ":splat") {
		notes = append(notes, "paths are not forwarded, since Netlify would replace the :splat in its destination")
		r.forwardPath = false
	}
	return append(notes, n.cloudflareNotes(r)...)
}

func (n *netlify) cloudflareNotes(r *rule) (notes []string) {
	if cloudflarePlaceholder.MatchString(r.path) {
		notes = append(notes, "Cloudflare Pages takes its colon for a placeholder, which matches other paths too")
	}
	if len(spellings(r.path)[0])+len(r.destination)+len("/* /:splat 301") > cloudflareLineLength {
		notes = append(notes, fmt.Sprintf("Cloudflare Pages ignores a line of more than %d characters", cloudflareLineLength))
	}
	for range spellings(r.paths()...) {
		n.lines++
		if n.lines == cloudflareLines+1 {
			notes = append(notes, fmt.Sprintf("Cloudflare Pages takes only %d redirects, which end here", cloudflareLines))
		}
		if !r.forwardPath {
			continue
		}
		n.splats++
		if n.splats == cloudflareSplats+1 {
			notes = append(notes, fmt.Sprintf("Cloudflare Pages forwards the paths of only %d codes, and there are more", cloudflareSplats))
		}
	}
	return notes
}

func (n *netlify) begin() error {
	n.note("Short links, exported by shorten. Publish this file under the name _redirects.")
	return nil
}

func (n *netlify) end(bool) error { return nil }

// netlifyNotFound follows the path in a line that answers 404.
const netlifyNotFound = "/404.html 404"

func (n *netlify) exact(r rule) {
	for _, path := range spellings(r.paths()...) {
		if r.isOpen() {
			n.line("%s %s %d", path, r.destination, r.status)
		} else if r.nested {
			n.line("%s %s", path, netlifyNotFound)
		}
	}
}

func (n *netlify) below(r rule) {
	answer := netlifyNotFound
	if r.forwardPath {
		to := r.location(true)
		answer = fmt.Sprintf("%s:splat%s%s %d", to.start, to.query, to.fragment, r.status)
	}
	for _, path := range spellings(r.path) {
		n.line("%s/* %s", path, answer)
	}
}

// spellings returns each path as its short URL has it and, if that differs, as a
// browser sends it when it is typed. Netlify compares paths without decoding them.
func spellings(paths ...string) (all []string) {
	for _, path := range paths {
		escaped := (&url.URL{Path: path}).EscapedPath()
		all = append(all, escaped)
		if strings.Contains(path, "!") {
			all = append(all, strings.ReplaceAll(escaped, "%21", "!"))
		}
	}
	return all
}
