package postgres

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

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
	engine *Engine
	ahead  bool // lease more than is needed, and before it is

	mu      sync.Mutex // guards the rest
	free    []uint64   // the lowest last
	size    int        // of the last lease
	leasing bool       // in the background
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
	if s.free = s.free[:len(s.free)-n]; len(s.free) < s.size/2 && !s.leasing {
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

func (s *numbers) grow() int {
	if s.ahead {
		s.size = min(max(2*s.size, firstLease), largestLease)
	}
	return s.size
}

// lease jumps ahead in a database that was restored from a dump, as a file's backup
// does. A dump keeps neither the ID of a table nor the transaction that wrote a row.
func (s *numbers) lease(n int) (leased []uint64, err error) {
	const here = `tableoid || '/' || (SELECT xmin::text FROM shorten_migrations WHERE version = 1)`
	const sql = `UPDATE shorten SET last_number = last_number + $1 + CASE WHEN home <> ` + here + ` THEN $3::int8 ELSE 0 END, home = ` + here + `
		WHERE code_secret IS NOT DISTINCT FROM $2 RETURNING last_number`
	var last uint64
	err = s.engine.read(s.engine.ctx, brief, sql, []any{n, s.engine.codes.Secret, store.RandomJump()}, []any{&last}, func() error {
		for number := last - uint64(n) + 1; number <= last; number++ {
			leased = append(leased, number)
		}
		return nil
	})
	if err != nil {
		return nil, err // The row may have come, and the commit have failed.
	}
	if leased == nil {
		return nil, errReplaced
	}
	return leased, nil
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

func (s *numbers) drop() (free []uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	free, s.free = s.free, nil
	return free
}

// surrender returns the end of the lease, unless another node has leased
// since. Plain codes so stay short across restarts.
func (s *numbers) surrender() {
	free := s.drop()
	if len(free) == 0 {
		return
	}
	run := uint64(1)
	for run < uint64(len(free)) && free[run] == free[0]-run {
		run++
	}
	_ = s.engine.exec(context.Background(), `UPDATE shorten SET last_number = $1 WHERE last_number = $2`, free[0]-run, free[0])
}
