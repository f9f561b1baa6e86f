package store

import (
	"context"
	"encoding/json"
	"hash/crc32"
	"iter"
	"strings"
	"sync/atomic"

	"shorten/store/internal/record"
)

// The limits of a Record, in bytes. The key includes the collection's name.
const (
	MaxRecordKey   = 1 << 10
	MaxRecordValue = 1 << 20
)

// The start of a record's key tells an engine whether to cache it.
const (
	CachedPrefix   = "cached/"
	uncachedPrefix = "stored/"
)

// A Record is one value of a Collection, as an engine sees it.
type Record struct {
	Key   string // UTF-8
	Value []byte // JSON and a checksum; nil if the record is missing, or is to be deleted

	// decoded remembers the value of a record in a RecordCache.
	decoded *atomic.Value
}

// IsCached reports whether a key, or every key with this prefix, is one that nodes cache.
func IsCached(key string) bool { return strings.HasPrefix(key, CachedPrefix) }

// checksumSeed makes a value fail its checksum under any other key.
func checksumSeed(key string) uint64 { return uint64(crc32.ChecksumIEEE([]byte(key))) }

func newRecord(key string, text []byte) Record {
	return Record{Key: key, Value: record.AppendChecksum(text, 0, checksumSeed(key))}
}

// Verify fails with ErrDamaged unless the record is as it was written.
func (r Record) Verify() error {
	_, err := r.text()
	return err
}

func (r Record) text() ([]byte, error) {
	text, ok := record.VerifyChecksum(r.Value, checksumSeed(r.Key))
	if !ok {
		return nil, Damagedf("the record %.40q fails its checksum", r.Key)
	}
	return text, nil
}

func decodeRecord[T any](r Record) (none T, err error) {
	if r.Value == nil {
		return none, ErrNotFound
	}
	if r.decoded != nil {
		if known, ok := r.decoded.Load().(*T); ok {
			return *known, nil
		}
	}
	text, err := r.text()
	if err != nil {
		return none, err
	}
	value := new(T)
	if err := json.Unmarshal(text, value); err != nil {
		return none, Damagedf("the record %.40q cannot be read: %v", r.Key, err)
	}
	if r.decoded != nil {
		r.decoded.CompareAndSwap(nil, value)
	}
	return *value, nil
}

// A RecordReader reads records, which must not be changed.
type RecordReader interface {
	// Record returns the record under a key. Its Value is nil if there is none.
	Record(ctx context.Context, key string) (Record, error)
	// Records returns the first records of a range in the order of their keys,
	// until the page is Full.
	Records(ctx context.Context, span RecordRange) ([]Record, error)
}

// A RecordRange selects a page of the records whose keys start with Prefix and
// sort after After.
type RecordRange struct {
	Prefix, After string
	Limit         int
}

// Bounds returns the lowest key that the range may hold, and a key above all of them.
func (r RecordRange) Bounds() (first, end string) {
	// No key holds the byte 0xff, since keys are UTF-8.
	return max(r.Prefix, r.After+"\x00"), r.Prefix + "\xff"
}

// Full reports whether a page takes no more, given its records and the bytes of their values.
func (r RecordRange) Full(records, bytes int) bool { return records >= r.Limit || bytes >= PageBytes }

// AllRecords returns the records whose keys start with prefix, a page at a time.
// An error comes last.
func AllRecords(ctx context.Context, from RecordReader, prefix string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		span := RecordRange{Prefix: prefix, Limit: 256}
		for {
			page, err := from.Records(ctx, span)
			if err != nil {
				yield(Record{}, err)
				return
			}
			bytes := 0
			for _, r := range page {
				if !yield(r, nil) {
					return
				}
				span.After = r.Key
				bytes += len(r.Value)
			}
			if !span.Full(len(page), bytes) {
				return
			}
		}
	}
}

// EncodeJSON returns a value as JSON with a checksum, for what an engine keeps
// outside the collections.
func EncodeJSON(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	return record.AppendChecksum(text, 0, 0), err
}

// DecodeJSON reverses EncodeJSON, and leaves value as it is if data is nil. The
// name, a plural, is for the error.
func DecodeJSON(name string, data []byte, value any) error {
	if data == nil {
		return nil
	}
	text, ok := record.VerifyChecksum(data, 0)
	if !ok || json.Unmarshal(text, value) != nil {
		return Damagedf("the %s fail their checksum", name)
	}
	return nil
}
