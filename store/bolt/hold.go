package bolt

import "shorten/store"

// HoldLinks implements store.LinkHolder. The file has one writer, so nothing else can change them.
func (b recordBucket) HoldLinks(ids []uint64) ([]store.Link, error) {
	stored := bucket(b.tx, bucketLinks)
	links := make([]store.Link, 0, len(ids))
	for _, id := range ids {
		data := stored.Get(key(id))
		if data == nil {
			continue
		}
		var l store.Link
		if err := l.ReadRecord(id, data); err != nil {
			return nil, err
		}
		links = append(links, l)
	}
	return links, nil
}
