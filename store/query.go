package store

import (
	"slices"
	"time"
)

// A Sort is an order of links. Numbers go from high to low, text from A to Z.
type Sort string

// The orders of a list.
const (
	Newest    Sort = "newest"  // by arrival in the store
	ByCreated Sort = "created" // differs from Newest for imported links
	ByClicks  Sort = "clicks"
	ByCode    Sort = "code"
	ByTitle   Sort = "title"
	ByURL     Sort = "url"

	// ByVisits counts the clicks of bots too. Only Shlink's API offers it.
	ByVisits Sort = "visits"
)

// ByTotal reports whether the order goes by a link's Total, which is not in its record.
func (s Sort) ByTotal() bool { return s == ByClicks || s == ByVisits }

// Count returns the number by which an order that is ByTotal goes.
func (s Sort) Count(total Clicks) int64 {
	if s == ByVisits {
		return total.People + total.Bots
	}
	return total.People
}

// Sorts lists the orders that our own API offers.
func Sorts() []Sort { return []Sort{Newest, ByCreated, ByClicks, ByCode, ByTitle, ByURL} }

// AnyState, in a Query, includes deleted links.
const AnyState State = "all"

// A Query selects and orders links.
type Query struct {
	Search  string   // words in lower case, which must all be in SearchText
	Tags    []string // a link must have them all
	Tagged  bool     // a link must have at least one tag
	State   State    // empty for all but deleted links
	Owner   *Owner
	Except  uint64    // the ID of a link to leave out
	Now     time.Time // when State is judged
	Sort    Sort
	Reverse bool
	After   *Position // where the previous page ended
	Limit   int
	Bytes   int // if set, a page also ends with the link that takes it to this Size

	Within *IDSet       // nil for all links
	titles *titleSearch // more words to search for, which a page's title may supply
}

// Admits reports whether a position lies beyond the previous page.
func (q *Query) Admits(p Position) bool { return q.After == nil || q.Compare(*q.After, p) < 0 }

// Full reports whether a page with this many links, of this total Size, has reached the
// query's limits. A page that is not full is the last.
func (q *Query) Full(links, size int) bool { return links >= q.Limit || q.Bytes > 0 && size >= q.Bytes }

// WantsGuarded reports whether only links that are Guarded can match.
func (q *Query) WantsGuarded() bool {
	return q.State == Scheduled || q.State == Expired || q.State == UsedUp
}

// Matches reports whether the link passes the query's filters.
func (q *Query) Matches(l *Link) bool {
	switch {
	case q.Owner != nil && l.Owner != *q.Owner,
		q.Except != 0 && l.ID == q.Except,
		!q.Within.Has(l.ID),
		q.titles != nil && !q.titles.completes(l),
		q.Tagged && len(l.Tags) == 0,
		q.State == "" && l.Deleted,
		q.State != "" && q.State != AnyState && l.State(q.Now) != q.State,
		slices.ContainsFunc(q.Tags, func(tag string) bool { return !slices.Contains(l.Tags, tag) }):
		return false
	}
	return q.Search == "" || holdsWords(l.SearchText(), q.Search)
}
