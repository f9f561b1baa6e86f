package postgres

import (
	"context"
	"fmt"
	"math"
	"slices"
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
	if q.Sort == store.ByClicks {
		return e.rank(ctx, q)
	}
	var page []store.Link
	for want := q.Limit; len(page) < q.Limit; want = min(4*want, max(q.Limit, 100_000)) {
		f := coarseFilter(&q)
		order := f.order(&q)
		links, err := e.scanLinks(ctx, f, fmt.Sprintf("ORDER BY %s LIMIT %d", order, want))
		if err != nil {
			return nil, err
		}
		exhausted := len(links) < want
		if !exhausted {
			q.After = new(links[want-1].Position(q.Sort))
		}
		if page = append(page, matching(&q, links)...); exhausted {
			break
		}
	}
	page = page[:min(len(page), q.Limit)]
	found, err := e.totalsOf(ctx, column(page, func(l store.Link) uint64 { return l.ID })...)
	for i := range page {
		page[i].Total = found[page[i].ID]
	}
	return page, err
}

func matching(q *store.Query, links []store.Link) []store.Link {
	return slices.DeleteFunc(links, func(l store.Link) bool { return !q.Matches(&l) })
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

func (e *Engine) scanLinks(ctx context.Context, f *filter, order string) (links []store.Link, err error) {
	err = e.scan(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		links, err = readLinks(ctx, tx, "SELECT id, record FROM links WHERE "+f.sql+" "+order, f.args...)
		return err
	})
	return links, err
}

// A filter is a condition on the table links.
type filter struct {
	sql  string
	args []any
}

// and adds a condition, with a ? for each argument.
func (f *filter) and(condition string, args ...any) *filter {
	for _, arg := range args {
		f.args = append(f.args, arg)
		condition = strings.Replace(condition, "?", fmt.Sprint("$", len(f.args)), 1)
	}
	f.sql += " AND " + condition
	return f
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
	if q.Tagged {
		f.and("tags IS NOT NULL")
	}
	for _, tag := range q.Tags {
		f.and("tags LIKE ?", containing(string(tagText(tag))))
	}
	if line, _, _ := strings.Cut(q.Search, "\n"); line != "" {
		f.and("(by_url LIKE ? OR by_code LIKE ? OR by_title LIKE ? OR search LIKE ?)", slices.Repeat([]any{containing(line)}, 4)...)
	}
	return f
}

func containing(text string) []byte {
	return []byte("%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(text) + "%")
}

// order returns the order of Query.Compare in SQL, and limits the filter to
// what q Admits. Both keys run the same way, so that one index can serve them.
func (f *filter) order(q *store.Query) string {
	var after store.Position
	if q.After != nil {
		after = *q.After
	}
	id := int64(min(after.ID, math.MaxInt64))
	key, tie, args, ascending := "added", "id", []any{after.Number, id}, q.Reverse
	switch q.Sort {
	case store.ByCreated:
		key = "created"
	case store.ByCode, store.ByTitle, store.ByURL:
		key, tie, args, ascending = "by_"+string(q.Sort), "-id", []any{[]byte(after.Text), -id}, !q.Reverse
	}
	beyond, direction := "<", "DESC"
	if ascending {
		beyond, direction = ">", "ASC"
	}
	if q.After != nil {
		f.and(fmt.Sprintf("(%s, %s) %s (?, ?)", key, tie, beyond), args...)
	}
	return fmt.Sprintf("%s %s, %s %[2]s", key, direction, tie)
}
