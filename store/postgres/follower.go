package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	pollInterval = 200 * time.Millisecond
	pollTimeout  = 1500 * time.Millisecond // So long a silence counts as an outage.
	startTimeout = 10 * time.Second        // This leaves time to try several hosts.
	noticeLife   = time.Hour
	maxNotices   = 100_000 // With more in one poll, the cache is emptied instead.
)

// A follower keeps a node's caches up to date, and so learns first whether the
// database answers. It reads the notices of all transactions that its previous
// snapshot did not see, which skips none however they were ordered.
type follower struct {
	*Engine
	conn *pgx.Conn
	seen snapshot
}

// A snapshot says which transactions had ended at some time.
type snapshot struct {
	next    uint64   // no transaction from this one on had ended
	running []uint64 // nor had these
	at      time.Time
}

// follow polls once, and goes on for as long as the node holds a read lease.
func (f *follower) follow(ctx context.Context) error {
	f.pollAndLog(ctx)
	for f.readLease.held() && !f.down() && ctx.Err() == nil {
		time.Sleep(leasedPollInterval)
		f.pollAndLog(ctx)
	}
	return nil
}

// pollAndLog logs only the start and the end of an outage.
func (f *follower) pollAndLog(ctx context.Context) {
	if f.down() {
		if f.poll(ctx, startTimeout) == nil {
			f.log.Info("the database answers again")
		}
		return
	}
	err := f.poll(ctx, pollTimeout)
	if err != nil && ctx.Err() == nil {
		f.connection.Load().end()
		f.log.Error("the database is unavailable; only cached links are served", "error", err)
	}
}

func (f *follower) hangUp() {
	if f.conn != nil {
		hangUp(f.conn)
		f.conn = nil
	}
}

// poll catches up, and only then ends an outage.
func (f *follower) poll(ctx context.Context, limit time.Duration) (err error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var since *time.Time
	if f.conn == nil {
		// A crash may reuse the numbers of transactions that committed nothing,
		// so after a break the time counts too. The margin is for a replica's clock.
		since = new(f.seen.at.Add(-time.Minute))
		if f.conn, err = pgx.ConnectConfig(ctx, f.config.ConnConfig); err != nil {
			return err
		}
	}
	if err := f.catchUp(ctx, since); err != nil {
		f.hangUp()
		return err
	}
	if f.down() {
		return f.connect()
	}
	return nil
}

// One statement has one snapshot, so the notices are those of the snapshot returned.
const noticesSQL = `
	SELECT pg_snapshot_xmax(s), ARRAY(SELECT pg_snapshot_xip(s)), now(), coalesce((SELECT last_number FROM shorten), 0), ARRAY(
		SELECT code FROM notices WHERE xid >= $1 AND xid < pg_snapshot_xmax(s)
		UNION ALL SELECT code FROM notices WHERE xid = ANY($2)
		UNION ALL SELECT code FROM notices WHERE $3::timestamptz IS NOT NULL AND at >= $3 LIMIT $4)
	FROM pg_current_snapshot() s`

// catchUp drops from the caches what has changed since the last snapshot. If since is
// given, it also applies every notice from that time on.
func (f *follower) catchUp(ctx context.Context, since *time.Time) error {
	var now snapshot
	var codes [][]byte
	limit := maxNotices
	if f.seen.at.IsZero() {
		limit = 0
	}
	view := &view{trustedUntil: f.readLease.trustUntil()}
	err := f.conn.QueryRow(ctx, noticesSQL, f.seen.next, f.seen.running, since, limit).Scan(&now.next, &now.running, &now.at, &view.lastNumber, &codes)
	if err != nil {
		return err
	}
	rewound := now.next < f.seen.next // The database was restored, or a replica that lagged took over.
	if rewound {
		f.mirror.forget()
		f.numbers.drop()
	}
	reload := rewound || len(codes) == limit || now.at.Sub(f.seen.at) > noticeLife/2
	if reload {
		f.cache.clear()
	}
	if reload || since != nil { // A dump that was restored during a break has left no notices.
		f.slugs.Store(nil)
	}
	for _, code := range codes {
		if string(code) == allRecords {
			reload = true
		} else {
			f.outdate(string(code))
		}
	}
	if reload {
		if err := f.mirror.load(ctx, f.conn); err != nil {
			return err
		}
	}
	f.seen = now
	f.view.Store(view)
	return nil
}

// allRecords stands for the cached records, where a code is announced.
const allRecords = ""

// announce tells every node to drop some codes, once the batch is committed.
func announce(batch *pgx.Batch, codes ...string) {
	if len(codes) > 0 {
		batch.Queue(`INSERT INTO notices (code) SELECT unnest($1::bytea[])`, column(codes, func(code string) []byte { return []byte(code) }))
	}
}
