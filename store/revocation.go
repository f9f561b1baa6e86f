package store

import (
	"context"
	"errors"
)

// revocations has an entry under the full key of every record that was deleted
// from a Revocable collection.
func revocations() Collection[struct{}] { return Collection[struct{}]{Name: "revocations"} }

// RevocationPrefixes lists the starts of the keys that CarryRevocations reads in
// the data that is replaced.
func RevocationPrefixes() []string {
	return []string{logins().recordKey(""), counters().recordKey(""), revocations().recordKey("")}
}

// CarryRevocations returns the writes that keep a restore from letting anybody
// back in, and the names of the backup's keys that they revoke. It compares the
// backup with the data that it replaces.
func CarryRevocations(ctx context.Context, replaced, backup RecordReader) (writes []Record, revokedKeys []string, err error) {
	writes, _, err = asUpdate(func(tx *Tx) error {
		for _, carry := range []func(context.Context, RecordReader, *Tx) error{carryDeletions, carryCounters, carrySignOuts} {
			if err := carry(ctx, replaced, tx); err != nil {
				return err
			}
		}
		// A list shows the backup as it was, and Get shows what is left of it.
		before, err := keys().List(ctx, tx, "")
		for _, key := range before {
			if _, err := keys().Get(ctx, tx, key.Key); errors.Is(err, ErrNotFound) {
				revokedKeys = append(revokedKeys, key.Value.Name)
			}
		}
		return err
	})(backup)
	return writes, revokedKeys, err
}

// carryDeletions copies the revocations too, for the next restore.
func carryDeletions(ctx context.Context, replaced RecordReader, tx *Tx) error {
	for revoked, err := range revocations().All(ctx, replaced, "") {
		if err != nil {
			return err
		}
		tx.write(Record{Key: revoked.Key})
		revocations().Put(tx, revoked.Key, struct{}{})
	}
	return nil
}

// carryCounters keeps the number of something revoked from being given out again.
func carryCounters(ctx context.Context, replaced RecordReader, tx *Tx) error {
	for counter, err := range counters().All(ctx, replaced, "") {
		if err != nil {
			return err
		}
		own, err := counters().GetOrZero(ctx, tx, counter.Key)
		if err != nil {
			return err
		}
		counters().Put(tx, counter.Key, max(own, counter.Value))
	}
	return nil
}

// carrySignOuts keeps only the logins that both sides have. Logins are not
// Revocable, since each sign-in would then take room for good.
func carrySignOuts(ctx context.Context, replaced RecordReader, tx *Tx) error {
	for entry, err := range logins().All(ctx, tx, "") {
		if err != nil {
			return err
		}
		_, err := logins().Get(ctx, replaced, entry.Key)
		if errors.Is(err, ErrNotFound) {
			entry.Value.delete(tx)
		} else if err != nil {
			return err
		}
	}
	return nil
}
