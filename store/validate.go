package store

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits of a link. Lengths are in characters.
const (
	MaxSlug       = 200
	MaxTitle      = 1000
	MaxTag        = 100
	MaxTags       = 50
	MaxAliases    = 100
	MaxRules      = 50
	MaxRuleValues = 300
)

// RedirectStatuses lists the statuses that a link may answer.
func RedirectStatuses() []int { return []int{301, 302, 307, 308} }

// Validate checks all but the destinations, whose policy is the server's.
func (l *Link) Validate() error {
	switch {
	case len(l.Aliases) > MaxAliases:
		return Invalid("aliases", "a link has at most %d aliases", MaxAliases)
	case len(l.Tags) > MaxTags:
		return Invalid("tags", "a link has at most %d tags", MaxTags)
	case len(l.Rules) > MaxRules:
		return Invalid("rules", "a link has at most %d rules", MaxRules)
	case l.MaxClicks < 0:
		return Invalid("max_clicks", "max_clicks must be at least 1")
	case l.RedirectStatus != 0 && !slices.Contains(RedirectStatuses(), l.RedirectStatus):
		return Invalid("redirect_status", "redirect_status must be 301, 302, 307 or 308, not %d", l.RedirectStatus)
	case !l.ExpiresAt.IsZero() && !l.StartsAt.Before(l.ExpiresAt):
		return Invalid("expires_at", "expires_at must be after starts_at")
	}
	if slices.Contains(l.Aliases, "") {
		return Invalid("aliases", "an alias is empty")
	}
	for _, slug := range l.Slugs() {
		field := "aliases"
		if slug == l.Code {
			field = "slug"
		}
		if fault := slugFault(slug); fault != "" {
			return Invalid(field, "the slug %.60q %s", slug, fault)
		}
		if l.AnswersBelow() && OwnPath(slug+"/") {
			return Invalid(l.belowField(), "the paths below /%s/ are the server's own and cannot be forwarded", slug)
		}
		if l.AnswersBelow() && strings.Count(slug, "/") >= MaxForwardingDepth {
			return Invalid(l.belowField(), "the slug of a template, or of a link that forwards paths, has at most %d parts", MaxForwardingDepth)
		}
	}
	for _, tag := range l.Tags {
		if err := ValidateTag(tag); err != nil {
			return err
		}
	}
	for i, rule := range l.Rules {
		if err := rule.validate(i + 1); err != nil {
			return err
		}
	}
	if err := l.validateExtras(); err != nil {
		return err
	}
	if err := validateText("created_by", "created_by", l.CreatedBy, MaxTitle); err != nil {
		return err
	}
	return validateText("title", "the title", l.Title, MaxTitle)
}

// ValidateTag checks one tag.
func ValidateTag(tag string) error {
	if tag == "" || tag != strings.TrimSpace(tag) || strings.Contains(tag, ",") {
		return Invalid("tags", "the tag %.60q is empty, holds a comma or has space around it", tag)
	}
	return validateText("tags", "a tag", tag, MaxTag)
}

func validateText(field, what, text string, limit int) error {
	switch {
	case !utf8.ValidString(text):
		return Invalid(field, "%s is not valid UTF-8", what)
	case utf8.RuneCountInString(text) > limit:
		return Invalid(field, "%s is longer than %d characters", what, limit)
	case strings.ContainsFunc(text, unicode.IsControl):
		return Invalid(field, "%s holds a line break or another control character", what)
	}
	return nil
}
