package postgres

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"shorten/store"
)

// maxLists leaves most connections to redirects and creates.
const maxLists = 4

// List implements store.Engine.
func (e *Engine) List(ctx context.Context, q store.Query) ([]store.Link, error) {
	if q.Limit <= 0 {
		return nil, nil
	}
	if q.Sort.ByTotal() {
		return e.rank(ctx, q)
	}
	var page []store.Link
	for want, size, more := q.Limit, 0, true; more; want = min(4*want, max(q.Limit, 100_000)) {
		f := coarseFilter(&q)
		order := f.order(&q)
		links, cut, err := e.firstLinks(ctx, "links", f, order, want)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(links) && !q.Full(len(page), size); i++ {
			if q.Matches(&links[i]) {
				page = append(page, links[i])
				size += links[i].Size()
			}
		}
		more = cut && !q.Full(len(page), size)
		if more {
			q.After = new(links[len(links)-1].Position(q.Sort))
		}
	}
	found, err := e.totalsOf(ctx, column(page, func(l store.Link) uint64 { return l.ID })...)
	for i := range page {
		page[i].Total = found[page[i].ID]
	}
	return page, err
}

// scan runs a query that is planned for its values, and may read whole tables.
func (e *Engine) scan(ctx context.Context, query func(context.Context, pgx.Tx) error) error {
	const begin = `BEGIN READ ONLY; SET LOCAL enable_seqscan = on; SET LOCAL enable_bitmapscan = on;
		SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL idle_in_transaction_session_timeout = '1min'`
	return e.use(ctx, long, func(ctx context.Context, pool *pgxpool.Pool) error {
		if err := e.listing.take(ctx); err != nil {
			return err
		}
		defer e.listing.leave()
		return pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: begin}, func(tx pgx.Tx) error { return query(ctx, tx) })
	})
}

func (e *Engine) queryLinks(ctx context.Context, sql string, args []any) (links []store.Link, err error) {
	err = e.scan(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		links, err = readLinks(ctx, tx, sql, args...)
		return err
	})
	return links, err
}

// firstLinks reads the first links of a source in an order, and reports whether
// their number or their bytes may have cut them short. The database does the
// cutting, since a client must read all that it is sent. It knows the length of
// a large record without fetching it.
func (e *Engine) firstLinks(ctx context.Context, source string, f *filter, order ordering, limit int) (links []store.Link, cut bool, err error) {
	measured := fmt.Sprintf(`(
		SELECT *, sum(length(record)) OVER (ORDER BY %[3]s ROWS UNBOUNDED PRECEDING) - length(record) AS bytes_before
		FROM (SELECT id, record, %[5]s FROM %[1]s WHERE %[2]s ORDER BY %[3]s LIMIT %[4]d) leading_links) measured`, source, f.sql, order.sql, limit, order.key)
	sql := fmt.Sprintf(`SELECT id, record FROM %s WHERE bytes_before < %d ORDER BY %s`, measured, store.PageBytes, order.sql)
	links, err = e.queryLinks(ctx, sql, f.args)
	return links, len(links) == limit || store.SizeOf(links) >= store.PageBytes, err
}

// A filter is a condition on the table links.
type filter struct {
	sql  string
	args []any
}

// and adds a condition, with a ? for each argument.
func (f *filter) and(condition string, args ...any) *filter {
	f.sql += " AND " + f.bind(condition, args...)
	return f
}

// bind adds arguments, and puts their numbers for the question marks of some SQL.
func (f *filter) bind(sql string, args ...any) string {
	for _, arg := range args {
		f.args = append(f.args, arg)
		sql = strings.Replace(sql, "?", fmt.Sprint("$", len(f.args)), 1)
	}
	return sql
}

// coarseFilter rules out most links that q does not match, and none that it does.
func coarseFilter(q *store.Query) *filter {
	f := &filter{sql: "true"}
	switch {
	case q.State == store.AnyState:
	case q.State == store.Deleted:
		f.and("deleted")
	case q.WantsGuarded():
		f.and("guarded AND NOT deleted")
	default:
		f.and("NOT deleted")
	}
	if q.Owner != nil {
		f.and("owner = ?", int64(*q.Owner))
	}
	if within := q.Within; within != nil && within.Inverted {
		f.and("NOT EXISTS (SELECT FROM unnest(?::int8[]) AS excluded (link) WHERE link = id)", within.IDs)
	} else if within != nil {
		f.and("id IN (SELECT unnest(?::int8[]))", within.IDs)
	}
	if q.Tagged {
		f.and("tags IS NOT NULL")
	}
	for _, tag := range q.Tags {
		f.and("tag_list @> ARRAY[encode(?, 'escape')]", []byte(tag))
	}
	for _, fragment := range q.Fragments() {
		pattern := containing(fragment)
		f.and("(by_url LIKE ? OR by_code LIKE ? OR by_title LIKE ? OR search LIKE ?)", pattern, pattern, pattern, pattern)
	}
	return f
}

func containing(text string) []byte {
	return []byte("%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(text) + "%")
}

// An ordering is the SQL of an order, and the column beside id that it uses.
type ordering struct{ key, sql string }

// order returns the order of Query.Compare in SQL, and limits the filter to
// what q Admits. Both keys run the same way, so that one index can serve them.
func (f *filter) order(q *store.Query) ordering {
	var after store.Position
	if q.After != nil {
		after = *q.After
	}
	id := int64(min(after.ID, math.MaxInt64))
	key, tie, args, ascending := "added", "id", []any{after.Number, id}, q.Reverse
	switch q.Sort {
	case store.ByCreated:
		key, tie = "created", "id + 0" // as in its index
	case store.ByCode, store.ByTitle, store.ByURL:
		key, tie, args, ascending = "by_"+string(q.Sort), "-id", []any{[]byte(after.Text), -id}, !q.Reverse
	}
	beyond, direction, unindexed := "<", "DESC", " NULLS LAST"
	if ascending {
		beyond, direction, unindexed = ">", "ASC", " NULLS FIRST"
	}
	// A search for a rare word would follow such an index through the whole table, in
	// random order. No index has the nulls at the other end, and no key is null.
	if q.Search != "" && key != "added" {
		direction += unindexed
	}
	if q.After != nil {
		f.and(fmt.Sprintf("(%s, %s) %s (?, ?)", key, tie, beyond), args...)
	}
	return ordering{key: key, sql: fmt.Sprintf("%s %s, %s %[2]s", key, direction, tie)}
}
