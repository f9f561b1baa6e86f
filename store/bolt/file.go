// Package bolt is the engine that keeps everything in one bbolt file.
// docs/architecture.md describes the file.
package bolt

import (
	"context"
	"encoding/binary"
	"errors"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"

	"go.etcd.io/bbolt"

	"shorten/encode"
	"shorten/store"
	"shorten/store/internal/record"
)

// FormatVersion is the version of the data file that this program writes.
const FormatVersion = 2

// The buckets of the file; docs/architecture.md describes them. Numbers in keys
// are big-endian.
const (
	bucketMeta      = "shorten"
	bucketLinks     = "links"
	bucketIndex     = "index"
	bucketBloom     = "grams"
	bucketChanges   = "changes"
	bucketHistory   = "history"
	bucketClickLog  = "clicklog"
	bucketRollups   = "rollups"
	bucketSummaries = "tallies"
	bucketTotals    = "totals"
	bucketRecords   = "documents"

	bucketOwned    = "owned"
	bucketZones    = "zones"
	bucketPostings = "postings"
)

// optionalBuckets lists those that appear with their first value.
func optionalBuckets() []string { return []string{bucketOwned, bucketZones, bucketPostings} }

func buckets() []string {
	return []string{bucketMeta, bucketLinks, bucketIndex, bucketBloom, bucketChanges, bucketHistory,
		bucketClickLog, bucketRollups, bucketSummaries, bucketTotals, bucketRecords}
}

// The keys of bucketMeta. All but metaCodes hold a number.
const (
	metaVersion        = "version"
	metaCodes          = "codes"
	metaLinks          = "links"        // how many there are, which shows if one has vanished
	metaCopy           = "copy"         // 1 in a backup that has given out no number
	metaNew            = "new"          // 1 until the file is first opened
	metaFloor          = "floor"        // the Number of the Floor
	metaFloorTime      = "floor-time"   // and its Time, in microseconds
	metaScrub          = "scrub"        // the last commit to purge a link, until the free pages are scrubbed
	metaIndexed        = "indexed"      // the stored index covers the links up to this one
	metaCompactThrough = "fold-through" // the last batch of the compaction under way
	metaCompactNext    = "fold-next"    // the first link that this compaction has not reached
)

// ErrLocked means that another process has the file open.
var ErrLocked = errors.New("another process holds the file")

// A File is the Engine that keeps everything in one bbolt file.
type File struct {
	db      *bbolt.DB
	file    *os.File // bbolt's own handle
	mapSize int      // of the first mapping
	codes   store.Codes
	codec   encode.Codec
	log     *slog.Logger

	prepared bool // by the writer's first commit
	lift     sequenceLift
	presence presence

	readers    readers
	writer     writer
	bulkPace   atomic.Pointer[pacer] // kept between the commits of a bulk change
	recent     recentIndex
	clickLog   clickLogSize
	purged     map[uint64]bool // links whose clicks may still have waited in memory; for the writer only
	scrubbing  atomic.Int32    // how many scrubs wait for older readers
	compacting sync.Mutex      // one compaction at a time
	records    store.RecordCache

	wake    chan struct{}   // asks for upkeep
	ctx     context.Context // ends with Close
	stop    context.CancelFunc
	stopped sync.WaitGroup
}

// Codes implements Engine.
func (f *File) Codes() store.Codes { return f.codes }

// Close implements Engine.
func (f *File) Close() error {
	f.stop()
	f.stopped.Wait()
	// This only spares the next start some work, so a full disk is no failure.
	_ = f.storeIndex(context.Background())
	f.writer.stop()
	f.readers.suspend()
	return f.db.Close()
}

// bucket returns a bucket that every sound file has.
func bucket(tx *bbolt.Tx, name string) *bbolt.Bucket {
	b := tx.Bucket([]byte(name))
	if b == nil {
		panic(damageFound("the bucket " + name + " is missing"))
	}
	return b
}

// appending returns a bucket whose new keys come last, so its pages can be full.
func appending(tx *bbolt.Tx, name string) *bbolt.Bucket {
	b := bucket(tx, name)
	b.FillPercent = 1
	return b
}

func key(n uint64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 16), n) }

func pairKey(a, b uint64) []byte { return binary.BigEndian.AppendUint64(key(a), b) }

func number(key []byte) uint64 {
	if len(key) < 8 {
		panic(damageFound("a key is cut short"))
	}
	return binary.BigEndian.Uint64(key)
}

// meta returns a number of bucketMeta, or 0. Like bbolt it panics on damage,
// which guard turns into an error.
func meta(tx *bbolt.Tx, name string) uint64 {
	data := bucket(tx, bucketMeta).Get([]byte(name))
	if data == nil {
		return 0
	}
	body, ok := record.VerifyChecksum(data, 0)
	if !ok {
		panic(damageFound("the entry " + name + " fails its checksum"))
	}
	return number(body)
}

func setMeta(tx *bbolt.Tx, name string, n uint64) error {
	return bucket(tx, bucketMeta).Put([]byte(name), record.AppendChecksum(key(n), 0, 0))
}
