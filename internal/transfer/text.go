package transfer

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"shorten/store"
)

const chunk = 64 << 10

// decoded returns a function that reads the file from its start, as UTF-8.
// Bytes that should be UTF-8 and are not pass unchanged, for the survey to find.
func decoded(file io.ReaderAt, size int64, name string) (func() io.Reader, error) {
	from := encoding.Nop
	if name != "" {
		named, err := htmlindex.Get(name)
		if err != nil {
			return nil, store.Invalid("encoding", "the encoding %.40q is unknown; use a name such as windows-1252, shift_jis or utf-16le", name)
		}
		if named != unicode.UTF8 {
			from = named
		}
	}
	return func() io.Reader {
		return transform.NewReader(io.NewSectionReader(file, 0, size), unicode.BOMOverride(from.NewDecoder()))
	}, nil
}

// A window reads lines, and can look at those ahead without passing them.
type window struct {
	text   io.Reader
	eol    byte
	buffer []byte
	ahead  []byte // the part of buffer not yet passed
	line   int    // the number of the line at the start of ahead
	err    error
}

var errTooFar = errors.New("the line ends more than a row ahead")

// lineEnd returns where in w.ahead the line that starts at from ends, or io.EOF
// if there is no such line.
func (w *window) lineEnd(from int) (int, error) {
	for searched := from; ; {
		if i := bytes.IndexByte(w.ahead[searched:], w.eol); i >= 0 && searched+i <= MaxRow {
			return searched + i + 1, nil
		}
		searched = len(w.ahead)
		switch {
		case searched > MaxRow:
			return 0, errTooFar
		case errors.Is(w.err, io.EOF) && searched > from:
			return searched, nil
		case w.err != nil:
			return 0, w.err
		}
		w.fill()
	}
}

func (w *window) fill() {
	if len(w.ahead) == cap(w.ahead) {
		w.buffer = slices.Grow(append(w.buffer[:0], w.ahead...), max(chunk, len(w.ahead)/2))
		w.ahead = w.buffer
	}
	var n int
	n, w.err = w.text.Read(w.ahead[len(w.ahead):cap(w.ahead)])
	w.ahead = w.ahead[:len(w.ahead)+n]
}

// eachLine calls take with the end of each line in w.ahead. take returns how far
// it has read, which may be further.
func eachLine(text io.Reader, eol byte, take func(w *window, end int) (int, error)) error {
	w := &window{text: text, eol: eol, line: 1}
	for {
		end, err := w.lineEnd(0)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errTooFar):
			return rowTooLong(w.line)
		case err != nil:
			return err
		}
		taken, err := take(w, end)
		if err != nil {
			return err
		}
		w.line += 1 + bytes.Count(w.ahead[end:taken], []byte{eol})
		w.ahead = w.ahead[taken:]
	}
}
