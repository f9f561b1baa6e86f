package server

import (
	"net/http"
	"strings"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/store"
)

func refOf(r *http.Request) api.Ref {
	return api.Ref{Domain: r.URL.Query().Get("domain"), Code: r.PathValue("code")}
}

// conditionalRef names the link in a request's path, and the version of it that
// If-Match asks for. It refuses every parameter but the domain and the known ones.
func (h *Handler) conditionalRef(r *http.Request, who service.Caller, known ...string) (api.Ref, error) {
	ref := refOf(r)
	if _, err := parameters(r, append(known, "domain")...); err != nil {
		return ref, err
	}
	condition := strings.Join(r.Header["If-Match"], ",")
	if condition == "" || condition == "*" {
		return ref, nil
	}
	link, err := h.Link(r.Context(), who, ref)
	if err != nil {
		return ref, err
	}
	ref.Version = link.Version
	return ref, checkETag(condition, &link)
}

// checkETag fails unless a link meets the condition of If-Match.
func checkETag(condition string, link *api.Link) error {
	// The tag may be one of several, and a proxy that compresses may have added to it.
	if condition != "*" && !strings.Contains(condition, link.Version) {
		return store.Refuse(store.ErrStale, "the link %q does not have the ETag in If-Match: it has changed since; look at it again", link.Code)
	}
	return nil
}

func setETag(w http.ResponseWriter, link *api.Link) { w.Header().Set("ETag", `"`+link.Version+`"`) }

func replyLink(w http.ResponseWriter, link api.Link, err error) error {
	if err == nil {
		setETag(w, &link)
	}
	return reply(w, link, err)
}

func (h *Handler) getLink(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	ref, err := h.conditionalRef(r, who)
	if err != nil {
		return err
	}
	link, err := h.Link(r.Context(), who, ref)
	return replyLink(w, link, err)
}

func (h *Handler) getHistory(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	ref, err := h.conditionalRef(r, who)
	if err != nil {
		return err
	}
	history, err := h.History(r.Context(), who, ref)
	return reply(w, history, err)
}

func (h *Handler) patchLink(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	if err := who.Need(store.RoleCreate); err != nil {
		return err
	}
	ref, err := h.conditionalRef(r, who)
	if err != nil {
		return err
	}
	f, err := readFields(w, r)
	if err != nil {
		return err
	}
	link, err := h.Update(r.Context(), who, ref, f)
	return replyLink(w, link, err)
}

func (h *Handler) putLink(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	if err := who.Need(store.RoleCreate); err != nil {
		return err
	}
	f, err := readFields(w, r)
	if err != nil {
		return err
	}
	if _, err := parameters(r, "domain"); err != nil {
		return err
	}
	condition := strings.Join(r.Header["If-Match"], ",")
	link, created, err := h.Put(r.Context(), who, refOf(r), f, func(existing *api.Link) error {
		switch {
		case existing != nil && r.Header.Get("If-None-Match") == "*":
			return store.Refuse(store.ErrStale, "a link has the code %q already, which If-None-Match rules out", r.PathValue("code"))
		case condition == "":
			return nil
		case existing == nil:
			return store.Refuse(store.ErrStale, "no link has the code %.220q, which If-Match requires", r.PathValue("code"))
		}
		return checkETag(condition, existing)
	})
	if err != nil || !created {
		return replyLink(w, link, err)
	}
	setETag(w, &link)
	sendJSON(w, http.StatusCreated, "application/json", &link)
	return nil
}

func (h *Handler) deleteLink(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	ref, err := h.conditionalRef(r, who, "purge")
	if err != nil {
		return err
	}
	purge, err := boolParameter(r.URL.Query(), "purge")
	if err != nil {
		return err
	}
	link, err := h.Delete(r.Context(), who, ref, purge)
	return replyLink(w, link, err)
}

func (h *Handler) postUndo(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	ref, err := h.conditionalRef(r, who)
	if err != nil {
		return err
	}
	undone, err := h.Undo(r.Context(), who, ref)
	if err == nil {
		setETag(w, &undone.Link)
	}
	return reply(w, undone, err)
}
