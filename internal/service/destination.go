package service

import (
	"slices"

	"shorten/internal/target"
	"shorten/store"
)

func checkForwarding(l *store.Link) error {
	pathless := func(r store.Rule) bool { return !r.Deny && !target.HasPath(r.URL) }
	if l.ForwardPath && (!target.HasPath(l.URL) || slices.ContainsFunc(l.Rules, pathless)) {
		return store.Invalid("forward_path", "forward_path needs destinations that have a path, such as https:// ones")
	}
	return nil
}

// cleanDestination is the one check of every destination, from any source.
func (s *Service) cleanDestination(who Caller, field, input string) (string, error) {
	schemes := s.schemes
	if who.IsStranger() {
		schemes = target.WebSchemes()
	}
	destination, err := schemes.Clean(input)
	if err != nil {
		return "", store.Invalid(field, "%v", err)
	}
	if s.blocklist.Load().Blocks(destination) {
		return "", store.Invalid(field, "the host %.100s is blocked on this server", target.Host(destination))
	}
	for _, d := range s.config.Domains {
		if !d.Served {
			continue
		}
		if path, ours := target.PathBelow(destination, d.BaseURL); ours && !store.OwnPath(path) {
			return "", &store.Refusal{Kind: store.ErrLoop, Field: field, Reason: "the URL is a short link of this server already"}
		}
	}
	return destination, nil
}

func (s *Service) cleanRules(who Caller, given []store.Rule) (rules []store.Rule, err error) {
	if len(given) > store.MaxRules {
		return given, nil // The store refuses them.
	}
	for _, rule := range given {
		if len(rule.Country) > 0 && !s.config.KnowsCountries {
			return nil, store.Invalid("rules", "this server cannot know a visitor's country; start it with --geoip or --country-header")
		}
		if rule.URL != "" {
			if rule.URL, err = s.cleanDestination(who, "rules", rule.URL); err != nil {
				return nil, err
			}
		}
		rules = append(rules, rule)
	}
	return rules, nil
}
