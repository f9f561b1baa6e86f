package bolt

import (
	"context"
	"encoding/binary"
	"sort"
	"sync"
	"time"

	"go.etcd.io/bbolt"

	"shorten/store"
	"shorten/store/internal/record"
)

// A batch of clicks is appended to the log as one value, which is searched in
// place: the number of rows, the rows, the kinds and a checksum. A row is a
// link, the offset of its kind, and a count.
const (
	rowCountSize = 4
	rowSize      = idSize + 4 + 4
)

func batchRecord(batch *store.ClickBatch) []byte {
	var kinds []byte
	offsets := make([]uint32, len(batch.Kinds))
	for i, k := range batch.Kinds {
		offsets[i] = uint32(len(kinds))
		kind := record.AppendNumbers([]byte{record.Bit(k.Bot, 1)}, int64(k.Quarter))
		for _, name := range []string{k.Referrer, k.Country, k.Browser, k.System, k.Device} {
			kind = record.AppendText(kind, name)
		}
		kinds = record.AppendText(kinds, string(kind))
	}
	b := make([]byte, 0, rowCountSize+rowSize*len(batch.Rows)+len(kinds)+4)
	b = binary.BigEndian.AppendUint32(b, uint32(len(batch.Rows)))
	for _, row := range batch.Rows {
		b = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(appendID(b, row.Link), offsets[row.Kind]), row.N)
	}
	return record.AppendChecksum(append(b, kinds...), 0, 0)
}

// Readers search a batch without the time that its checksum would take.
const malformedBatch = damageFound("a batch of clicks is malformed")

// A loggedBatch is a batch in the log, without the rows that are compacted already.
type loggedBatch struct {
	rows, kinds []byte
}

// A loggedRow is a row of a loggedBatch.
type loggedRow struct {
	link uint64
	n    int64
	kind []byte
}

func (r loggedRow) clicks() store.Clicks {
	return store.ClickKind{Visitor: store.Visitor{Bot: r.kind[0] != 0}}.Clicks(r.n)
}

func (r loggedRow) clickKind() store.ClickKind {
	fields := record.Reader{Rest: string(r.kind[1:])}
	return store.ClickKind{Quarter: store.Quarter(fields.Number()), Visitor: store.Visitor{
		Bot: r.kind[0] != 0, Referrer: fields.Text(), Country: fields.Text(), Browser: fields.Text(), System: fields.Text(), Device: fields.Text(),
	}}
}

// from drops the rows of the links below link.
func (b loggedBatch) from(link uint64) loggedBatch {
	b.rows = b.rows[rowSize*sort.Search(len(b.rows)/rowSize, func(i int) bool { return readID(b.rows[i*rowSize:]) >= link }):]
	return b
}

// until visits the rows of the links below end, and drops them.
func (b loggedBatch) until(end uint64, visit func(loggedRow)) loggedBatch {
	for ; len(b.rows) > 0 && readID(b.rows) < end; b.rows = b.rows[rowSize:] {
		kind := b.kinds[min(uint(binary.BigEndian.Uint32(b.rows[idSize:])), uint(len(b.kinds))):]
		size, skip := binary.Uvarint(kind)
		if skip <= 0 || size == 0 || size > uint64(len(kind)-skip) {
			panic(malformedBatch)
		}
		visit(loggedRow{readID(b.rows), int64(binary.BigEndian.Uint32(b.rows[idSize+4:])), kind[skip:][:size]})
	}
	return b
}

// A clickLog is the clicks that are in no rollup or total yet.
type clickLog []loggedBatch

// readClickLog returns the batches up to number last.
func readClickLog(tx *bbolt.Tx, last uint64) (log clickLog) {
	through, next := meta(tx, metaFoldThrough), meta(tx, metaFoldNext)
	c := bucket(tx, bucketClickLog).Cursor()
	for k, data := c.First(); k != nil && number(k) <= last; k, data = c.Next() {
		if len(data) < rowCountSize {
			panic(malformedBatch)
		}
		end := rowCountSize + rowSize*int64(binary.BigEndian.Uint32(data))
		if end > int64(len(data)) {
			panic(malformedBatch)
		}
		batch := loggedBatch{data[rowCountSize:end], data[end:]}
		if number(k) <= through {
			batch = batch.from(next)
		}
		log = append(log, batch)
	}
	return log
}

// each visits the rows of the links from first up to end.
func (log clickLog) each(first, end uint64, visit func(loggedRow)) {
	for _, batch := range log {
		batch.from(first).until(end, visit)
	}
}

// AddClicks implements Engine.
func (f *File) AddClicks(_ context.Context, batch *store.ClickBatch) error {
	data := batchRecord(batch)
	err := f.write(func(t *txn) error {
		log := appending(t.tx, bucketClickLog)
		t.put(log, key(t.next(log)), data)
		return nil
	})
	if err == nil {
		if f.unfolded.grow(len(data)); f.unfolded.due() {
			signal(f.wake)
		}
	}
	return err
}

// clickLogSize says when to compact. The longer the log, the more clicks share the
// rewriting of a rollup, and the more every reader of clicks has to search.
type clickLogSize struct {
	mu             sync.Mutex
	batches, bytes int
	since          time.Time
}

func (s *clickLogSize) measure(tx *bbolt.Tx) {
	_ = bucket(tx, bucketClickLog).ForEach(func(_, data []byte) error {
		s.grow(len(data))
		return nil
	})
}

func (s *clickLogSize) grow(bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.batches == 0 {
		s.since = time.Now()
	}
	s.batches++
	s.bytes += bytes
}

func (s *clickLogSize) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.batches, s.bytes = 0, 0
}

func (s *clickLogSize) due() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.batches >= 128 || s.bytes >= 128<<20 || s.batches > 0 && time.Since(s.since) >= 10*time.Minute
}
