package bolt

import (
	"bytes"
	"errors"
	"slices"

	"go.etcd.io/bbolt"

	"shorten/store"
	"shorten/store/internal/record"
)

// Verify checks the file as VerifyFile does, while writes go on.
func (f *File) Verify() (report store.Report, err error) {
	if err := f.Ready(); err != nil {
		return report, err
	}
	err = f.read(func(v *view) error { return verify(v.tx, &report) })
	return report, refuseFile(f.file.Name(), err)
}

// VerifyFile checks the pages, records and indexes of a file that no server
// holds, and leaves it untouched.
func VerifyFile(path string) (store.Report, error) { return verifyFile(path, path) }

func verifyFile(path, name string) (report store.Report, err error) {
	err = inspect(path, name, func(tx *bbolt.Tx) error { return verify(tx, &report) })
	return report, err
}

func verify(tx *bbolt.Tx, report *store.Report) error {
	report.Bytes = tx.Size()
	if err := verifyPages(tx); err != nil {
		return err
	}
	return verifyRecords(tx, report)
}

func verifyRecords(tx *bbolt.Tx, report *store.Report) error {
	if _, _, err := readCodes(tx); err != nil {
		return err
	}
	links := newLinkVerifier(tx)
	var rollups rollupVerifier
	var totals totalsBlock
	var change store.Change
	checksummed := func(k, data []byte) error {
		if _, ok := record.VerifyChecksum(data, 0); !ok {
			return store.Damagedf("the entry %.40q fails its checksum", k)
		}
		return nil
	}
	checks := map[string]func(k, value []byte) error{
		bucketMeta: checksummed, bucketClickLog: checksummed,
		bucketRecords: func(k, data []byte) error {
			if isFormat1(tx) {
				return checksummed(k, data)
			}
			return store.Record{Key: string(k), Value: data}.Verify()
		},
		bucketLinks: func(k, _ []byte) error {
			report.Links++
			return links.check(number(k))
		},
		bucketIndex: func(k, shard []byte) error {
			if len(k) != 2 || len(shard)%entrySize != 0 {
				return store.Damagedf("a part of the index is malformed")
			}
			return nil
		},
		bucketBloom: verifyBlockIndex,
		bucketChanges: func(k, data []byte) error {
			report.Changes++
			if err := change.ReadRecord(number(k), data); err != nil || change.Link == 0 {
				return err
			}
			want := pairKey(change.Link, change.ID)
			if found, _ := bucket(tx, bucketHistory).Cursor().Seek(want); !bytes.Equal(found, want) {
				return store.Damagedf("change number %d is missing from its link's history", change.ID)
			}
			return nil
		},
		bucketHistory: func(k, _ []byte) error {
			if len(k) != 16 {
				return store.Damagedf("a key of the history is malformed")
			}
			return change.ReadRecord(number(k[8:]), bucket(tx, bucketChanges).Get(k[8:]))
		},
		bucketRollups: rollups.check, bucketSummaries: verifySummaries,
		bucketTotals: func(k, data []byte) error { return totals.read(number(k), data) },
	}
	for _, name := range buckets() {
		if name == bucketRollups && isFormat1(tx) {
			continue
		}
		if err := bucket(tx, name).ForEach(checks[name]); err != nil {
			return err
		}
	}
	if err := rollups.finishDay(); err != nil {
		return err
	}
	for _, name := range []string{bucketZones, bucketPostings} {
		if b := tx.Bucket([]byte(name)); b != nil {
			if err := b.ForEach(verifyBlockIndex); err != nil {
				return err
			}
		}
	}
	if want := meta(tx, metaLinks); uint64(report.Links) != want {
		return store.Damagedf("it holds %d of %d links", report.Links, want)
	}
	return nil
}

// A linkVerifier checks that every link can be found.
type linkVerifier struct {
	view
	indexed, sequence uint64
	link              store.Link
	keys              []indexKey
}

func newLinkVerifier(tx *bbolt.Tx) *linkVerifier {
	return &linkVerifier{view: view{tx: tx, links: bucket(tx, bucketLinks).Cursor()}, indexed: meta(tx, metaIndexed), sequence: bucket(tx, bucketLinks).Sequence()}
}

func (v *linkVerifier) check(id uint64) error {
	if err := v.load(id, &v.link); errors.Is(err, store.ErrNotFound) {
		return misplaced(id)
	} else if err != nil {
		return err
	}
	if id > v.sequence {
		return store.Damagedf("the link %q lies beyond the sequence, so its code would be given out again", v.link.Code)
	}
	if err := verifyOwned(v.tx, &v.link); err != nil {
		return err
	}
	if id > v.indexed {
		return nil
	}
	v.keys = indexKeys(v.keys[:0], &v.link)
	for _, k := range v.keys {
		if !slices.Contains(v.storedMatches(make([]uint64, 0, 4), k), id) {
			return store.Damagedf("the link %q is missing from the index", v.link.Code)
		}
	}
	return nil
}
