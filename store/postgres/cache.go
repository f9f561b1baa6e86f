package postgres

import (
	"sync"

	"shorten/store"
)

// cacheBytes is the cache's size, enough for over a million and a half ordinary links.
const cacheBytes = 320 << 20

// holders are the links that have one and the same code, in any domain. An empty
// value means that no link has the code.
type holders struct {
	// The first link that has no aliases, tags or rules stays encoded, which takes
	// a fraction of the memory. The others are in links.
	id     uint64
	record string
	links  []store.Link

	generated bool // whether the code is the generated one of a holder
}

// add adds a link that has code. The caller passes it both decoded and encoded.
func (h *holders) add(code string, l *store.Link, record []byte) {
	h.generated = h.generated || code == l.Generated
	if h.record == "" && len(l.Aliases)+len(l.Tags)+len(l.Rules) == 0 {
		h.id, h.record = l.ID, string(record)
	} else {
		h.links = append(h.links, *l)
	}
}

func (h *holders) count() int {
	if h.record == "" {
		return len(h.links)
	}
	return 1 + len(h.links)
}

// in sets l to the link in a domain, and reports whether there is one. If there
// is none, it may still have overwritten l.
func (h *holders) in(domain store.DomainID, l *store.Link) bool {
	if h.record != "" && l.RereadRecord(h.id, h.record) == nil && l.Domain == domain {
		return true
	}
	for i := range h.links {
		if h.links[i].Domain == domain {
			*l = h.links[i]
			return true
		}
	}
	return false
}

// linkBytes estimates the memory that the decoded links take. It leaves out h.record.
func (h *holders) linkBytes() (size int) {
	// These are the bytes of a link, a rule and a string in a list, without their text.
	const perLink, perRule, perText = 500, 130, 16
	for _, l := range h.links {
		texts := len(l.Aliases) + len(l.Tags)
		for _, r := range l.Rules {
			texts += len(r.OS) + len(r.Device) + len(r.Language) + len(r.Country)
		}
		size += perLink + len(l.AppendRecord(nil)) + perRule*len(l.Rules) + perText*texts
	}
	return size
}

// A cache keeps the holders of the codes that were asked for lately. When a link
// changes, its node writes a notice to the database, and every node then drops the code.
type cache struct {
	taken *table // codes that a link has
	free  *table // codes that none has, kept apart so that a flood of them displaces no link

	mu    sync.Mutex     // orders every change, and guards loads
	loads map[*load]bool // the queries in flight
}

// A load is a query in flight. It may have read a code before a change to it, so
// it must not cache the codes that are dropped while it runs.
type load struct {
	dropped map[string]bool // the codes that were dropped since it began
	cleared bool            // The whole cache was emptied since it began.
}

func newCache(bytes int) *cache {
	forFreeCodes := bytes / 32
	return &cache{taken: newTable(bytes - forFreeCodes), free: newTable(forFreeCodes), loads: map[*load]bool{}}
}

// get reports whether the cache knows a code. One that is known to be free has no holders.
func (c *cache) get(code string) (h holders, known bool) {
	h, known = c.taken.get(code)
	if !known {
		h, known = c.free.get(code)
	}
	return h, known
}

// fill calls fetch, and caches those of its results that are still current.
func (c *cache) fill(fetch func() (map[string]holders, error)) (map[string]holders, error) {
	thisLoad := &load{dropped: map[string]bool{}}
	c.mu.Lock()
	c.loads[thisLoad] = true
	c.mu.Unlock()
	found, err := fetch()
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.loads, thisLoad)
	if err != nil || thisLoad.cleared {
		return found, err
	}
	for code, h := range found {
		if thisLoad.dropped[code] {
			continue
		}
		// A cached entry is still right, since a notice would have dropped it. The exception
		// is a new link with a generated code, which adds a holder and sends no notice.
		// So an entry is replaced only by one with more holders.
		old, known := c.get(code)
		if known && h.count() <= old.count() {
			continue
		}
		if h.count() == 0 {
			c.free.put(code, h)
		} else {
			c.taken.put(code, h)
			c.free.drop(code)
		}
	}
	return found, nil
}

func (c *cache) drop(code string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.taken.drop(code)
	c.free.drop(code)
	for l := range c.loads {
		l.dropped[code] = true
	}
}

func (c *cache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.taken.clear()
	c.free.clear()
	for l := range c.loads {
		l.cleared = true
	}
}
