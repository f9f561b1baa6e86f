package store

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
)

// mostTitleWords bounds the memory of a titleSearch. Further words must be in the link's own text.
const mostTitleWords = 8

// A titleSearch finds the links that match a search with the help of their page's
// title. Engines know nothing of those titles, so it is a second query, for some IDs.
type titleSearch struct {
	hits  map[string][]uint64 // for each word that some titles hold, their sorted links
	links IDSet               // all of those
	rest  string              // the other words, which stay a search that the engines are quick at
}

// completes reports whether a link without a title of its own has each word of the
// hits, in its text or in its page's title.
func (t *titleSearch) completes(l *Link) bool {
	if l.Title != "" {
		return false
	}
	text := l.SearchText()
	for word, ids := range t.hits {
		if !hasID(ids, l.ID) && !holdsWords(text, word) {
			return false
		}
	}
	return true
}

// searchTitles reads every page's title. It returns nil if none helps a link to match q.
func (s *Store) searchTitles(ctx context.Context, q Query) (*titleSearch, error) {
	if q.Search == "" || !s.HasChecks(ctx) {
		return nil, nil
	}
	words := strings.Fields(q.Search)
	t := &titleSearch{hits: map[string][]uint64{}}
	err := eachRecord(ctx, s.Records(), checkResults(), func(id uint64, r Record) error {
		title, err := titleOf(r)
		if err != nil || title == "" || !q.Within.Has(id) {
			return err
		}
		title = strings.ToLower(title)
		for _, word := range words[:min(len(words), mostTitleWords)] {
			if holdsWords(title, word) {
				t.hits[word] = append(t.hits[word], id)
				t.links.IDs = append(t.links.IDs, id)
			}
		}
		return nil
	})
	if err != nil || len(t.hits) == 0 {
		return nil, err
	}
	t.links.IDs = slices.Compact(t.links.IDs)
	t.rest = strings.Join(slices.DeleteFunc(words, func(word string) bool { return t.hits[word] != nil }), " ")
	return t, nil
}

// titleOf returns the Title of a stored Check, since decoding all of each would slow a search
// down. A quote within a JSON string is escaped, so the field's name cannot be in one.
func titleOf(r Record) (title string, err error) {
	text, err := r.text()
	_, rest, _ := bytes.Cut(text, []byte(`"title":"`))
	if plain, _, _ := bytes.Cut(rest, []byte(`"`)); !bytes.Contains(plain, []byte(`\`)) {
		return string(plain), err
	}
	var whole Check
	err = json.Unmarshal(text, &whole)
	return whole.Title, err
}

// listWithTitles is Engine.List, merged with what a search of titles finds, unless that is nil.
func (s *Store) listWithTitles(ctx context.Context, q Query, titles *titleSearch) ([]Link, error) {
	links, err := s.engine.List(ctx, q)
	if err != nil || titles == nil {
		return links, err
	}
	byTitle := q
	byTitle.Search, byTitle.Within, byTitle.titles = titles.rest, &titles.links, titles
	more, err := s.engine.List(ctx, byTitle)
	if err != nil {
		return nil, err
	}
	// A link that matches without its page's title is on the first list, or belongs on a later page.
	more = slices.DeleteFunc(more, func(l Link) bool { return q.Matches(&l) })
	top := NewTopK(&q, q.Limit)
	for _, l := range slices.Concat(links, more) {
		top.Offer(l.Position(q.Sort), &l)
	}
	return top.Links(), nil
}

// listWithChecks returns a page of links, each with its Check.
func (s *Store) listWithChecks(ctx context.Context, q Query) ([]Link, error) {
	titles, err := s.searchTitles(ctx, q)
	if err != nil {
		return nil, err
	}
	links, err := s.listWithTitles(ctx, q, titles)
	if err != nil {
		return nil, err
	}
	return links, s.fillChecks(ctx, links)
}
