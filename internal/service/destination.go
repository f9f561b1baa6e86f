package service

import (
	"slices"

	"shorten/internal/target"
	"shorten/store"
)

// checkPaths fails if the destinations have no place for what a visitor puts after the code.
func checkPaths(l *store.Link, domains store.Domains) error {
	if l.Template {
		return checkTemplate(l, domains)
	}
	if !l.ForwardPath {
		return nil
	}
	for field, destination := range l.Destinations() {
		if field != store.FallbackField && !target.HasPath(*destination) {
			return store.Invalid("forward_path", "forward_path needs destinations that have a path, such as https:// ones")
		}
	}
	return nil
}

func checkTemplate(l *store.Link, domains store.Domains) error {
	takesValues := false
	for field, destination := range l.Destinations() {
		if field == store.FallbackField { // Nothing is filled in there.
			continue
		}
		if err := target.CheckTemplate(*destination); err != nil {
			return store.Invalid(field, "%v", err)
		}
		if slices.ContainsFunc(domains, func(d store.Domain) bool { return d.Served && target.MayLeadBelow(*destination, d.BaseURL) }) {
			return &store.Refusal{Kind: store.ErrLoop, Field: field, Reason: "a value could make the URL a short link of this server"}
		}
		takesValues = takesValues || target.HasPlaceholder(*destination)
	}
	if !takesValues {
		return store.Invalid("template", "a template needs {1} to {9} or {rest} in its URL, as in https://example.com/issues/{1}")
	}
	return nil
}

// cleanDestination is the one check of every destination, from any source.
func (s *Service) cleanDestination(who Caller, field, input string) (string, error) {
	schemes := s.schemes
	if who.IsStranger() {
		schemes = target.WebSchemes()
	}
	destination, err := s.cleanURL(schemes, field, input)
	if err != nil {
		return "", err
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

// cleanLink checks every address that a link has, and rewrites each in its clean form.
func (s *Service) cleanLink(who Caller, l *store.Link) (err error) {
	if len(l.Rules) > store.MaxRules || len(l.Split) > store.MaxSplits {
		return nil // The store refuses the link.
	}
	byCountry := func(rule store.Rule) bool { return len(rule.Country) > 0 }
	if !s.config.KnowsCountries && slices.ContainsFunc(l.Rules, byCountry) {
		return store.Invalid("rules", "this server cannot know a visitor's country; start it with --geoip or --country-header")
	}
	for field, destination := range l.Destinations() {
		clean, err := s.cleanDestination(who, field, *destination)
		if err != nil {
			return err
		}
		*destination = clean
	}
	if l.Card != nil && l.Card.Image != "" {
		l.Card.Image, err = s.cleanURL(target.WebSchemes(), "card_image", l.Card.Image)
	}
	return err
}

func (s *Service) cleanURL(schemes target.Schemes, field, input string) (string, error) {
	url, err := schemes.Clean(input)
	if err != nil {
		return "", store.Invalid(field, "%v", err)
	}
	if s.blocklist.Load().Blocks(url) {
		return "", store.Invalid(field, "the host %.100s is blocked on this server", target.Host(url))
	}
	return url, nil
}
