package api

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"

	"shorten/store"
)

// AllPages returns every page of a list. If the answer breaks off, as it does when its
// reader pauses for long, it asks again from the last page's cursor.
func (c *Client) AllPages(ctx context.Context, q LinkQuery) iter.Seq2[LinkPage, error] {
	return func(yield func(LinkPage, error) bool) {
		for more := true; more; {
			var err error
			more, err = c.readPages(ctx, &q, yield)
			if err != nil {
				yield(LinkPage{}, err)
			}
		}
	}
}

// readPages reads one answer, and moves q's cursor on with each page. It reports
// whether to ask again.
func (c *Client) readPages(ctx context.Context, q *LinkQuery, yield func(LinkPage, error) bool) (more bool, err error) {
	query := q.Values()
	query.Set("all", "true")
	body, err := c.Open(ctx, Request{Method: http.MethodGet, Path: "/links", Query: query})
	if err != nil {
		return false, err
	}
	defer body.Close()
	for lines, first := json.NewDecoder(body), true; ; first = false {
		var page LinkPage
		err := lines.Decode(&page)
		switch {
		case err != nil && first:
			return false, store.Refuse(ErrNoAnswer, "%s sends no list of links: %v", c.BaseURL, err)
		case err != nil:
			return true, nil
		case !yield(page, nil) || page.Next == "":
			return false, nil
		}
		q.Cursor = page.Next
	}
}
