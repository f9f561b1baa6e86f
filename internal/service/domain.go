package service

import (
	"net/url"
	"strings"

	"shorten/internal/api"
	"shorten/internal/target"
	"shorten/store"
)

// Domain returns the domain that a request names, or else the default one.
func (s *Service) Domain(name string) (store.Domain, error) {
	if name == "" {
		return s.config.Domains[0], nil
	}
	if d, known := s.config.Domains.ByHost(target.Host("http://" + name)); known {
		return d, nil
	}
	if d, known := s.config.Domains.ByHost(target.Hostname(name)); known {
		return d, nil
	}
	// All loopback names are one machine.
	if d := s.config.Domains[0]; target.IsLoopback(target.Hostname(name)) && target.IsLoopback(d.Host) {
		return d, nil
	}
	var served []string
	for _, d := range s.config.Domains {
		if d.Served {
			served = append(served, d.Host)
		}
	}
	return store.Domain{}, store.Invalid("domain", "%.100q is no domain of this server, which has %s", name, strings.Join(served, ", "))
}

// locate returns the domains in which to look for a link, and its code. ref may give the
// link's short URL in place of the code.
func (s *Service) locate(ref api.Ref) ([]store.DomainID, string, error) {
	if short, err := url.Parse(ref.Code); err == nil && short.Scheme != "" && short.Host != "" {
		domain, err := s.Domain(short.Host)
		code := strings.TrimPrefix(short.Path, domain.Path()+"/")
		return s.config.Domains.SearchOrder(domain), code, err
	}
	domain, err := s.Domain(ref.Domain)
	if ref.Domain != "" { // A caller who names a domain means no other.
		return []store.DomainID{domain.ID}, ref.Code, err
	}
	return s.config.Domains.SearchOrder(domain), ref.Code, err
}
