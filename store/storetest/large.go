package storetest

import (
	"fmt"
	"slices"
	"strings"

	"shorten/store"
)

// testLargeLinks reads more links and changes than one page may hold in bytes.
func testLargeLinks(s *site) {
	owner := creator(8)
	rules := slices.Repeat([]store.Rule{{Country: []string{"DE"}, URL: page + strings.Repeat("x", 32000)}}, store.MaxRules)
	links := make([]*store.Link, 12)
	for i := range links {
		links[i] = &store.Link{URL: fmt.Sprint(page, i*7%12), Title: fmt.Sprint(i % 5), Imported: store.Clicks{People: int64(i % 4)}}
		if i%3 != 1 {
			links[i].Rules = rules
		}
	}
	_, err := s.store.Create(s.Context(), owner, links, false)
	s.ok(err)
	all := s.walk(store.Query{Owner: &owner.Owner, Limit: 100})
	s.equal("the number of links", len(all), len(links))
	for _, l := range all {
		if record := l.AppendRecord(nil); l.Size() < len(record) {
			s.Errorf("a link of size %d has a record of %d bytes", l.Size(), len(record))
		}
	}

	q := store.Query{Owner: &owner.Owner, Limit: 100}
	for _, q.Sort = range store.Sorts() {
		q.Reverse = !q.Reverse
		slices.SortFunc(all, func(a, b store.Link) int { return q.Compare(a.Position(q.Sort), b.Position(q.Sort)) })
		s.equal(fmt.Sprint("pages by ", q.Sort), s.pagedIDs(q), idsOf(all))
		s.equal(fmt.Sprint("all by ", q.Sort), idsOf(s.allPages(q)), idsOf(all))
	}

	var want []uint64
	for _, l := range links {
		want = append(want, l.ID)
	}
	for _, l := range links[:4] {
		want = append(want, s.edit(l.ID, func(l *store.Link) { l.Title = "Edited" }).ID)
	}
	slices.Reverse(want)
	s.equal("the audit list", s.auditedIDs(len(want)), want)
}

func idsOf(links []store.Link) (ids []uint64) {
	for _, l := range links {
		ids = append(ids, l.ID)
	}
	return ids
}

func (s *site) pagedIDs(q store.Query) (ids []uint64) {
	for {
		links, more, err := s.store.Page(s.Context(), q)
		s.ok(err)
		if size := store.SizeOf(links); size > store.PageBytes {
			s.Errorf("a page by %s has %d bytes", q.Sort, size)
		}
		ids = append(ids, idsOf(links)...)
		if !more {
			return ids
		}
		q.After = new(links[len(links)-1].Position(q.Sort))
	}
}

// auditedIDs returns the links of the newest entries of the audit list.
func (s *site) auditedIDs(count int) (ids []uint64) {
	for mark := new(store.AuditMark); mark != nil && len(ids) < count; {
		changes, next, err := s.store.Audit(s.Context(), *mark, 100)
		s.ok(err)
		size := 0
		for _, c := range changes {
			if size >= store.PageBytes {
				s.Errorf("a page of the audit list goes on beyond %d bytes", size)
			}
			size += c.Size()
			ids = append(ids, c.Link)
		}
		mark = next
	}
	return ids[:min(count, len(ids))]
}
