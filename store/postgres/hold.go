package postgres

import "shorten/store"

// HoldLinks implements store.LinkHolder. It does not wait for a link that is being
// edited, since that edit may be waiting for the lock on the records.
func (t txRecords) HoldLinks(ids []uint64) ([]store.Link, error) {
	const sql = `SELECT id, record FROM links WHERE id = ANY($1) FOR SHARE SKIP LOCKED`
	links, err := readLinks(t.table.ctx, t.table.db, sql, ids)
	return links, classify(err)
}
