package api

import "net/url"

// A CodeQuery asks for the codes and aliases that start with a text.
type CodeQuery struct {
	Prefix string
	Domain string // as in a Ref
	State  string // as in a LinkQuery
}

// Values returns the query's parameters.
func (q CodeQuery) Values() url.Values {
	return values("prefix", q.Prefix, "domain", q.Domain, "state", q.State)
}

// A CodeList answers a CodeQuery.
type CodeList struct {
	Codes []Code `json:"codes"`
}

// A Code is a code or an alias, with the destination of its link.
type Code struct {
	Code string `json:"code"`
	URL  string `json:"url"`
}

// A DomainList has the hosts of a server's domains, the default one first.
type DomainList struct {
	Domains []string `json:"domains"`
}
