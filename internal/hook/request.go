package hook

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

const maxURL = 2048

// parseRequest checks what an admin has asked for. No error repeats what was typed,
// since that may be the secret address, even in the wrong field.
func parseRequest(r api.NewHook) (Hook, error) {
	h := Hook{URL: strings.TrimSpace(r.URL)}
	if len(h.URL) > maxURL {
		return Hook{}, store.Invalid("url", "a webhook's address holds at most %d bytes", maxURL)
	}
	address, err := url.Parse(h.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" || strings.Contains(h.URL, " ") {
		return Hook{}, store.Invalid("url", "a webhook's address must be a whole URL that starts with https:// or http://")
	}
	for _, t := range r.Events {
		if !slices.Contains(api.EventTypes(), t) {
			return Hook{}, store.Invalid("events", "an event must be one of %s", api.JoinNames(api.EventTypes()))
		}
	}
	h.Events = slices.DeleteFunc(api.EventTypes(), func(t api.EventType) bool { return !slices.Contains(r.Events, t) })
	h.Format = cmp.Or(r.Format, recogniseFormat(address))
	if !slices.Contains(api.HookFormats(), h.Format) {
		return Hook{}, store.Invalid("format", "the format must be one of %s", api.JoinNames(api.HookFormats()))
	}
	return h, nil
}

// recogniseFormat knows Slack and Discord by their paths, which are the same on all
// of their hosts and behind a relay.
func recogniseFormat(address *url.URL) api.HookFormat {
	host := strings.ToLower(address.Hostname())
	hasPath := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(address.Path) }
	switch {
	case host == "hooks.slack.com" || hasPath(`^/services/T[A-Z0-9]+/B[A-Z0-9]+/\w+$`):
		return api.FormatSlack
	case hasPath(`^/api(/v\d+)?/webhooks/\d{17,}/[\w-]+/?$`):
		return api.FormatDiscord
	case strings.HasPrefix(host, "ntfy."):
		return api.FormatNtfy
	}
	return api.FormatJSON
}

// name is what the audit list calls the hook.
func (h *Hook) name() string { return fmt.Sprint("webhook ", h.ID) }

// show returns the hook as the API has it, with neither of its secrets.
func (h *Hook) show(s state) api.Hook {
	shown := api.Hook{
		ID: h.ID, Format: h.Format, CreatedAt: h.CreatedAt.Truncate(time.Second), Dropped: s.Dropped,
		Events: append([]api.EventType{}, h.Events...), Deliveries: append([]api.Delivery{}, s.Deliveries...),
	}
	if address, err := url.Parse(h.URL); err == nil {
		shown.Origin = address.Scheme + "://" + address.Host
	}
	if !s.FailingSince.IsZero() {
		shown.FailingSince = &s.FailingSince
	}
	return shown
}
