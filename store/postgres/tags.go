package postgres

import (
	"context"

	"shorten/store"
)

// Tags implements store.Engine.
func (e *Engine) Tags(ctx context.Context, request store.TagQuery) (store.TagCounts, error) {
	counts := store.TagCounts{}
	q := store.Query{Owner: request.Owner, Tagged: true, Sort: store.Newest, Limit: 1000, Bytes: store.PageBytes}
	for seen := 0; request.Newest == 0 || seen < request.Newest; {
		page, err := e.List(ctx, q)
		if err != nil || len(page) == 0 {
			return counts, err
		}
		for _, l := range page {
			if request.Newest > 0 {
				l.Total = store.Clicks{}
			}
			for _, name := range l.Tags {
				counts.Of(name).Add(l.Total)
			}
		}
		seen += len(page)
		q.After = new(page[len(page)-1].Position(q.Sort))
	}
	return counts, nil
}
