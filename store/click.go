package store

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"shorten/internal/percore"
	"shorten/store/internal/record"
)

const (
	// MaxKinds is how many kinds a batch takes before it counts new referrers and sources as Other.
	MaxKinds = 4096
	// Past mostKinds, a new kind keeps nothing that its visitor could have chosen.
	mostKinds = 8 * MaxKinds
	// maxWaiting bounds the bytes of the batches that an engine has not taken.
	maxWaiting = 16 << 20
)

// A clickBuffer collects clicks in memory, so that no redirect waits for the disk.
type clickBuffer struct {
	engine Engine
	log    *slog.Logger

	shards percore.Set[clickShard]

	mu    sync.Mutex // guards what kinds holds, and is taken after a shard's lock
	kinds *kindTable // is replaced only while all shards are locked

	stuck atomic.Bool // the engine refused the last batch

	flushing     sync.Mutex // guards the rest
	taken        hits       // those of the last batch
	spareKinds   *kindTable
	serial       uint64
	waiting      []*ClickBatch
	waitingBytes int
	dropped      int
}

// A clickShard holds the clicks of one core.
type clickShard struct {
	mu    sync.Mutex // guards the rest
	hits  hits
	kinds map[ClickKind]uint32 // numbers from the buffer's table, which spare its lock
}

// hits are clicks in a form that costs no allocation, and the garbage collector no work.
type hits struct {
	list  []hit
	codes []byte // each with its length in front
}

type hit struct {
	link uint64
	kind uint32
	code uint32 // 1 more than its offset in codes, or 0 for the empty code
}

func (h *hits) add(link uint64, kind uint32, code string) {
	added := hit{link: link, kind: kind}
	if code != "" {
		added.code = 1 + uint32(len(h.codes))
		h.codes = record.AppendText(h.codes, code)
	}
	h.list = append(h.list, added)
}

func (h *hits) addAll(other hits) {
	for _, added := range other.list {
		if added.code > 0 {
			added.code += uint32(len(h.codes))
		}
		h.list = append(h.list, added)
	}
	h.codes = append(h.codes, other.codes...)
}

func newClickBuffer(engine Engine, log *slog.Logger) *clickBuffer {
	return &clickBuffer{engine: engine, log: log, kinds: newKindTable(), spareKinds: newKindTable()}
}

// Click counts a visit to the generated code of a link in the first domain.
func (s *Store) Click(link uint64, at time.Time, v Visitor) { s.ClickVia(link, at, v, Route{}) }

// ClickVia counts a visit that took a route. It never waits for the disk.
func (s *Store) ClickVia(link uint64, at time.Time, v Visitor, route Route) {
	kind := ClickKind{Quarter: QuarterOf(at), Visitor: Visitor{Bot: true}, Domain: route.Domain}
	destination := ""
	if !v.Bot {
		kind.Visitor, kind.Source, destination = v, route.Source, route.Destination
	}
	shard := s.clicks.shards.Local()
	shard.mu.Lock()
	shard.hits.add(link, s.clicks.numberOf(shard, &kind, destination), route.Code)
	shard.mu.Unlock()
}

// numberOf returns a kind's number in the batch. The caller holds the shard's lock.
func (b *clickBuffer) numberOf(shard *clickShard, kind *ClickKind, destination string) uint32 {
	const mostRemembered = 512
	if destination == "" {
		if number, known := shard.kinds[*kind]; known {
			return number
		}
	}
	b.mu.Lock()
	number := b.kinds.index(new(*kind), destination)
	b.mu.Unlock()
	if destination == "" && len(shard.kinds) < mostRemembered {
		if shard.kinds == nil {
			shard.kinds = map[ClickKind]uint32{}
		}
		shard.kinds[withOwnNames(*kind)] = number
	}
	return number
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
		b.dropped += len(b.taken.list)
		return
	}
	b.waiting = append(b.waiting, batch)
	b.waitingBytes += batch.size()
}

// cut takes the clicks so far as a batch.
func (b *clickBuffer) cut() *ClickBatch {
	// All shards are held at once, since their hits and the table of kinds must change together.
	for shard := range b.shards.All() {
		shard.mu.Lock()
	}
	b.kinds, b.spareKinds = b.spareKinds, b.kinds
	var parts []hits
	for shard := range b.shards.All() {
		parts = append(parts, shard.hits)
		shard.hits, shard.kinds = hits{list: make([]hit, 0, len(shard.hits.list))}, nil
		shard.mu.Unlock()
	}

	b.taken = hits{b.taken.list[:0], b.taken.codes[:0]}
	for _, part := range parts {
		b.taken.addAll(part)
	}
	if len(b.taken.list) == 0 {
		return nil
	}
	b.serial++
	batch := &ClickBatch{Serial: b.serial, Kinds: b.spareKinds.drain()}
	batch.Rows = b.taken.rows(batch.Kinds)
	if b.stuck.Load() {
		batch.Rows = slices.Clone(batch.Rows) // It may wait long, so it drops the spare room.
	}
	return batch
}

// rows sorts the hits and adds up those that are alike.
func (h hits) rows(kinds []ClickKind) []ClickRow {
	slices.SortFunc(h.list, func(a, b hit) int {
		if a.link != b.link {
			return cmp.Compare(a.link, b.link)
		}
		return cmp.Compare(a.kind, b.kind)
	})
	// AllLinks has a row for people and one for bots, each of any kind that is such.
	rows := make([]ClickRow, 2, 2+len(h.list))
	codes := string(h.codes)
	linkAndKind := len(rows) // where the rows of the current hit's link and kind start
	for i, hit := range h.list {
		all := &rows[record.Bit(kinds[hit.kind].Bot, 1)]
		all.Kind = hit.kind
		all.N++
		if i > 0 && (hit.link != h.list[i-1].link || hit.kind != h.list[i-1].kind) {
			linkAndKind = len(rows)
		}
		code := ""
		if hit.code > 0 {
			code = (&record.Reader{Rest: codes[hit.code-1:]}).Text()
		}
		if j := slices.IndexFunc(rows[linkAndKind:], func(row ClickRow) bool { return row.Code == code }); j >= 0 {
			rows[linkAndKind+j].N++
		} else {
			rows = append(rows, ClickRow{Link: hit.link, Code: code, Kind: hit.kind, N: 1})
		}
	}
	return rows
}
