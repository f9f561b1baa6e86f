package postgres

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"shorten/store"
)

// A server's leases double in size, so that a crash of a quiet one wastes little.
const (
	firstLease   = 64
	largestLease = 1 << 14
)

var errReplaced = errors.New("a backup with another code secret was restored into the database; restart this server")

// numbers is the part of the sequence that this node has leased.
type numbers struct {
	engine  *Engine
	ahead   bool                         // lease more than is needed, and before it is
	lifted  atomic.Pointer[pgxpool.Pool] // through which the sequence was last lifted to its floor
	highest atomic.Uint64                // the highest number that this node has ever leased

	mu      sync.Mutex // guards the rest
	free    []uint64   // in descending order
	size    int        // of the last lease
	leasing bool       // whether the next lease is being taken in the background
}

// take returns the n lowest numbers.
func (s *numbers) take(n int) ([]uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if missing := n - len(s.free); missing > 0 {
		leased, err := s.lease(max(missing, s.grow()))
		if err != nil {
			return nil, err
		}
		s.add(leased)
	}
	taken := slices.Clone(s.free[len(s.free)-n:])
	slices.Reverse(taken)
	s.free = s.free[:len(s.free)-n]
	if len(s.free) < s.size/2 && !s.leasing {
		s.leasing = true
		size := s.grow()
		s.engine.stopped.Go(func() {
			leased, _ := s.lease(size) // After a failure, take tries for itself.
			s.giveBack(leased)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.leasing = false
		})
	}
	return taken, nil
}

// grow returns the size of the next lease, which is 0 for a command.
func (s *numbers) grow() int {
	if s.ahead {
		s.size = min(max(2*s.size, firstLease), largestLease)
	}
	return s.size
}

// resetFloor starts the floor at the present state of the sequence.
const resetFloor = `UPDATE shorten SET floor_number = last_number, floor_time = now()`

// lease takes the next n numbers. The first lease on each connection lifts the
// sequence to its floor, since no database goes back in time without an outage.
func (s *numbers) lease(n int) ([]uint64, error) {
	e := s.engine
	var last uint64
	err := e.use(e.ctx, brief, func(ctx context.Context, pool *pgxpool.Pool) error {
		lift := s.lifted.Load() != pool
		err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) (err error) {
			last, err = advanceSequence(ctx, tx, e.codes, n, lift)
			return err
		})
		if err == nil {
			s.lifted.Store(pool)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for old := s.highest.Load(); old < last && !s.highest.CompareAndSwap(old, last); {
		old = s.highest.Load()
	}
	sleepUntil(e.visibleAt(e.ctx))
	leased := make([]uint64, n)
	for i := range leased {
		leased[i] = last - uint64(n-1-i)
	}
	return leased, nil
}

// advanceSequence returns the last of n new numbers. It jumps ahead in a database
// that was restored from a dump, as a file's backup does. A dump keeps neither the
// ID of a table nor the transaction that wrote a row, so those two identify the database.
func advanceSequence(ctx context.Context, tx pgx.Tx, codes store.Codes, n int, lift bool) (last uint64, err error) {
	const identity = `tableoid || '/' || (SELECT xmin::text FROM shorten_migrations WHERE version = 1)`
	const read = `SELECT last_number, floor_number, floor_time, clock_timestamp(), coalesce(home <> ` + identity + `, false)
		FROM shorten WHERE code_secret IS NOT DISTINCT FROM $1 FOR UPDATE`
	const write = `UPDATE shorten SET last_number = $1, floor_number = $2, floor_time = $3, home = ` + identity
	var floor store.Floor
	var now time.Time
	var restored bool
	err = tx.QueryRow(ctx, read, codes.Secret).Scan(&last, &floor.Number, &floor.Time, &now, &restored)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, decided(errReplaced)
	}
	if err != nil {
		return 0, err
	}
	if lift {
		last = floor.Lift(codes, last, now)
	}
	if restored {
		last += codes.RandomJump()
	}
	last += uint64(n)
	floor = floor.Follow(last, now)
	_, err = tx.Exec(ctx, write, last, floor.Number, floor.Time)
	return last, err
}

// giveBack makes numbers free that no link was given.
func (s *numbers) giveBack(unused []uint64) {
	if len(unused) > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.add(unused)
	}
}

func (s *numbers) add(more []uint64) {
	descending := func(a, b uint64) int { return cmp.Compare(b, a) }
	from, _ := slices.BinarySearchFunc(s.free, slices.Max(more), descending)
	s.free = append(s.free, more...)
	slices.SortFunc(s.free[from:], descending)
}

// drop forgets the free numbers, and returns them.
func (s *numbers) drop() (free []uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	free, s.free = s.free, nil
	return free
}

// returnUnused gives the end of the lease back to the database, unless another node
// has leased since. That keeps plain codes short across restarts.
func (s *numbers) returnUnused() {
	free := s.drop()
	if len(free) == 0 {
		return
	}
	run := uint64(1)
	for run < uint64(len(free)) && free[run] == free[0]-run {
		run++
	}
	ctx, cancel := context.WithTimeout(context.Background(), quick)
	defer cancel()
	_ = s.engine.exec(ctx, `UPDATE shorten SET last_number = $1 WHERE last_number = $2`, free[0]-run, free[0])
}
