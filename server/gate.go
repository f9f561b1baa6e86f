package server

import (
	"errors"
	"net/http"
	"strings"

	"shorten/internal/api"
	"shorten/store"
)

// A Gate is the page before a link with a password or a limit of clicks. It
// continues by a POST to Action, with the field "password" if it is Locked.
type Gate struct {
	Action  string
	Locked  bool
	Limited bool // continuing uses up a click
	Once    bool // and there is only one
	Wrong   bool // a wrong password was sent
}

// Status returns the status to send the page with.
func (g Gate) Status() int {
	if g.Wrong {
		return http.StatusForbidden
	}
	return http.StatusOK
}

// passGate reports whether a visitor may learn the destination, and if so
// commits the click. If not, it has answered or returns an error.
func (h *Handler) passGate(w http.ResponseWriter, r *http.Request, link store.Link, person bool) (bool, error) {
	gate := Gate{Locked: link.PasswordHash != "", Limited: link.MaxClicks > 0, Once: link.MaxClicks == 1}
	var open bool
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		// Mail scanners pose as browsers, and would use up a link that opens once.
		open = person && !gate.Locked && !gate.Once
	case http.MethodPost:
		if gate.Locked {
			form, err := readFields(w, r) // The password is read as it was when it was set.
			if err != nil {
				return false, err
			}
			right, err := h.checkPassword(r, &link, form.Password.Value)
			if err != nil {
				return false, err
			}
			gate.Wrong = !right
		}
		open = !gate.Wrong
	default:
		return false, onlyMethods(w, "GET, HEAD, POST")
	}
	if !open {
		h.showGate(w, r, gate)
		return false, nil
	}
	if !gate.Limited {
		return true, nil
	}
	err := h.store.Spend(r.Context(), link.ID)
	if errors.Is(err, store.ErrGone) {
		return false, inactive(store.UsedUp)
	} else if err != nil {
		return false, api.Problemf(http.StatusServiceUnavailable, "this click could not be counted: %s", h.Problem(err))
	}
	return true, nil
}

func (h *Handler) showGate(w http.ResponseWriter, r *http.Request, gate Gate) {
	if overPlainHTTP(r) {
		h.sendToHTTPS(w, r)
		return
	}
	// POST /newurl creates a link, but the forgiving look-up finds /newurl/.
	path := sentPath(r)
	if r.URL.Path == h.prefix+"/newurl" {
		path += "/"
	}
	gate.Action = strings.TrimSuffix(path+"?"+r.URL.RawQuery, "?")
	w.Header().Set("Cache-Control", "no-store")
	if h.parts.Pages == nil || gate.Wrong && !h.showsPages(r) {
		sendText(w, gate.Status(), "POST to this link to continue, with the right password=... if it has one")
		return
	}
	h.parts.Pages.Gate(w, r, gate)
}

// A Preview says where a link leads. For a link with a password or a limit of
// clicks, it holds only ShortURL.
type Preview struct {
	ShortURL    string
	Destination string
}

func (h *Handler) preview(w http.ResponseWriter, r *http.Request, link store.Link, destination string) error {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return onlyMethods(w, "GET, HEAD")
	}
	p := Preview{ShortURL: h.config.Domains.ByID(link.Domain).ShortURL(link.Code)}
	line := "this link does not show where it leads"
	if link.PasswordHash == "" && link.MaxClicks == 0 {
		p.Destination, line = destination, destination
	}
	if w.Header().Set("Cache-Control", "no-store"); h.showsPages(r) {
		h.parts.Pages.Preview(w, r, p)
	} else {
		sendText(w, http.StatusOK, line)
	}
	return nil
}
