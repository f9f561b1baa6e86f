package bolt

import (
	"slices"

	"go.etcd.io/bbolt"

	"shorten/store"
	"shorten/store/internal/record"
)

// A zoneMap holds, for each of zoneSorts, two positions between which all the links of a
// block lie. An edit only widens it, as it only adds to a Bloom filter.
type zoneMap [4]struct{ first, last store.Position }

// zoneSorts lists the orders that go by a link's record. Their sequence is stored.
func zoneSorts() [4]store.Sort {
	return [...]store.Sort{store.ByCreated, store.ByCode, store.ByTitle, store.ByURL}
}

func (z *zoneMap) include(l *store.Link) {
	var forward store.Query
	for i, sort := range zoneSorts() {
		zone, p := &z[i], l.RawPosition(sort)
		empty := zone.first.ID == 0
		if empty || forward.CompareRaw(p, zone.first) < 0 {
			zone.first = l.Position(sort)
		}
		if empty || forward.CompareRaw(p, zone.last) > 0 {
			zone.last = l.Position(sort)
		}
	}
}

// ends returns the positions at which a block starts and ends in an order.
func (z *zoneMap) ends(sort store.Sort, reverse bool) (best, worst store.Position) {
	sorts := zoneSorts()
	zone := z[slices.Index(sorts[:], sort)]
	if reverse {
		return zone.last, zone.first
	}
	return zone.first, zone.last
}

func (z *zoneMap) record() (data []byte) {
	for _, zone := range z {
		for _, p := range []store.Position{zone.first, zone.last} {
			data = record.AppendText(record.AppendNumbers(data, p.Number, int64(p.ID)), p.Text)
		}
	}
	return data
}

// readZoneMap reports false if the block has no sound one.
func readZoneMap(tx *bbolt.Tx, block uint64) (z zoneMap, ok bool) {
	body, ok := readBlockIndex(tx.Bucket([]byte(bucketZones)), block)
	r := record.Reader{Rest: string(body)}
	for i := range z {
		for _, p := range []*store.Position{&z[i].first, &z[i].last} {
			*p = store.Position{Number: r.Number(), ID: uint64(r.Number()), Text: r.Text()}
		}
	}
	return z, ok && r.Done()
}
