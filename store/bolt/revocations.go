package bolt

import (
	"bytes"
	"errors"
	"slices"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// revocations is what a data file knows about access that has ended. A restore
// carries it over, so that going back to a backup lets nobody back in.
type revocations struct {
	codes   store.Codes
	keys    store.Keyring
	logins  []store.Login
	changes []store.Change // that revoked a key, oldest first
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

func revocationsIn(tx *bbolt.Tx) (*revocations, error) {
	r, documents := new(revocations), bucket(tx, bucketDocuments)
	var err error
	if r.codes, _, err = readCodes(tx); err != nil {
		return nil, err
	}
	err = bucket(tx, bucketChanges).ForEach(func(k, data []byte) error {
		var c store.Change
		err := c.ReadRecord(number(k), data)
		if c.Action == store.ActionRevokeKey {
			r.changes = append(r.changes, c)
		}
		return err
	})
	return r, errors.Join(err,
		store.DecodeJSON("keys", documents.Get([]byte("keys")), &r.keys),
		store.DecodeJSON("logins", documents.Get([]byte("logins")), &r.logins))
}

// revokes does not go by the keyring alone, which also lacks a key that was
// made after the file was last in use.
func (r *revocations) revokes(key store.Key) bool {
	isLive := slices.ContainsFunc(r.keys.Keys, func(k store.Key) bool { return k.Hash == key.Hash })
	return !isLive && slices.ContainsFunc(r.changes, func(c store.Change) bool { return c.Key == key.Name && !c.At.Before(key.CreatedAt) })
}

// applyTo ends the same keys and sessions in a backup, if it is one of the same
// data. It copies the changes too, for the audit log and for the next restore.
func (r *revocations) applyTo(tx *bbolt.Tx, done *Restoration) error {
	backup, err := revocationsIn(tx)
	if err != nil || r == nil || !bytes.Equal(r.codes.Secret, backup.codes.Secret) {
		return err
	}
	done.KnowsRevocations = true
	for _, key := range backup.keys.Keys {
		if r.revokes(key) {
			done.Revoked = append(done.Revoked, key.Name)
			delete(backup.keys.Secrets, key.ID)
		}
	}
	backup.keys.Keys = slices.DeleteFunc(backup.keys.Keys, r.revokes)
	backup.logins = slices.DeleteFunc(backup.logins, func(old store.Login) bool {
		return !slices.ContainsFunc(r.logins, func(l store.Login) bool { return l.Hash == old.Hash })
	})

	t := &txn{view: view{tx: tx, pages: mapPages(tx)}}
	for name, value := range map[string]any{"keys": backup.keys, "logins": backup.logins} {
		data, err := store.EncodeJSON(value)
		t.fail(err)
		t.put(bucket(tx, bucketDocuments), []byte(name), data)
	}
	for _, c := range r.changes {
		isKnown := slices.ContainsFunc(backup.changes, func(known store.Change) bool { return known.Key == c.Key && known.At.Equal(c.At) })
		if !isKnown {
			t.putChange(&c)
		}
	}
	return t.err
}
