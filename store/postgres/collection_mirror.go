package postgres

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"

	"shorten/store"
)

// recordLogLength is how many writes the log keeps. A node that has missed more
// reads all cached records anew.
const recordLogLength = 10_000

// queueRecordLog notes the keys of cached records that are written, and tells the
// nodes. The lock lasts until the commit, so versions become visible in order.
func queueRecordLog(batch *pgx.Batch, keys [][]byte) {
	batch.Queue(lockRecords, int64(recordsLock))
	batch.Queue(`INSERT INTO record_log (version, key)
		SELECT (SELECT max(version) FROM record_log) + n, key FROM unnest($1::bytea[]) WITH ORDINALITY given (key, n)`, keys)
	batch.Queue(`DELETE FROM record_log WHERE version <= (SELECT max(version) FROM record_log) - $1`, recordLogLength)
	announce(batch, allRecords)
}

// A recordMirror keeps a node's cache of records equal to the table as it stood at
// some version of record_log. Any goroutine may bring it forward, and none waits
// for another's query.
type recordMirror struct {
	cache store.RecordCache

	mu sync.Mutex // guards at, and orders the writes of cache
	at mirrorState
}

type mirrorState struct {
	era     int   // rises with each forget, after which older versions mean nothing
	version int64 // 0 if the cache must be read anew
}

// recordNews is what one query found that a mirror lacks.
type recordNews struct {
	mirrorState
	records  []store.Record
	complete bool // whether these are all the cached records, and not only the changed ones
}

func (m *recordMirror) state() mirrorState {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.at
}

// forget makes the next load read everything, as it must when the database has gone back in time.
func (m *recordMirror) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.at = mirrorState{era: m.at.era + 1}
}

// load brings the cache up to date.
func (m *recordMirror) load(ctx context.Context, db querier) error {
	for {
		news, err := m.read(ctx, db)
		if err != nil || m.apply(news) {
			return err
		}
	}
}

// Each query is one statement, so its records are those of the version that it returns.
const (
	changedRecordsSQL = `SELECT version, key, (SELECT value FROM records WHERE records.key = record_log.key)
		FROM record_log WHERE version >= $1 ORDER BY version`
	cachedRecordsSQL = `SELECT 0, key, value FROM records WHERE key >= $1 AND key < $2
		UNION ALL SELECT max(version), '', NULL FROM record_log ORDER BY key`
)

func (m *recordMirror) read(ctx context.Context, db querier) (recordNews, error) {
	if from := m.state(); from.version > 0 {
		news, oldest, err := queryRecordNews(ctx, db, from, changedRecordsSQL, from.version)
		if err != nil || oldest == from.version {
			return news, err
		}
		// The log has lost the mirror's version: it was trimmed, or the database went back.
		m.forget()
	}
	first, end := store.RecordRange{Prefix: store.CachedPrefix}.Bounds()
	news, _, err := queryRecordNews(ctx, db, mirrorState{era: m.state().era}, cachedRecordsSQL, []byte(first), []byte(end))
	news.complete = true
	return news, err
}

// queryRecordNews also returns the version of the first row, or 0.
func queryRecordNews(ctx context.Context, db querier, from mirrorState, sql string, args ...any) (news recordNews, oldest int64, err error) {
	news.mirrorState = from
	var version int64
	var key, value []byte
	err = each(ctx, db, sql, args, []any{&version, &key, &value}, func() error {
		if news.records == nil {
			oldest = version
		}
		news.version = max(news.version, version)
		news.records = append(news.records, store.Record{Key: string(key), Value: value})
		return nil
	})
	return news, oldest, err
}

// apply reports whether the cache is now at least as new as the news.
func (m *recordMirror) apply(news recordNews) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case news.era != m.at.era:
		return false
	case news.version <= m.at.version:
		return true
	case news.complete:
		m.cache.Replace(news.records)
	default:
		m.cache.Apply(news.records)
	}
	m.at = news.mirrorState
	return true
}
