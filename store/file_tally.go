package store

import (
	"bytes"
	"context"
	"math"
)

// Tallies implements Engine.
func (f *File) Tallies(_ context.Context, link uint64, first, last Day, add func(Day, Tally)) error {
	return f.read(func(v *view) error {
		logged := map[Day]*Tally{}
		readClickLog(v.tx, math.MaxUint64).each(link, link+1, func(row loggedRow) {
			kind := row.clickKind()
			if day := kind.Quarter.Day(); first <= day && day <= last {
				if logged[day] == nil {
					logged[day] = new(Tally)
				}
				logged[day].Count(kind, row.n)
			}
		})
		for day, tally := range logged {
			add(day, *tally)
		}
		return v.foldedTallies(link, first, last, add)
	})
}

func (v *view) foldedTallies(link uint64, first, last Day, add func(Day, Tally)) error {
	var tally Tally
	var stored band
	c := bucket(v.tx, bucketTallies).Cursor()
	for day := first; day <= last; day++ {
		sought := bandKey(day, link)
		k, record := c.Seek(sought)
		if k == nil {
			break
		}
		if next, _ := splitBandKey(k); !bytes.Equal(k, sought) {
			day = max(day, next-1) // No link had a click in between.
			continue
		}
		if err := stored.read(k, record); err != nil {
			return err
		}
		if record := stored[link%bandLinks]; record != nil {
			tally = tally[:0]
			if err := tally.MergeRecord(record); err != nil {
				return err
			}
			add(day, tally)
		}
	}
	return nil
}

// EachTally visits every stored tally. After Fold, that is all clicks.
func (f *File) EachTally(visit func(link uint64, day Day, record []byte) error) error {
	return f.read(func(v *view) error {
		return bucket(v.tx, bucketTallies).ForEach(func(k, record []byte) error { return eachInBand(k, record, visit) })
	})
}

func eachInBand(k, record []byte, visit func(link uint64, day Day, record []byte) error) error {
	var stored band
	day, first := splitBandKey(k)
	err := stored.read(k, record)
	for i, record := range stored {
		if record != nil && err == nil {
			err = visit(first+uint64(i), day, record)
		}
	}
	return err
}
