package server

import (
	"errors"
	"net/http"

	"shorten/internal/api"
	"shorten/internal/target"
	"shorten/internal/visit"
	"shorten/store"
)

// choose returns the stored destination for this visitor: that of the first rule
// that matches, or else the one that the split gives them, or else the link's URL.
func (h *Handler) choose(r *http.Request, link *store.Link, visitor store.Visitor) (string, error) {
	var rule *store.Rule
	if len(link.Rules) > 0 {
		rule = link.RuleFor(visitor, visit.Language(r))
	}
	chosen := link.URL
	switch {
	case rule != nil && rule.Deny:
		return "", api.Problemf(http.StatusForbidden, "this link is not available for your device, language or country")
	case rule != nil:
		chosen = rule.URL
	case len(link.Split) > 0:
		chosen = h.ChooseSplit(link, h.client(r), r.UserAgent())
	}
	if h.Blocks(chosen) {
		return "", api.Problemf(http.StatusGone, "this link leads to a site that is blocked here")
	}
	return chosen, nil
}

// complete adds to a stored destination what the visitor put after the link's
// code. rest is that part of the decoded path, as Resolve returns it.
func complete(r *http.Request, link *store.Link, destination, rest string) (string, error) {
	var subpath string // This is rest without its first slash, escaped as the visitor sent it.
	if len(rest) > 1 {
		subpath = target.EscapedTail(sentPath(r), len(rest)-1)
	}
	switch {
	case rest == "+": // A preview shows a template as it is stored.
	case link.Template:
		filled, err := target.Fill(destination, subpath)
		if err != nil {
			return "", api.Problemf(http.StatusBadRequest, "%v", err)
		}
		destination = filled
	case rest != "":
		forwarded, ok := target.AppendPath(destination, subpath)
		if !ok {
			return "", api.Problemf(http.StatusBadRequest, "a forwarded path may not lead upwards")
		}
		destination = forwarded
	}
	if link.ForwardQuery {
		destination = target.AppendQuery(destination, r.URL.RawQuery)
	}
	return destination, nil
}

// fallBack sends a visitor to the link's fallback URL, or returns refusal if the link
// has none that may be used. The visit is not a click, and so uses up no limit.
func (h *Handler) fallBack(w http.ResponseWriter, r *http.Request, link *store.Link, rest string, refusal error) error {
	if link.FallbackURL == "" || link.Deleted || h.Blocks(link.FallbackURL) {
		return refusal
	}
	return h.divert(w, r, link, rest, link.FallbackURL)
}

// insteadOfDead returns where a visitor goes whose chosen destination is dead, or "".
// Only the link's URL is checked, so its rules and splits go on as they are.
func (h *Handler) insteadOfDead(r *http.Request, link *store.Link, chosen, completed, rest string) string {
	if !h.MayBypassDead(link) || chosen != link.URL {
		return ""
	}
	page := completed
	if len(rest) <= 1 { // The archive is unlikely to have the page with this visitor's query.
		page = chosen
	}
	return h.InsteadOfDead(r.Context(), link, page)
}

// divert sends a visitor elsewhere for the time being.
func (h *Handler) divert(w http.ResponseWriter, r *http.Request, link *store.Link, rest, address string) error {
	if rest == "+" {
		return h.preview(w, r, *link, address)
	}
	status := http.StatusFound
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		status = http.StatusSeeOther // The body, which may hold a password, is not sent on.
	}
	h.CountRedirect()
	redirect(w, address, status, []string{"no-store"})
	return nil
}

// isGone reports whether a gate has refused a visitor because the link has just ended.
func isGone(err error) bool {
	problem, ok := errors.AsType[*api.Problem](err)
	return ok && problem.Status == http.StatusGone
}
