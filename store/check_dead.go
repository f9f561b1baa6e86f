package store

import (
	"context"
	"slices"
	"strconv"
)

// deadHints is a bitmap of the dead links, in blocks that every node keeps in memory,
// so that the redirect of a living link reads no result. A set bit is only a hint,
// because an edit that erases a result leaves the bit to the next check.
func deadHints() Collection[[]byte] { return Collection[[]byte]{Name: "dead_hints", Cached: true} }

const deadHintBytes = 512 // in a block

// deadHintPlace returns the block, the byte and the bit of a link.
func deadHintPlace(id uint64) (key string, index uint64, bit byte) {
	return strconv.FormatUint(id/8/deadHintBytes, 10), id / 8 % deadHintBytes, 1 << (id % 8)
}

func hasDeadHint(ctx context.Context, from RecordReader, id uint64) (bool, error) {
	key, index, bit := deadHintPlace(id)
	block, err := deadHints().GetOrZero(ctx, from, key)
	return len(block) == deadHintBytes && block[index]&bit != 0, err
}

func setDeadHint(ctx context.Context, tx *Tx, id uint64, dead bool) error {
	if hinted, err := hasDeadHint(ctx, tx, id); err != nil || hinted == dead {
		return err
	}
	key, index, bit := deadHintPlace(id)
	stored, err := deadHints().GetOrZero(ctx, tx, key)
	if err != nil {
		return err
	}
	block := make([]byte, deadHintBytes)
	copy(block, stored)
	block[index] ^= bit
	if slices.Max(block) == 0 {
		deadHints().Delete(tx, key)
	} else {
		deadHints().Put(tx, key, block)
	}
	return nil
}

// DeadCheck returns the result of a link that is dead. It costs I/O only for a link
// that was dead at its last check. If the result cannot be read, the link counts as alive.
func (s *Store) DeadCheck(ctx context.Context, id uint64) (result Check, dead bool) {
	if hinted, _ := hasDeadHint(ctx, s.CachedRecords(), id); !hinted {
		return Check{}, false
	}
	result, err := checkResults().Get(ctx, s.Records(), NumberKey(id))
	return result, err == nil && result.State == CheckDead
}
