package store

import (
	"net/url"
	"slices"
	"strings"
)

// A DomainID identifies a set of codes. It stays the same when those codes move to another
// host.
type DomainID uint32

// A Domain is a public address with its own codes.
type Domain struct {
	ID         DomainID `json:"id"`
	Host       string   `json:"host"`     // in lower case, with no port
	BaseURL    string   `json:"base_url"` // with no slash at its end
	Served     bool     `json:"served"`
	WasDefault bool     `json:"was_default"`
	MovedFrom  string   `json:"moved_from,omitempty"` // the host that had these codes before
}

// Domains lists the default domain, the others that are served, and then those
// that once were.
type Domains []Domain

// Serving returns the domains once the server answers at these addresses, the
// first by default. A known host keeps its codes. A new default host that
// replaces the old one takes over its codes: the site has moved.
func (old Domains) Serving(bases []*url.URL) Domains {
	var next Domains
	for _, base := range bases {
		next = append(next, Domain{
			Host:    strings.ToLower(base.Hostname()),
			BaseURL: strings.TrimRight(base.String(), "/"),
			Served:  true,
		})
	}
	old = slices.Clone(old)
	// A host that comes back gets its codes back. Otherwise one start with no flags,
	// which moves the site to localhost, would cost the host its codes.
	for i, d := range old {
		if next.index(d.Host) < 0 && next.index(d.MovedFrom) >= 0 && old.index(d.MovedFrom) < 0 {
			old[i].Host, old[i].MovedFrom = d.MovedFrom, d.Host
		}
	}
	if len(old) > 0 && next.index(old[0].Host) < 0 && old.index(next[0].Host) < 0 {
		old[0].Host, old[0].MovedFrom = next[0].Host, old[0].Host
	}
	unused := DomainID(len(old))
	for i := range next {
		if known := old.index(next[i].Host); known >= 0 {
			next[i].ID = old[known].ID
			next[i].WasDefault = old[known].WasDefault
			next[i].MovedFrom = old[known].MovedFrom
		} else {
			next[i].ID = unused
			unused++
		}
	}
	next[0].WasDefault = true
	for _, d := range old {
		if next.index(d.Host) < 0 {
			d.Served = false
			next = append(next, d)
		}
	}
	return next
}

func (ds Domains) index(host string) int {
	return slices.IndexFunc(ds, func(d Domain) bool { return strings.EqualFold(d.Host, host) })
}

// ByHost returns the domain of a host, which may have www. in front, or the
// default one and false.
func (ds Domains) ByHost(host string) (Domain, bool) {
	const www = "www."
	host = strings.TrimSuffix(host, ".")
	i := ds.index(host)
	if i < 0 && len(host) > len(www) && strings.EqualFold(host[:len(www)], www) {
		i = ds.index(host[len(www):])
	}
	return ds[max(i, 0)], i >= 0
}

// ServedAs returns the domain of a host if that is served, and else the default one.
func (ds Domains) ServedAs(host string) Domain {
	if d, _ := ds.ByHost(host); d.Served {
		return d
	}
	return ds[0]
}

// ByID returns a link's domain, or the default one if this server does not know it.
func (ds Domains) ByID(id DomainID) Domain {
	i := slices.IndexFunc(ds, func(d Domain) bool { return d.ID == id })
	if i < 0 {
		return ds[0]
	}
	return ds[i]
}

// SearchOrder lists the domains in which to look for a code that is requested on d. First
// comes d itself, and then every domain that is or was the default, so that short URLs
// which once worked keep working.
func (ds Domains) SearchOrder(d Domain) []DomainID {
	order := []DomainID{d.ID}
	for _, other := range ds {
		if other.WasDefault && other.ID != d.ID {
			order = append(order, other.ID)
		}
	}
	return order
}

// ordersWith returns the search orders in which a domain's links can be found.
func (ds Domains) ordersWith(id DomainID) (orders [][]DomainID) {
	for _, d := range ds {
		if order := ds.SearchOrder(d); slices.Contains(order, id) {
			orders = append(orders, order)
		}
	}
	if len(orders) == 0 { // No server has run yet.
		return [][]DomainID{{id}}
	}
	return orders
}

// ShortURL returns the address of a code, escaped where it is not ASCII.
func (d Domain) ShortURL(code string) string {
	return d.BaseURL + "/" + (&url.URL{Path: code}).EscapedPath()
}

// Path returns the sub-path that the domain is served under, with no slash at its end.
func (d Domain) Path() string {
	_, address, _ := strings.Cut(d.BaseURL, "://")
	_, path, _ := strings.Cut(address, "/")
	return strings.TrimSuffix("/"+path, "/")
}
