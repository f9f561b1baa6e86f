package static

import (
	"bufio"
	"fmt"
	"html"
	"strings"
)

// pages writes a zip with a folder for each code, whose index page sends the browser on.
type pages struct {
	out *bufio.Writer
	zip *zipWriter
}

const (
	indexPage       = "index.html"
	longestFileName = 255
)

func (p *pages) fit(r *rule) []string {
	if !r.isOpen() {
		return nil
	}
	for part := range strings.SplitSeq(r.path, "/") {
		if part == indexPage {
			return r.leaveOut("its folder would have the name of a page")
		}
		if len(part) > longestFileName {
			return r.leaveOut("it is too long for the name of a folder")
		}
	}
	if r.forwardPath {
		r.forwardPath = false
		return []string{"paths are not forwarded, since a page has only one"}
	}
	return nil
}

func (p *pages) begin() (err error) {
	p.zip, err = newZipWriter(p.out)
	return err
}

// note writes nothing: all of the zip is published, and the notes name the codes of closed links.
func (p *pages) note(string) {}

func (p *pages) below(rule) {}

// forwardingScript takes the destination from attributes, so that no user's text stands in a script.
const forwardingScript = `<script data-start="%s" data-fragment="%s">
const {start, fragment} = document.currentScript.dataset;
if (location.search) location.replace(start + location.search.slice(1) + fragment);
</script>
`

const page = `<!doctype html>
<meta charset="utf-8">
<title>Redirecting</title>
%s<meta http-equiv="refresh" content="0; url=%[2]s">
<a href="%[2]s">Continue</a>
`

func (p *pages) exact(r rule) {
	if !r.isOpen() {
		return
	}
	var script string
	if r.forwardQuery {
		to := r.location(false)
		script = fmt.Sprintf(forwardingScript, html.EscapeString(to.start+to.query+to.separator), html.EscapeString(to.fragment))
	}
	p.zip.add(r.path[1:]+"/"+indexPage, fmt.Appendf(nil, page, script, html.EscapeString(r.destination)))
}

func (p *pages) end(whole bool) error {
	defer p.zip.close()
	if !whole {
		return nil
	}
	return p.zip.finish()
}
