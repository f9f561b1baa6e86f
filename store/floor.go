package store

import (
	"math/rand/v2"
	"time"
)

// FloorTick is the time in which a Floor rises by one number. At that rate, a century uses
// 50.5 of the 56.8 billion codes of six characters.
const FloorTick = time.Second / 16

// longestPause is the longest gap, in ticks, for which a Floor trusts the clock. It is a
// little over two years. A clock that is decades off would use up the short codes.
const longestPause = 1 << 30

// A Floor keeps data that was put back to an earlier state from giving out a
// code again. It rises with the clock, and a process lifts the sequence to it
// before its first new link. An old copy of the data has the same floor as the
// data that it replaces, and so starts above the numbers that were lost, unless
// those were given out faster than the floor rises.
//
// Data from before there were floors has a floor dated 1970.
type Floor struct {
	Number uint64    // where the floor stood
	Time   time.Time // when it stood there
}

// ticksUntil counts whole ticks since 1970, so that all processes agree on where one ends.
func (f Floor) ticksUntil(now time.Time) int64 { return tickOf(now) - tickOf(f.Time) }

func tickOf(t time.Time) int64 { return t.UnixMicro() / FloorTick.Microseconds() }

// Lift returns the number after which the sequence continues, given the last number that
// the data knows to be used. If the clock cannot be trusted, the sequence makes a random
// jump instead.
func (f Floor) Lift(codes Codes, last uint64, now time.Time) uint64 {
	elapsed := f.ticksUntil(now)
	switch {
	case codes.Length == 0: // Plain codes are chosen for being short.
		return last
	case elapsed < 0: // A machine with no clock may come here at every start, so the jump is small.
		return last + rand.Uint64N(1<<20)
	case elapsed > longestPause:
		return last + codes.RandomJump()
	}
	return max(last+1, f.Number+uint64(elapsed)) - 1
}

// Follow returns the floor to store once the numbers up to last are given out.
// A floor that the sequence has overtaken goes on from there, so that it still
// protects what comes after a large import.
func (f Floor) Follow(last uint64, now time.Time) Floor {
	elapsed := f.ticksUntil(now)
	if elapsed < 0 || elapsed > longestPause || f.Number+uint64(elapsed) < last {
		return Floor{last, now}
	}
	return f
}

// RandomJump returns how far to advance the sequence of a backup. The distance is large,
// to pass the numbers that the original may have given out since, and random, so that two
// copies do not continue from the same number.
func (c Codes) RandomJump() uint64 {
	const least = 1 << 28
	if c.Length == 0 {
		return least + rand.Uint64N(1<<33)
	}
	return least + rand.Uint64N(least) // The floor needs most of the short codes.
}
