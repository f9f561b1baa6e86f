//go:build unix

package postgres

import (
	"fmt"
	"strings"
	"testing"

	"shorten/store"
	"shorten/store/postgres/pgtest"
)

func testWarmingLargeLinks(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	n := serve(t, address)
	const links, urlBytes = 200, 30_000 // They fill more than one page.
	var ids []uint64
	var codes []string
	for i := range links {
		l := store.Link{URL: page + strings.Repeat("x", urlBytes)}
		for alias := range 5 {
			l.Aliases = append(l.Aliases, fmt.Sprintf("alias-%d-%d", i, alias))
		}
		l = n.add(l)
		ids = append(ids, l.ID)
		codes = append(codes, l.Codes()...)
	}
	warmed := func(maxBytes int) (cached int) {
		e, err := Open(t.Context(), address, Options{})
		ok(t, err)
		defer e.Close()
		ok(t, e.warmWith(t.Context(), ids, maxBytes))
		for _, code := range codes {
			if _, known := e.cache.get(code); known {
				cached++
			}
		}
		return cached
	}
	equal(t, "the codes that are cached with room for all", warmed(warmBytes), len(codes))
	const room = 1 << 20
	if cached := warmed(room); cached == 0 || cached*urlBytes > room+store.PageBytes+urlBytes {
		t.Errorf("%d codes of %d bytes each are cached in a room of %d bytes", cached, urlBytes, room)
	}
}
