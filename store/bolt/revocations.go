package bolt

import (
	"bytes"
	"context"
	"slices"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// revocations is what a data file knows about access that has ended. A restore
// carries it over, so that going back to a backup lets nobody back in.
type revocations struct {
	codes   store.Codes
	records store.RecordCache // those that store.CarryRevocations reads
	changes []store.Change    // that revoked something, oldest first
}

// readRevocations returns nil if the file cannot be read.
func readRevocations(path string) (r *revocations) {
	err := inspect(path, path, func(tx *bbolt.Tx) (err error) {
		r, err = revocationsIn(tx)
		return err
	})
	if err != nil {
		return nil
	}
	return r
}

func revocationsIn(tx *bbolt.Tx) (r *revocations, err error) {
	r = new(revocations)
	if r.codes, _, err = readCodes(tx); err != nil {
		return nil, err
	}
	if r.changes, err = revokingChanges(tx); err != nil {
		return nil, err
	}
	records, err := readRecords(tx, store.RevocationPrefixes()...)
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		if err := record.Verify(); err != nil {
			return nil, err
		}
	}
	r.records.Replace(records)
	return r, nil
}

func revokingChanges(tx *bbolt.Tx) (found []store.Change, err error) {
	err = bucket(tx, bucketChanges).ForEach(func(k, data []byte) error {
		var c store.Change
		err := c.ReadRecord(number(k), data)
		if c.Action.Revokes() {
			found = append(found, c)
		}
		return err
	})
	return found, err
}

// applyTo ends the same access in a backup, if it is one of the same data. It
// copies the changes too, for the audit list.
func (r *revocations) applyTo(tx *bbolt.Tx, done *Restoration) error {
	codes, _, err := readCodes(tx)
	if err != nil || r == nil || !bytes.Equal(r.codes.Secret, codes.Secret) {
		return err
	}
	known, err := revokingChanges(tx)
	if err != nil {
		return err
	}
	if err := migrate(tx); err != nil {
		return err
	}
	writes, carried, err := store.CarryRevocations(context.Background(), &r.records, recordBucket{tx})
	if err != nil {
		return err
	}
	done.KnowsRevocations, done.Carried = true, carried

	t := &txn{view: view{tx: tx, pages: mapPages(tx)}}
	t.putRecords(writes)
	for _, c := range r.changes {
		isKnown := slices.ContainsFunc(known, func(other store.Change) bool { return other.Key == c.Key && other.At.Equal(c.At) })
		if !isKnown {
			t.putChange(&c)
		}
	}
	return t.err
}
