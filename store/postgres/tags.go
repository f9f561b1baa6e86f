package postgres

import (
	"bytes"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"shorten/store"
)

// tagStep is how many tagged links are held at a time, until their totals are known.
const tagStep = 32_768

// Tags implements store.Engine. It reads the column of tags, and no record.
func (e *Engine) Tags(ctx context.Context, q store.TagQuery) (store.TagCounts, error) {
	counts := store.TagCounts{}
	tagged := func() *filter { return coarseFilter(&store.Query{Owner: q.Owner, Tagged: true}) }
	if q.Newest > 0 {
		return counts, e.eachTag(ctx, tagged(), "added DESC", q.Newest, counts, func(_ uint64, count *store.TagCount) { count.Add(store.Clicks{}) })
	}
	var links []uint64 // once for each of their tags
	var uses []*store.TagCount
	for after := uint64(0); ; after = links[len(links)-1] {
		links, uses = links[:0], uses[:0]
		err := e.eachTag(ctx, tagged().and("id > ?", after), "id", tagStep, counts, func(link uint64, count *store.TagCount) {
			links, uses = append(links, link), append(uses, count)
		})
		if err != nil || len(links) == 0 {
			return counts, err
		}
		totals, err := e.totalsOf(ctx, links...)
		if err != nil {
			return nil, err
		}
		for i, count := range uses {
			count.Add(totals[links[i]])
		}
	}
}

// eachTag visits the count of each tag of the first links in an order.
func (e *Engine) eachTag(ctx context.Context, f *filter, order string, limit int, counts store.TagCounts, visit func(link uint64, count *store.TagCount)) error {
	sql := fmt.Sprintf(`SELECT id, tags FROM links WHERE %s ORDER BY %s LIMIT %d`, f.sql, order, limit)
	var link int64
	var tags pgtype.DriverBytes
	return e.scan(ctx, func(ctx context.Context, tx pgx.Tx) error {
		return each(ctx, tx, sql, f.args, []any{&link, &tags}, func() error {
			for name := range bytes.SplitSeq(tags[1:len(tags)-1], []byte(",")) {
				visit(uint64(link), counts.Of(string(name)))
			}
			return nil
		})
	})
}
