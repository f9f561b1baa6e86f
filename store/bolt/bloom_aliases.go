package bolt

import "shorten/store"

// These are the Bloom filter's former names, for the files that still use them.

type queryGrams = bloomQuery

func newQueryGrams(q store.Query) bloomQuery { return newBloomQuery(q) }

func (t *txn) storeGrams(block uint64) { t.storeBloomFilter(block) }

func (t *txn) updateGrams(l *store.Link) { t.updateBloomFilter(l) }
