package service

import (
	"cmp"
	"context"
	"net/url"
	"time"

	"shorten/store"
)

func (s *Service) deadAfter() time.Duration {
	return cmp.Or(s.config.DeadAfter, store.DefaultDeadAfter)
}

// MayBypassDead reports whether visitors of a link would go elsewhere if it were dead.
// Only then need a redirect call InsteadOfDead.
func (s *Service) MayBypassDead(link *store.Link) bool {
	return link.FallbackURL != "" || s.config.ArchiveDead
}

// InsteadOfDead returns where a visitor goes in place of a link's URL, or "" if that is not
// dead. destination is that URL with whatever the link forwards to it.
func (s *Service) InsteadOfDead(ctx context.Context, link *store.Link, destination string) string {
	result, dead := s.store.DeadCheck(ctx, link.ID)
	if !dead {
		return ""
	}
	instead := cmp.Or(link.FallbackURL, archivedCopy(destination, result.URLSetAt))
	if s.Blocks(instead) {
		return ""
	}
	return instead
}

// archivedCopy returns the address at which the Wayback Machine shows its copy of a page that is
// nearest to a day. It returns "" for a URL with credentials, which the archive must not learn.
func archivedCopy(destination string, day time.Time) string {
	if parsed, err := url.Parse(destination); err != nil || parsed.User != nil {
		return ""
	}
	return "https://web.archive.org/web/" + day.UTC().Format("20060102") + "/" + destination
}
