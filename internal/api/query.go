package api

import (
	"net/url"
	"strconv"
)

// The sizes of a page.
const (
	DefaultLimit = 50
	MaxLimit     = 1000
)

// A LinkQuery selects a page of links.
type LinkQuery struct {
	Search string
	Tags   []string
	State  string // a store.State, "all", or empty for all but deleted links
	Check  string // a store.CheckState, or empty for any
	Owner  string // a user's name, or another that Store.FindOwner takes
	Sort   string // a store.Sort, with a minus in front to reverse it, or "oldest"
	Limit  int
	Cursor string
}

// Values returns the query's parameters.
func (q LinkQuery) Values() url.Values {
	v := values("q", q.Search, "state", q.State, "check", q.Check, "owner", q.Owner, "sort", q.Sort, "cursor", q.Cursor)
	if q.Limit != 0 {
		v.Set("limit", strconv.Itoa(q.Limit))
	}
	v["tag"] = q.Tags
	return v
}

// A LinkPage is one page of a list, with the cursors of its neighbours. Previous
// is empty on the first page, and Next on the last.
type LinkPage struct {
	Links    []Link `json:"links"`
	Next     string `json:"next"`
	Previous string `json:"previous"`
}

// values takes names and values in turn, and leaves out the empty ones.
func values(pairs ...string) url.Values {
	v := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			v.Set(pairs[i], pairs[i+1])
		}
	}
	return v
}
