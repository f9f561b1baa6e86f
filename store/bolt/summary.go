package bolt

import (
	"context"
	"encoding/binary"
	"math"

	"shorten/store"
	"shorten/store/internal/record"
)

// Format 1 stored a day's summaries of groupLinks neighbouring links in one value.
const groupLinks = 32

// A summaryGroup is the records of those summaries, each nil if its link had no click.
type summaryGroup [groupLinks][]byte

func groupKey(day store.Day, link uint64) []byte { return dayKey(day, link-link%groupLinks) }

func (g *summaryGroup) read(firstLink uint64, data []byte) error {
	*g = summaryGroup{}
	if data == nil {
		return nil
	}
	body, ok := record.VerifyChecksum(data, firstLink)
	if !ok {
		return store.Damagedf("a day's clicks of the links from number %d fail their checksum", firstLink)
	}
	for i := 0; len(body) > 0; i++ {
		size, skip := binary.Uvarint(body)
		body = body[skip:]
		if size > 0 {
			g[i], body = body[:size], body[size:]
		}
	}
	return nil
}

func (g *summaryGroup) record(firstLink uint64) []byte {
	var data []byte
	used := 0
	for _, summary := range g {
		data = append(binary.AppendUvarint(data, uint64(len(summary))), summary...)
		if summary != nil {
			used = len(data)
		}
	}
	return record.AppendChecksum(data[:used], 0, firstLink)
}

// eachInGroup visits the summaries in a stored value that are of some links.
func eachInGroup(day store.Day, firstLink uint64, data []byte, links store.LinkSet, visit func(uint64, store.Day, store.Summary) error) error {
	var group summaryGroup
	if err := group.read(firstLink, data); err != nil {
		return err
	}
	summary := make(store.Summary, 0, 8)
	for i, data := range group {
		link := firstLink + uint64(i)
		if data == nil || !links.Has(link) {
			continue
		}
		summary = summary[:0]
		if err := summary.MergeRecord(data); err != nil {
			return err
		}
		if err := visit(link, day, summary); err != nil {
			return err
		}
	}
	return nil
}

func verifySummaries(k, data []byte) error {
	day, firstLink := splitDayKey(k)
	return eachInGroup(day, firstLink, data, nil, func(uint64, store.Day, store.Summary) error { return nil })
}

// Summaries implements Engine.
func (f *File) Summaries(ctx context.Context, links store.LinkSet, first, last store.Day, visit func(uint64, store.Day, store.Summary) error) error {
	pace := f.newPacer()
	return f.read(func(v *view) error {
		logged := loggedSummaries{}
		for _, batch := range readClickLog(v.tx, math.MaxUint64) {
			if batch.format1 {
				clickLog{batch}.eachOf(links, logged.add)
			}
		}
		for key, summary := range logged {
			if key.day < first || key.day > last {
				continue
			}
			if err := visit(key.link, key.day, *summary); err != nil {
				return err
			}
		}
		return v.eachOfDays(bucketSummaries, links, first, last, groupKey, func(day store.Day, firstLink uint64, data []byte) (uint64, error) {
			pace.rest()
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			return firstLink + groupLinks - 1, eachInGroup(day, firstLink, data, links, visit)
		})
	})
}

type linkDay struct {
	link uint64
	day  store.Day
}

// loggedSummaries add up the rows that format 1 left in the log. Those cannot go
// into rollups: a compaction that was cut short may have added them to the
// summary of AllLinks already.
type loggedSummaries map[linkDay]*store.Summary

func (s loggedSummaries) add(row loggedRow) {
	kind := row.clickKind()
	key := linkDay{row.link, kind.Quarter.Day()}
	if s[key] == nil {
		s[key] = new(store.Summary)
	}
	s[key].Count(kind, row.n)
}

// store adds the summaries to the stored ones.
func (s loggedSummaries) store(t *txn) {
	stored := bucket(t.tx, bucketSummaries)
	for key, summary := range s {
		k, offset := groupKey(key.day, key.link), key.link%groupLinks
		var group summaryGroup
		t.fail(group.read(key.link-offset, stored.Get(k)))
		if group[offset] != nil {
			t.fail(summary.MergeRecord(group[offset]))
		}
		group[offset] = summary.AppendRecord(nil)
		t.put(stored, k, group.record(key.link-offset))
	}
}
