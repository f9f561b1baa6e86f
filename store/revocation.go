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
	return []string{
		logins().recordKey(""), counters().recordKey(""), revocations().recordKey(""), users().recordKey(""), formerOwners().recordKey(""),
	}
}

// Carried names what a restore left different from the backup. Keys are named as in the audit list.
type Carried struct {
	Revoked []string // keys
	Rotated []string // keys, which are left with no working secret
	Demoted []string // users, each with the role that they keep
	Removed []string // users, whose links FinishHandovers must pass on again
}

// CarryRevocations returns the writes that keep a restore from letting anybody back
// in, or giving them back a right. It compares the backup with the data that it replaces.
func CarryRevocations(ctx context.Context, replaced, backup RecordReader) (writes []Record, carried Carried, err error) {
	writes, _, err = asUpdate(func(tx *Tx) error {
		steps := []func(context.Context, RecordReader, *Tx) error{carryDeletions, carryCounters, carrySignOuts, carryFormerOwners, carried.carryUsers}
		for _, carry := range steps {
			if err := carry(ctx, replaced, tx); err != nil {
				return err
			}
		}
		return carried.nameKeys(ctx, backup, tx)
	})(backup)
	return writes, carried, err
}

// nameKeys notes the keys that work in the backup, and not in what is left of it.
func (c *Carried) nameKeys(ctx context.Context, backup, left RecordReader) error {
	all, err := listKeys(ctx, backup, "")
	for _, key := range all {
		name, err := key.auditName(ctx, backup)
		if errors.Is(err, ErrNotFound) {
			continue // Its user is gone, so it did not work in the backup either.
		}
		if err != nil {
			return err
		}
		if _, err := keys().Get(ctx, left, key.entry()); errors.Is(err, ErrNotFound) {
			c.Revoked = append(c.Revoked, name)
		} else if _, err := keyHashes().Get(ctx, left, key.Hash); errors.Is(err, ErrNotFound) {
			c.Rotated = append(c.Rotated, name)
		}
	}
	return err
}

// carryUsers keeps the demotions and lapses of the backup's users, and starts the
// handover of each one who has been removed. A promotion is undone like any other change.
func (c *Carried) carryUsers(ctx context.Context, replaced RecordReader, tx *Tx) error {
	// All shows the backup as it was, and Get shows what carryDeletions has left of it.
	for entry, err := range users().All(ctx, tx, "") {
		if err != nil {
			return err
		}
		u := entry.Value
		if _, err := users().Get(ctx, tx, entry.Key); errors.Is(err, ErrNotFound) {
			h := handover{From: userOwner(u.ID), By: LocalName, At: now()}
			handovers().Put(tx, h.From.entry(), h)
			c.Removed = append(c.Removed, u.Name)
			continue
		}
		present, err := users().Get(ctx, replaced, entry.Key)
		if errors.Is(err, ErrNotFound) {
			continue
		}
		if err != nil {
			return err
		}
		if !present.Role.Covers(u.Role) {
			u.Role = present.Role
			c.Demoted = append(c.Demoted, u.Name+" ("+string(u.Role)+")")
		}
		if present.RoleFromGroups() && present.Until.Before(u.Until) {
			u.Until = present.Until
		}
		users().Put(tx, entry.Key, u)
	}
	return nil
}

// carryFormerOwners keeps the names of removed users and revoked keys, by which their
// links are found, and the users' heirs.
func carryFormerOwners(ctx context.Context, replaced RecordReader, tx *Tx) error {
	for former, err := range formerOwners().All(ctx, replaced, "") {
		if err != nil {
			return err
		}
		formerOwners().Put(tx, former.Key, former.Value)
	}
	return nil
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
