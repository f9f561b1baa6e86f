package bolt

import (
	"bytes"
	"context"
	"math"

	"shorten/store"
)

// Rollups implements Engine.
func (f *File) Rollups(_ context.Context, link uint64, first, last store.Day, add func(store.Day, store.Rollup)) error {
	return f.read(func(v *view) error {
		logged := map[store.Day]*store.Rollup{}
		readClickLog(v.tx, math.MaxUint64).each(link, link+1, func(row loggedRow) {
			kind := row.clickKind()
			if day := kind.Quarter.Day(); first <= day && day <= last {
				if logged[day] == nil {
					logged[day] = new(store.Rollup)
				}
				logged[day].Count(kind, row.n)
			}
		})
		for day, rollup := range logged {
			add(day, *rollup)
		}
		return v.storedRollups(link, first, last, add)
	})
}

func (v *view) storedRollups(link uint64, first, last store.Day, add func(store.Day, store.Rollup)) error {
	var rollup store.Rollup
	var stored group
	c := bucket(v.tx, bucketTallies).Cursor()
	for day := first; day <= last; day++ {
		sought := groupKey(day, link)
		k, data := c.Seek(sought)
		if k == nil {
			break
		}
		if next, _ := splitGroupKey(k); !bytes.Equal(k, sought) {
			day = max(day, next-1) // No link had a click in between.
			continue
		}
		if err := stored.read(k, data); err != nil {
			return err
		}
		if data := stored[link%groupLinks]; data != nil {
			rollup = rollup[:0]
			if err := rollup.MergeRecord(data); err != nil {
				return err
			}
			add(day, rollup)
		}
	}
	return nil
}

// EachRollup visits every stored rollup. After Compact, that is all clicks.
func (f *File) EachRollup(visit func(link uint64, day store.Day, data []byte) error) error {
	return f.read(func(v *view) error {
		return bucket(v.tx, bucketTallies).ForEach(func(k, data []byte) error { return eachInBand(k, data, visit) })
	})
}

func eachInBand(k, data []byte, visit func(link uint64, day store.Day, data []byte) error) error {
	var stored group
	day, first := splitGroupKey(k)
	err := stored.read(k, data)
	for i, data := range stored {
		if data != nil && err == nil {
			err = visit(first+uint64(i), day, data)
		}
	}
	return err
}
