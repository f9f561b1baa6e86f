package transfer

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"

	"shorten/internal/api"
)

// sampleLines is how many lines decide the format, and may stand above a header.
const sampleLines = 100

var (
	jsonStart = regexp.MustCompile(`^\s*(\{\s*["}]|\[[\s\[]*[{\]"])`)
	sqlLine   = regexp.MustCompile(`(?i)^((INSERT|REPLACE)( IGNORE)? INTO\b|(CREATE|DROP) TABLE\b|/\*M?!\d|-- .*(SQL|MariaDB).* dump)`)
)

// A format is a way to cut a text into rows.
type format struct {
	name    string
	fits    func(sample) bool
	scanner func(sample, choices) scanner
}

// headerlessFormats lists the formats that are known by the shape of their lines.
func headerlessFormats() []format {
	return []format{
		{"nginx map", isNginxMap, scanNginx},
		{"YAML", isYAML, scanYAML},
		{"Netlify _redirects", isNetlify, scanNetlify},
		{"CSV", isCloudflare, scanCloudflare},
	}
}

// A sample is the first lines of a file that are not blank, trimmed on the right.
type sample struct {
	lines   []string
	numbers []int
	eol     byte
}

func takeSample(text io.Reader) (sample, error) {
	head, err := io.ReadAll(io.LimitReader(text, 4*chunk))
	if err != nil {
		return sample{}, err
	}
	if bytes.Count(head[:min(len(head), 512)], []byte{0}) > 3 {
		return sample{}, advise("the file is not text",
			api.Advice{Goal: "if it is UTF-16 without a byte-order mark", Option: "encoding", Value: "utf-16le"})
	}
	s := sample{eol: '\n'}
	if bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n")) {
		s.eol = '\r'
	}
	number, counted := 0, 0
	for line := range strings.SplitSeq(string(head), string(s.eol)) {
		number++
		if strings.TrimSpace(line) == "" || counted == sampleLines || len(s.lines) == 10*sampleLines {
			continue
		}
		s.lines, s.numbers = append(s.lines, strings.TrimRight(line, " \r\n")), append(s.numbers, number)
		if !isComment(line) {
			counted++
		}
	}
	return s, nil
}

func isComment(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }

func (s sample) has(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(s.lines, func(line string) bool { return pattern.MatchString(strings.TrimSpace(line)) })
}

// statements returns the lines that are no comments.
func (s sample) statements() []string { return slices.DeleteFunc(slices.Clone(s.lines), isComment) }

// mostly reports whether at least half of the lines that are no comments fit.
// One line that happens to fit makes no format, and a few bad ones unmake none.
func (s sample) mostly(fits func(line string) bool) bool {
	lines := s.statements()
	misfits := len(slices.DeleteFunc(slices.Clone(lines), fits))
	return len(lines) > 0 && 2*misfits <= len(lines)
}

// above leaves out the rows of a usable table, whose cells may hold anything.
func (s sample) above(t *table) sample {
	if t.isUsable() && len(t.header.columns) > 1 {
		s.lines = s.lines[:slices.Index(s.numbers, t.headerLine)+1]
	}
	return s
}

// isJSONLines allows for a first line that is damaged.
func (s sample) isJSONLines() bool {
	starts := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "{") }
	whole := func(line string) bool { return starts(line) && json.Valid([]byte(line)) }
	return len(s.lines) > 1 && starts(s.lines[0]) && (whole(s.lines[0]) ||
		whole(s.lines[1]) && !strings.HasSuffix(s.lines[0], "[") && !strings.HasSuffix(s.lines[0], ":"))
}

// recognise returns the name and the scanner of the format that a text has.
func recognise(text io.Reader, chosen choices) (string, scanner, error) {
	s, err := takeSample(text)
	switch {
	case err != nil:
		return "", nil, err
	case len(s.lines) == 0:
		return "", nil, refuse("the file is empty")
	case s.isJSONLines():
		return "JSON Lines", scanJSONLines(chosen, s.eol), nil
	case jsonStart.MatchString(strings.Join(s.lines[:min(len(s.lines), 3)], "")):
		return "JSON", scanJSON(chosen), nil
	}
	t := findTable(s, chosen)
	switch {
	case s.above(t).has(sqlLine):
		return "SQL dump", scanSQL(chosen), nil
	case t.isUsable() && len(t.header.columns) > 1 && !isYAMLLine(s.lines[slices.Index(s.numbers, t.headerLine)]):
		return t.format(), t.scan, t.check(chosen)
	}
	for _, f := range headerlessFormats() {
		if f.fits(s) {
			return f.name, f.scanner(s, chosen), nil
		}
	}
	if err := refuseOtherText(s); err != nil {
		return "", nil, err
	}
	if t.isUsable() {
		return t.format(), t.scan, t.check(chosen)
	}
	if list := findList(s); list != nil && (t == nil || len(t.header.names) == 1) {
		return list.format(), list.scan, nil
	}
	if t != nil && (len(t.header.names) > 1 || len(chosen) > 0) {
		return "", nil, t.check(chosen)
	}
	if s.mostly(isRowWithURL) {
		return "", nil, refuse("the file looks like a table with no header; put a line such as code,url above its rows")
	}
	return "", nil, refuse("line %d: %.60q starts no known format: CSV or TSV with a header such as code,url; JSON; JSON Lines; YAML; "+
		"an SQL dump of YOURLS or Polr; an nginx map; Netlify _redirects; or a list of URLs under the header url", s.numbers[0], s.lines[0])
}

func isRowWithURL(line string) bool {
	return strings.Contains(line, "://") && strings.ContainsAny(line, delimiters)
}
