package transfer

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A jsonWalker finds the links in one JSON text.
type jsonWalker struct {
	decoder  jsontext.Decoder
	feed     feed
	glossary glossary
	emit     func(entry) error

	depth int         // how many walkers stand above this one
	inner *jsonWalker // for the values that this one has read whole

	members      []member // of the object that is being read
	header       *header  // of the last row, and mostly of the next
	names, cells []string
}

// A place is where a value stands, which limits what it can be.
type place struct {
	listed bool   // in a list or on a line of its own, and so no map of codes
	key    string // the member that it is the value of, if any
	mapped bool   // in a map of codes, and so one link
	status string // the redirect status that an outer key gives, as in Ghost's redirects.yaml
}

// scanJSON reads one value, or several in a row as a loop over pages writes them.
func scanJSON(chosen choices) scanner {
	return func(text io.Reader, emit func(entry) error) error {
		j := &jsonWalker{glossary: newGlossary(chosen), emit: emit}
		err := j.walk(text, 1, place{})
		syntax, damaged := errors.AsType[*jsontext.SyntacticError](err)
		switch {
		case errors.Is(err, errTooFar):
			return rowTooLong(j.line())
		case j.feed.failure != nil:
			return j.feed.failure
		case damaged && errors.Is(err, io.ErrUnexpectedEOF):
			return cutShort(j.feed.line)
		case damaged:
			return refuse("line %d: the JSON is not valid: %v", j.lineAt(syntax.ByteOffset), syntax.Err)
		}
		return err
	}
}

// scanJSONLines reads each line apart, so that a bad one costs no other.
func scanJSONLines(chosen choices, eol byte) scanner {
	return func(text io.Reader, emit func(entry) error) error {
		j := &jsonWalker{glossary: newGlossary(chosen), emit: emit}
		var line bytes.Reader
		return eachLine(text, eol, func(w *window, end int) (int, error) {
			line.Reset(bytes.TrimSpace(bytes.TrimPrefix(w.ahead[:end], []byte("\uFEFF"))))
			err := j.walk(&line, w.line, place{listed: true})
			if syntax, damaged := errors.AsType[*jsontext.SyntacticError](err); damaged {
				err = emit(entry{line: w.line, err: refuse("the line is not valid JSON: %v", syntax.Err)})
			}
			return end, err
		})
	}
}

func (j *jsonWalker) walk(text io.Reader, line int, at place) error {
	j.feed = feed{text: text, line: line}
	// Checking names would keep all of them in memory. The survey checks UTF-8.
	j.decoder.Reset(&j.feed, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		if _, err := j.value(at); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// walkMember walks a value that has been read whole.
func (j *jsonWalker) walkMember(m member, at place) error {
	const deepest = 8 // Each walker reads the text once more.
	if j.depth == deepest {
		return j.emit(entry{line: m.line, err: refuse("the links in %.40q are nested too deeply", m.name)})
	}
	if j.inner == nil {
		j.inner = &jsonWalker{glossary: j.glossary, emit: j.emit, depth: j.depth + 1}
	}
	return j.inner.walk(strings.NewReader(m.text), m.line, at)
}

// value reads what stands where links are expected, and reports whether it is itself a link.
func (j *jsonWalker) value(at place) (isLink bool, err error) {
	j.feed.read = 0
	token, err := j.decoder.ReadToken()
	if err != nil {
		return false, err
	}
	line := j.line()
	switch token.Kind() {
	case '{':
		return j.object(line, at)
	case '[':
		return false, j.list(line, at)
	case '"':
		return true, j.row(line, append(j.names[:0], "url"), append(j.cells[:0], token.String()))
	}
	return false, j.emit(entry{line: line, err: refuse("%.40s is no link", token.String())})
}

func (j *jsonWalker) list(line int, at place) error {
	if kind := j.decoder.PeekKind(); at.listed && kind != '{' && kind != ']' {
		if err := j.until(']', j.decoder.SkipValue); err != nil {
			return err
		}
		return j.emit(entry{line: line, err: refuse(`the values of a list have no names; write a link as {"code": ..., "url": ...}`)})
	}
	return j.until(']', func() error {
		_, err := j.value(place{listed: true})
		return err
	})
}

func (j *jsonWalker) row(line int, names, cells []string) error {
	j.names, j.cells = names, cells
	return j.emit(entry{line: line, header: j.headerOf(names), cells: cells})
}

func (j *jsonWalker) headerOf(names []string) *header {
	if j.header == nil || !slices.Equal(j.header.names, names) {
		j.header = j.glossary.sharedHeader(names)
	}
	return j.header
}

// until calls next up to the end of an array or object, and passes that end.
func (j *jsonWalker) until(end jsontext.Kind, next func() error) error {
	for j.decoder.PeekKind() != end {
		if err := next(); err != nil {
			return err
		}
	}
	_, err := j.decoder.ReadToken()
	return err
}

// jsonText returns a value as a cell.
func jsonText(raw jsontext.Value) string {
	switch {
	case raw.Kind() == 'n':
		return ""
	case raw.Kind() != '"':
		return string(raw)
	case bytes.IndexByte(raw, '\\') < 0 || !utf8.Valid(raw):
		return string(raw[1 : len(raw)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // half of a surrogate pair becomes U+FFFD
	return string(text)
}

func (j *jsonWalker) line() int { return j.lineAt(j.decoder.InputOffset()) }

func (j *jsonWalker) lineAt(offset int64) int {
	unread := j.decoder.UnreadBuffer()
	from := min(max(offset-j.decoder.InputOffset(), 0), int64(len(unread)))
	return j.feed.line - bytes.Count(unread[from:], []byte("\n"))
}

// A feed gives the decoder a little at a time, counts lines, and stops a row
// that grows past the limit.
type feed struct {
	text    io.Reader
	line    int   // at the end of what was read
	read    int   // since the row began
	failure error // of the text, which the decoder may pass off as one of syntax
}

func (f *feed) Read(p []byte) (int, error) {
	if f.read > MaxRow {
		return 0, errTooFar
	}
	n, err := f.text.Read(p[:min(len(p), 4096)])
	if !errors.Is(err, io.EOF) {
		f.failure = err
	}
	f.read += n
	f.line += bytes.Count(p[:n], []byte("\n"))
	return n, err
}
