// Package static writes links as redirects that work with no shorten running: as
// the configuration of nginx, Caddy or Netlify, or as pages for any web host.
//
// Every format is written as a stream, in memory that does not grow with the links.
package static

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"shorten/store"
)

// A Site is the links that one host answers for.
type Site struct {
	SubPath string // with no slash at its end
	Status  int    // of the links that set none
	Now     time.Time
	Blocks  func(destination string) bool
	// Links may be read several times. No two of them have the same code.
	Links iter.Seq2[*store.Link, error]
	// Notes are about the site as a whole, and come first in the report.
	Notes []string
}

// A Format is one kind of static export.
type Format struct {
	MediaType, Extension string

	newWriter func(*bufio.Writer) writer
}

// A writer writes one file. It leaves the errors of its output to the bufio.Writer,
// which remembers the first.
type writer interface {
	// fit reduces a rule to what the format can express, and says what was lost. It writes nothing.
	fit(*rule) (notes []string)
	begin() error
	note(text string)
	// exact writes the answer to the rule's own paths.
	exact(rule)
	// below writes the answer to the paths below it. These calls follow all calls
	// of exact, and the deepest paths come first.
	below(rule)
	// end completes the file if it is whole, and in any case frees what begin took.
	end(whole bool) error
}

// Named returns the format of a name, if there is one.
func Named(name string) (Format, bool) {
	const text = "text/plain; charset=utf-8"
	format, ok := map[string]Format{
		"nginx":   {text, "conf", func(w *bufio.Writer) writer { return &nginx{commented{w}} }},
		"caddy":   {text, "caddy", func(w *bufio.Writer) writer { return &caddy{commented: commented{w}} }},
		"netlify": {text, "redirects", func(w *bufio.Writer) writer { return &netlify{commented: commented{w}} }},
		"html":    {"application/zip", "zip", func(w *bufio.Writer) writer { return &pages{out: w} }},
	}[name]
	return format, ok
}

const bufferSize = 64 << 10

// Write writes a site's redirects.
func (f Format) Write(w io.Writer, site Site) error {
	out := bufio.NewWriterSize(w, bufferSize)
	file := f.newWriter(out)
	if err := file.begin(); err != nil {
		return err
	}
	if err := site.writeRules(file, out); err != nil {
		_ = file.end(false) // The first error is the one that matters.
		return err
	}
	if err := file.end(true); err != nil {
		return err
	}
	return out.Flush()
}

// Report writes a line for each thing that Write leaves out or changes. It may be empty.
func (f Format) Report(w io.Writer, site Site) error {
	out := bufio.NewWriterSize(w, bufferSize)
	note := func(text string) { fmt.Fprintln(out, text) }
	if err := site.eachRule(f.newWriter(nil), out, note, func(rule) {}); err != nil {
		return err
	}
	return out.Flush()
}

// writeRules reads the links once more for each depth at which a rule covers the paths
// below it. That puts those rules in order without holding them in memory.
func (s Site) writeRules(file writer, out *bufio.Writer) error {
	depths := map[int]bool{}
	err := s.eachRule(file, out, file.note, func(r rule) {
		file.exact(r)
		if r.coversBelow() {
			depths[r.depth()] = true
		}
	})
	if err != nil {
		return err
	}
	for _, depth := range slices.Backward(slices.Sorted(maps.Keys(depths))) {
		err := s.eachRule(file, out, func(string) {}, func(r rule) {
			if r.coversBelow() && r.depth() == depth {
				file.below(r)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eachRule passes on the rule of every code, after the notes about it. It stops when out has failed.
func (s Site) eachRule(file writer, out *bufio.Writer, note func(string), use func(rule)) error {
	for _, text := range s.Notes {
		note(text)
	}
	for link, err := range s.Links {
		if err != nil {
			return err
		}
		answer, linkNotes := s.answer(link)
		for _, code := range link.Codes() {
			r := answer
			r.path = s.SubPath + "/" + code
			r.nested, r.answersBelow = strings.Contains(code, "/"), link.AnswersBelow()
			for _, text := range slices.Concat(linkNotes, file.fit(&r)) {
				note(r.path + ": " + text)
			}
			use(r)
		}
		if _, err := out.Write(nil); err != nil {
			return err
		}
	}
	return nil
}

// commented is the output of a format in which # starts a comment.
type commented struct{ out *bufio.Writer }

func (c commented) note(text string) { c.line("# %s", text) }

func (c commented) line(format string, args ...any) { fmt.Fprintf(c.out, format+"\n", args...) }
