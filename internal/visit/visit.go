// Package visit reduces a request to the little that is kept of it: bot or
// person, browser, system, device, country and the referrer's host.
package visit

import (
	"fmt"
	"hash/maphash"
	"net/http"
	"net/netip"
	"strings"

	"golang.org/x/net/http/httpguts"

	"shorten/store"
)

// Options says where countries come from. With both set, the header wins
// whenever it names a country.
type Options struct {
	GeoIP         string // the path of an mmdb country file
	CountryHeader string // a header that a trusted proxy sets
}

// A Reader describes visitors. It is safe for concurrent use.
type Reader struct {
	geo           *geoFile // nil without a file
	countryHeader string   // canonical
	seed          maphash.Seed
	agents        memo[store.Visitor] // by the agent's hash, so that no agent is kept
}

// NewReader returns a Reader. It reads the country file once, here.
func NewReader(o Options) (*Reader, error) {
	if o.CountryHeader != "" && !httpguts.ValidHeaderFieldName(o.CountryHeader) {
		return nil, fmt.Errorf("country header %q is not a header name such as CF-IPCountry", o.CountryHeader)
	}
	rd := &Reader{countryHeader: http.CanonicalHeaderKey(o.CountryHeader), seed: maphash.MakeSeed()}
	if o.GeoIP != "" {
		var err error
		if rd.geo, err = readGeoFile(o.GeoIP); err != nil {
			return nil, err
		}
	}
	return rd, nil
}

// KnowsCountries reports whether there is any source of countries.
func (rd *Reader) KnowsCountries() bool { return rd.geo != nil || rd.countryHeader != "" }

// Visitor describes the sender of r. client may be the zero Addr. The country
// header counts only with viaProxy, which says that the peer is a trusted proxy.
// A bot has no Browser and no Referrer. Referrer may share memory with the
// request: clone it to keep it.
func (rd *Reader) Visitor(r *http.Request, client netip.Addr, viaProxy bool) store.Visitor {
	agent := first(r.Header["User-Agent"])
	agent = agent[:min(len(agent), maxAgent)]
	v := rd.agents.get(maphash.String(rd.seed, agent), func() store.Visitor { return describe(agent) })
	if !v.Bot {
		v.Referrer = referrerHost(first(r.Header["Referer"]))
	}
	if viaProxy {
		// A proxy that adds its line puts it after any that the visitor sent.
		if lines := r.Header[rd.countryHeader]; len(lines) > 0 {
			v.Country = countryCode(lines[len(lines)-1])
		}
	}
	if v.Country == "" && rd.geo != nil {
		v.Country = rd.geo.country(client)
	}
	return v
}

// Speculative reports whether r only looks at a link, with nobody following it
// yet: a HEAD, or a browser's prefetch, prerender or preview.
func Speculative(r *http.Request) bool {
	if r.Method == http.MethodHead {
		return true
	}
	for _, name := range [...]string{"Sec-Purpose", "Purpose", "X-Moz", "X-Purpose"} {
		for _, line := range r.Header[name] {
			line = strings.ToLower(line)
			if strings.Contains(line, "prefetch") || strings.Contains(line, "prerender") || strings.Contains(line, "preview") {
				return true
			}
		}
	}
	return false
}

// Prefetch reports whether a browser loads r ahead of a click, and would show what
// it gets without asking again.
func Prefetch(r *http.Request) bool {
	return strings.HasPrefix(first(r.Header["Sec-Purpose"]), "prefetch")
}

func first(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return lines[0]
}
