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

// locatePasted is locate for a short URL that may lack its scheme or end in a slash. Unlike a
// search or a visit it guesses no other spelling, for the link may be about to be erased.
func (s *Service) locatePasted(ref api.Ref) (order []store.DomainID, code string, ok bool) {
	short, err := api.ParsePasted(ref.Code)
	if err != nil || short.Host == "" || short.User != nil {
		return nil, "", false
	}
	domain, err := s.Domain(short.Host)
	if err != nil {
		return nil, "", false
	}
	order = s.config.Domains.SearchOrder(domain)
	if short.Scheme == "" {
		// This could be a slug, so all that is known must agree.
		base, err := url.Parse(domain.BaseURL)
		if err != nil || base.Port() != short.Port() {
			return nil, "", false
		}
		if ref.Domain != "" {
			if named, err := s.Domain(ref.Domain); err != nil || named.ID != domain.ID {
				return nil, "", false
			}
			order = []store.DomainID{domain.ID}
		}
	}
	code, ok = strings.CutPrefix(short.Path, domain.Path()+"/")
	return order, code, ok && code != ""
}
