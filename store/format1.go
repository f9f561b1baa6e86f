package store

import (
	"errors"
	"time"
)

// Format 1 of the data file and schema 1 of PostgreSQL kept all keys in one JSON
// document, and likewise the logins, the settings and the certificates.

// DocumentNames lists the documents of format 1.
func DocumentNames() []string { return []string{"keys", "logins", "settings", "certificates"} }

type format1Keyring struct {
	LastID uint64 `json:"last_id"`
	Keys   []Key  `json:"keys"`
}

type format1Login struct {
	Hash    string    `json:"hash"`
	Ticket  bool      `json:"ticket"`
	Key     uint64    `json:"key"` // 0 for the owner of this machine
	Expires time.Time `json:"expires"`
}

// ConvertDocuments returns the records that take the place of format 1's
// documents, sorted by key. The same documents always give the same records.
func ConvertDocuments(documents map[string][]byte) ([]Record, error) {
	var (
		keyring         format1Keyring
		oldLogins       []format1Login
		oldSettings     *Settings
		oldCertificates map[string][]byte
	)
	err := errors.Join(
		DecodeJSON("keys", documents["keys"], &keyring),
		DecodeJSON("logins", documents["logins"], &oldLogins),
		DecodeJSON("settings", documents["settings"], &oldSettings),
		DecodeJSON("certificates", documents["certificates"], &oldCertificates))
	if err != nil {
		return nil, err
	}
	w := new(writeSet)
	keyring.convert(w)
	for _, old := range oldLogins {
		holder := localPrincipal
		if old.Key != 0 {
			holder = keyPrincipal(0, old.Key)
		}
		login{Hash: old.Hash, Ticket: old.Ticket, Holder: holder, Expires: old.Expires}.put(w)
	}
	if oldSettings != nil {
		settings().Put(w, serverSettings, *oldSettings)
	}
	for name, data := range oldCertificates {
		certificates().Put(w, name, data)
	}
	return w.sorted()
}

func (r format1Keyring) convert(w RecordWriter) {
	live := map[uint64]bool{}
	for _, key := range r.Keys {
		key.put(w)
		live[key.ID] = true
	}
	// An ID that was given out and has no key was revoked, which a restore must know.
	for id := uint64(1); id <= r.LastID; id++ {
		if !live[id] {
			revocations().Put(w, keys().recordKey(NumberKey(id)), struct{}{})
		}
	}
	if r.LastID > 0 {
		counters().Put(w, keyCounter, r.LastID)
	}
}
