package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/internal/once"
	"shorten/store"
)

// A Gate is the page before a link with a password or a limit of clicks. It
// continues by a POST with a token in once.Field, and with the field "password"
// if it is Locked.
type Gate struct {
	Action  string // empty for the page's own address, which alone keeps the visitor's fragment
	Locked  bool
	Limited bool         // Continuing uses up a click.
	Once    bool         // The link has only one click to give.
	Refusal *api.Problem // Why the password that was sent did not open the link.
}

// Status returns the status to send the page with.
func (g Gate) Status() int {
	if g.Refusal != nil {
		return g.Refusal.Status
	}
	return http.StatusOK
}

// A passage is what became of a request at a gate.
type passage int

const (
	stopped     passage = iota // The request has been answered, or has failed.
	passed                     // The visitor may go on, and a limited link's click is committed.
	passedAgain                // The same form passed just before, and its click was counted then.
)

func newGateGuard(s *Server) *once.Guard[struct{}] {
	return once.New(once.Options[struct{}]{Keep: 10 * time.Second, Timeout: time.Minute, Capacity: 10_000, Receipts: s.Receipts("visitors")})
}

// passGate decides whether a visitor may learn the destination.
func (h *Handler) passGate(w http.ResponseWriter, r *http.Request, link store.Link, destination string, person bool) (passage, error) {
	gate := Gate{Locked: link.PasswordHash != "", Limited: link.MaxClicks > 0, Once: link.MaxClicks == 1}
	switch r.Method {
	case http.MethodPost:
		return h.passByForm(w, r, link, destination, gate)
	case http.MethodGet, http.MethodHead:
		// Mail scanners pose as browsers, and would use up a link that opens once.
		if !person || gate.Locked || gate.Once {
			h.showGate(w, r, gate)
			return stopped, nil
		}
		if err := h.spendClick(r.Context(), &link); err != nil {
			return stopped, err
		}
		return passed, nil
	}
	return stopped, onlyMethods(w, "GET, HEAD, POST")
}

func (h *Handler) passByForm(w http.ResponseWriter, r *http.Request, link store.Link, destination string, gate Gate) (passage, error) {
	token, password, err := readGateForm(w, r, gate.Locked)
	if err != nil {
		return stopped, err
	}
	key := once.NewKey(token, strconv.FormatUint(link.ID, 10), password, destination, r.UserAgent())
	if link.State(time.Now()) == store.UsedUp {
		// Only the form that took the last click may still pass.
		if _, err := h.gateForms.Recall(r.Context(), key); err != nil {
			return stopped, inactive(store.UsedUp)
		}
		return passedAgain, nil
	}
	if gate.Locked {
		gate.Refusal = h.refusePassword(r, &link, password)
	}
	if gate.Refusal != nil {
		h.showGate(w, r, gate)
		return stopped, nil
	}
	result := passedAgain
	_, err = h.gateForms.Do(r.Context(), key, func(ctx context.Context) (struct{}, error) {
		result = passed
		return struct{}{}, h.spendClick(ctx, &link)
	})
	if err != nil {
		return stopped, err
	}
	return result, nil
}

var gateToken = regexp.MustCompile(`(?:^|&)` + once.Field + `=(\w+)`)

// readGateForm returns an empty token for a script's request, which has none.
func readGateForm(w http.ResponseWriter, r *http.Request, locked bool) (token, password string, err error) {
	body, err := ReadBody(w, r, MaxBody)
	if err != nil {
		return "", "", err
	}
	if found := gateToken.FindSubmatch(body); found != nil && !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		token, body = string(found[1]), bytes.Replace(body, found[0], nil, 1)
	}
	if !locked {
		return token, "", nil
	}
	// The password is read as it was when it was set.
	rest := r.Clone(r.Context())
	rest.Body = io.NopCloser(bytes.NewReader(body))
	fields, err := readFields(w, rest)
	return token, fields.Password.Value, err
}

// refusePassword returns nil if the password opens the link.
func (h *Handler) refusePassword(r *http.Request, link *store.Link, password string) *api.Problem {
	right, err := h.CheckPassword(r.Context(), h.client(r), link, password)
	switch {
	case err != nil:
		return h.Problem(err)
	case !right:
		return api.Problemf(http.StatusForbidden, "that is not the password")
	}
	return nil
}

// spendClick commits a click, if the link has a limit.
func (h *Handler) spendClick(ctx context.Context, link *store.Link) error {
	if link.MaxClicks == 0 {
		return nil
	}
	err := h.SpendClick(ctx, link.ID)
	switch {
	case errors.Is(err, store.ErrGone):
		return inactive(store.UsedUp)
	case err != nil:
		return api.Problemf(http.StatusServiceUnavailable, "this click could not be counted: %s", h.Problem(err))
	}
	return nil
}

func (h *Handler) showGate(w http.ResponseWriter, r *http.Request, gate Gate) {
	if overPlainHTTP(r) {
		h.sendToHTTPS(w, r)
		return
	}
	// POST /newurl creates a link, but the forgiving look-up finds /newurl/.
	if r.URL.Path == h.prefix+"/newurl" {
		gate.Action = strings.TrimSuffix(sentPath(r)+"/?"+r.URL.RawQuery, "?")
	}
	w.Header().Set("Cache-Control", "no-store")
	if gate.Refusal != nil {
		ProblemHeaders(w, gate.Refusal)
	}
	switch {
	case h.showsPages(r) || h.parts.Pages != nil && gate.Refusal == nil:
		h.parts.Pages.Gate(w, r, gate)
	case gate.Refusal != nil && gate.Status() != http.StatusForbidden:
		sendText(w, gate.Status(), gate.Refusal.Detail)
	default:
		sendText(w, gate.Status(), "POST to this link to continue, with the right password=... if it has one")
	}
}
