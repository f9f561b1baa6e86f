package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
)

const (
	// progressDelay is how long the terminal must have been quiet, so that a quick
	// command shows no progress.
	progressDelay = time.Second
	progressEvery = 200 * time.Millisecond
)

// progress is the one line in which a long command says what it does, and how far it has
// come. The zero value shows nothing, which is right where standard error is no terminal.
type progress struct {
	mu       sync.Mutex // guards the rest, and orders all output
	terminal io.Writer
	text     string
	started  time.Time
	printed  time.Time // when the terminal last got other output
	midLine  bool      // whether that output has left its line open
	drawn    int       // the width of the line on the screen
}

// showProgress draws a.progress, if standard error is a terminal, until stop is called.
func (a *app) showProgress() (stop func()) {
	if terminalWidth(a.stderr) == 0 {
		return func() {}
	}
	p := &a.progress
	p.terminal, p.started, p.printed = a.stderr, time.Now(), time.Now()
	a.stdout, a.stderr = p.beside(a.stdout), p.beside(a.stderr)
	ticker, done := time.NewTicker(progressEvery), make(chan struct{})
	go func() {
		for {
			select {
			case now := <-ticker.C:
				p.draw(now)
			case <-done:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		close(done)
		p.clear()
	}
}

// set says what the line is to show from now on.
func (p *progress) set(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text = fmt.Sprintf(format, args...)
}

// byDefault shows a text until end is called, unless the line has one already.
func (p *progress) byDefault(text string) (end func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.text != "" {
		return func() {}
	}
	p.text = text
	return p.clear
}

// clear removes the line until the next set.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text = ""
	p.overwrite("")
}

// turnOff removes the line for good, for a command that a person types into.
func (p *progress) turnOff() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.overwrite("")
	p.terminal = nil
}

func (p *progress) draw(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.terminal == nil || p.text == "" || p.midLine || now.Sub(p.printed) < progressDelay || !inForeground(p.terminal) {
		return
	}
	line := fmt.Sprintf("%s (%s)", harmless(p.text), now.Sub(p.started).Truncate(time.Second))
	// A line that wrapped could not be drawn over.
	p.overwrite(runewidth.Truncate(line, terminalWidth(p.terminal)-1, "…"))
}

// overwrite needs no escape codes, and leaves the cursor at the start of the line.
func (p *progress) overwrite(line string) {
	width := runewidth.StringWidth(line)
	if width > 0 || p.drawn > 0 {
		fmt.Fprint(p.terminal, "\r"+line+strings.Repeat(" ", max(p.drawn-width, 0))+"\r")
	}
	p.drawn = width
}

// beside returns a stream whose output never mixes with the line.
func (p *progress) beside(stream io.Writer) io.Writer {
	return &sharedStream{progress: p, stream: stream, isTerminal: terminalWidth(stream) > 0}
}

type sharedStream struct {
	progress   *progress
	stream     io.Writer
	isTerminal bool
}

// Write holds the line still for a pipe too, so that nothing is drawn over a pager that
// has stopped reading.
func (s *sharedStream) Write(b []byte) (int, error) {
	p := s.progress
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.isTerminal && len(b) > 0 {
		p.overwrite("")
		p.printed, p.midLine = time.Now(), b[len(b)-1] != '\n'
	}
	return s.stream.Write(b)
}

// fileOf returns the file behind a standard stream, if there is one.
func fileOf(stream any) (*os.File, bool) {
	if shared, ok := stream.(*sharedStream); ok {
		stream = shared.stream
	}
	file, ok := stream.(*os.File)
	return file, ok
}

// metered returns a reader that shows how much has been read, such as "Copying: 12 of
// 80 MB", and at its end the text then. size is 0 or less if it is not known.
func (p *progress) metered(r io.Reader, size int64, doing, then string) io.Reader {
	return &meter{progress: p, reader: r, size: size, doing: doing, then: then}
}

type meter struct {
	progress    *progress
	reader      io.Reader
	read, size  int64
	doing, then string
}

func (m *meter) Read(b []byte) (int, error) {
	n, err := m.reader.Read(b)
	m.read += int64(n)
	switch {
	case err != nil:
		m.progress.set("%s", m.then)
	case m.size > 0:
		m.progress.set("%s: %.1f of %.1f MB", m.doing, float64(m.read)/1e6, float64(m.size)/1e6)
	default:
		m.progress.set("%s: %.1f MB", m.doing, float64(m.read)/1e6)
	}
	return n, err
}
