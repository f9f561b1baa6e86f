package store

import (
	"context"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// AllLinks stands for every link together, where a link's ID is expected.
const AllLinks = 0

// A ClickKind is what clicks that are counted together have in common.
type ClickKind struct {
	Quarter Quarter
	Visitor
}

// Clicks returns n clicks of this kind.
func (k ClickKind) Clicks(n int64) Clicks {
	if k.Bot {
		return Clicks{Bots: n}
	}
	return Clicks{People: n}
}

// A ClickRow is N clicks of one kind on one link.
type ClickRow struct {
	Link uint64
	Kind uint16 // an index of Kinds
	N    uint32
}

// A ClickBatch is about a second of clicks. Its rows are sorted by link, and
// start with those of AllLinks.
type ClickBatch struct {
	Serial uint64 // counts the batches of one Store from 1
	Kinds  []ClickKind
	Rows   []ClickRow
}

const (
	kindBits = 16
	// Past maxKinds in one batch, a new referrer is counted as OtherReferrers.
	MaxKinds = 2048
	// maxWaiting bounds the bytes of the batches that an engine has not taken.
	maxWaiting = 16 << 20
)

// clickBuffer keeps clicks off the disk's critical path.
type clickBuffer struct {
	engine Engine
	log    *slog.Logger

	mu    sync.Mutex // guards kinds and hits
	kinds map[ClickKind]uint16
	hits  []uint64 // a link and the index of a kind

	stuck atomic.Bool // the engine refused the last batch

	flushing     sync.Mutex // guards the rest
	spare        []uint64
	serial       uint64
	waiting      []*ClickBatch
	waitingBytes int
	dropped      int
}

func newClickBuffer(engine Engine, log *slog.Logger) *clickBuffer {
	return &clickBuffer{engine: engine, log: log, kinds: map[ClickKind]uint16{}}
}

// Click counts a visit. It never waits for the disk.
func (s *Store) Click(link uint64, at time.Time, v Visitor) {
	b := s.clicks
	b.mu.Lock()
	b.hits = append(b.hits, link<<kindBits|uint64(b.index(ClickKind{QuarterOf(at), v})))
	b.mu.Unlock()
}

func (b *clickBuffer) index(kind ClickKind) uint16 {
	if i, ok := b.kinds[kind]; ok {
		return i
	}
	if len(b.kinds) >= MaxKinds && kind.Referrer != "" {
		kind.Referrer = OtherReferrers
	}
	if len(b.kinds) >= math.MaxUint16/2 {
		kind.Visitor = Visitor{Bot: kind.Bot}
	}
	i, ok := b.kinds[kind]
	if !ok {
		// These may be parts of a long header, which must not stay alive.
		kind.Referrer, kind.Country = strings.Clone(kind.Referrer), strings.Clone(kind.Country)
		i = uint16(len(b.kinds))
		b.kinds[kind] = i
	}
	return i
}

func (b *clickBuffer) run(ctx context.Context) {
	// The interval leaves time for the commit within the promised second.
	ticker := time.NewTicker(750 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = b.flush(context.WithoutCancel(ctx)) // It logs, and tries again.
		case <-ctx.Done():
			return
		}
	}
}

// FlushClicks lets a read see the newest click. Where that cannot be stored, as on
// a full disk, the read goes on without it.
func (s *Store) FlushClicks(ctx context.Context) {
	if !s.clicks.stuck.Load() {
		_ = s.clicks.flush(context.WithoutCancel(ctx))
	}
}

func (b *clickBuffer) flush(ctx context.Context) error {
	b.flushing.Lock()
	defer b.flushing.Unlock()
	if batch := b.cut(); batch != nil {
		b.hold(batch)
	}
	for len(b.waiting) > 0 {
		if err := b.engine.AddClicks(ctx, b.waiting[0]); err != nil {
			if !b.stuck.Swap(true) {
				b.log.Warn("clicks wait in memory", "error", err)
			}
			return err
		}
		b.waitingBytes -= b.waiting[0].size()
		b.waiting = slices.Delete(b.waiting, 0, 1)
	}
	if b.stuck.Swap(false) {
		b.log.Info("clicks are stored again", "dropped", b.dropped)
		b.dropped = 0
	}
	return nil
}

func (b *clickBuffer) hold(batch *ClickBatch) {
	if len(b.waiting) > 0 && b.waitingBytes+batch.size() > maxWaiting {
		b.dropped += len(b.spare)
		return
	}
	b.waiting = append(b.waiting, batch)
	b.waitingBytes += batch.size()
}

func (batch *ClickBatch) size() int { return 100 + 16*len(batch.Rows) + 200*len(batch.Kinds) }

// cut takes the clicks so far, and leaves them in spare.
func (b *clickBuffer) cut() *ClickBatch {
	b.mu.Lock()
	hits, kinds := b.hits, b.kinds
	if len(hits) == 0 {
		b.mu.Unlock()
		return nil
	}
	b.hits, b.kinds, b.spare = b.spare[:0], map[ClickKind]uint16{}, hits
	b.mu.Unlock()

	b.serial++
	batch := &ClickBatch{Serial: b.serial, Kinds: make([]ClickKind, len(kinds))}
	rows := make([]ClickRow, len(kinds), len(kinds)+len(hits))
	for kind, i := range kinds {
		batch.Kinds[i], rows[i] = kind, ClickRow{Link: AllLinks, Kind: i}
	}
	slices.Sort(hits)
	for i, hit := range hits {
		if i == 0 || hit != hits[i-1] {
			rows = append(rows, ClickRow{Link: hit >> kindBits, Kind: uint16(hit)})
		}
		rows[len(rows)-1].N++
		rows[uint16(hit)].N++
	}
	if batch.Rows = rows; b.stuck.Load() {
		batch.Rows = slices.Clone(rows) // It may wait long: drop the spare room.
	}
	return batch
}

// ClickVia counts a visit that took a route. The route is not stored yet.
func (s *Store) ClickVia(link uint64, at time.Time, v Visitor, _ Route) { s.Click(link, at, v) }
