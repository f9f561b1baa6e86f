package server

import (
	"net/http"

	"shorten/store"
)

// checkPassword reports whether a visitor's password opens a link. Only a wrong
// one counts against the limits.
func (h *Handler) checkPassword(r *http.Request, link *store.Link, password string) (right bool, err error) {
	refund, err := h.limits.chargePassword(h.client(r), link.ID)
	if err != nil {
		return false, err
	}
	err = h.limits.slowly(r.Context(), func() { right = link.Opens(password) })
	if right || err != nil {
		refund()
	}
	return right, err
}
