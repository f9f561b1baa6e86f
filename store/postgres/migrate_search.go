package postgres

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
)

// searchableTagsSchema is the first schema whose column search holds the links' tags.
const searchableTagsSchema = 6

// makeTagsSearchable adds the tags to that column in an earlier schema.
// SQL cannot do that, since its idea of case outside ASCII depends on the database's locale.
func makeTagsSearchable(ctx context.Context, tx pgx.Tx) error {
	const read = `SELECT id, tags FROM links WHERE id > $1 AND tags IS NOT NULL ORDER BY id LIMIT 2000`
	const write = `UPDATE links SET search = coalesce(search, '') || given.tags
		FROM unnest($1::int8[], $2::bytea[]) given (id, tags) WHERE links.id = given.id AND links.id = ANY($1)`
	for id := int64(0); ; {
		var ids []int64
		var texts [][]byte
		var tags []byte
		err := each(ctx, tx, read, []any{id}, []any{&id, &tags}, func() error {
			ids, texts = append(ids, id), append(texts, []byte(strings.ToLower(string(tags))))
			return nil
		})
		if err != nil || len(ids) == 0 {
			return err
		}
		if _, err := tx.Exec(ctx, write, ids, texts); err != nil {
			return err
		}
	}
}
