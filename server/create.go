package server

import (
	"net/http"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/store"
)

// createFrom creates the link that a request describes. The status is 201 for a new link,
// and 200 for one that is reused.
func (h *Handler) createFrom(w http.ResponseWriter, r *http.Request, who service.Caller) (link api.Link, status int, err error) {
	if err := who.Need(store.RoleCreate, store.RoleGuest); err != nil {
		return link, 0, err
	}
	query, err := parameters(r, "domain")
	if err != nil {
		return link, 0, err
	}
	f, err := readFields(w, r)
	if err != nil {
		return link, 0, err
	}
	if f.Domain.Value == "" {
		f.Domain.Value = query.Get("domain")
	}
	link, created, err := h.Create(r.Context(), who, f)
	if created {
		return link, http.StatusCreated, err
	}
	return link, http.StatusOK, err
}

func (h *Handler) postText(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	link, status, err := h.createFrom(w, r, who)
	if err == nil {
		sendText(w, status, link.ShortURL)
	}
	return err
}

func (h *Handler) postLink(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	link, status, err := h.createFrom(w, r, who)
	if err == nil {
		setETag(w, &link)
		sendJSON(w, status, "application/json", &link)
	}
	return err
}

const maxBatchBody = 4 << 20

func (h *Handler) postBatch(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	if err := who.Need(store.RoleCreate, store.RoleGuest); err != nil {
		return err
	}
	limit := int64(maxBatchBody)
	if who.IsStranger() {
		limit = MaxBody
	}
	var batch api.Batch
	if err := readJSON(w, r, limit, &batch); err != nil {
		return err
	}
	long := NewLongTransfer(w, r) // Hashing many passwords takes long.
	outcomes, err := h.CreateBatch(r.Context(), who, batch.Links)
	long.Done()
	return reply(w, api.BatchOutcomes{Outcomes: outcomes}, err)
}
