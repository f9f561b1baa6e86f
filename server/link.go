package server

import (
	"context"
	"net/http"

	"shorten/internal/api"
	"shorten/store"
)

// find returns a link that the caller may see. Another's link is as good as none.
func (s *Server) find(ctx context.Context, who Caller, ref api.Ref) (store.Link, error) {
	if err := who.Need(store.RoleCreate, store.RoleRead); err != nil {
		return store.Link{}, err
	}
	order, code, err := s.locate(ref)
	if err != nil {
		return store.Link{}, err
	}
	l, err := s.store.Get(ctx, order, code)
	if err == nil && !who.Sees(&l) {
		return store.Link{}, store.NoSuchCode(code)
	}
	return l, err
}

// change runs an operation of the store on a link that the caller controls.
func (s *Server) change(ctx context.Context, who Caller, ref api.Ref, do func(*store.Link) (store.Link, error)) (api.Link, error) {
	if err := who.Need(store.RoleCreate); err != nil {
		return api.Link{}, err
	}
	l, err := s.find(ctx, who, ref)
	if err == nil {
		l, err = do(&l)
	}
	if err != nil {
		return api.Link{}, err
	}
	return s.show(&l), nil
}

// Link returns one link.
func (s *Server) Link(ctx context.Context, who Caller, ref api.Ref) (api.Link, error) {
	l, err := s.find(ctx, who, ref)
	if err != nil {
		return api.Link{}, err
	}
	return s.show(&l), nil
}

// Update changes the given fields of a link.
func (s *Server) Update(ctx context.Context, who Caller, ref api.Ref, f api.Fields) (api.Link, error) {
	return s.change(ctx, who, ref, func(l *store.Link) (store.Link, error) {
		domain, err := s.Domain(f.Domain.Value)
		switch {
		case f.Domain.Given && (err != nil || domain.ID != l.Domain):
			return *l, store.Invalid("domain", "a link cannot move to another domain, for its short URL would break")
		case f.Slug.Given && f.Slug.Value == "":
			return *l, store.Invalid("slug", "a link's slug can be changed, but not cleared")
		case f.Reuse.Given:
			return *l, store.Invalid("reuse", "reuse applies only to a new link")
		}
		e, err := s.prepare(ctx, who, l.Domain, &f)
		if err != nil {
			return *l, err
		}
		edited, err := s.store.Edit(ctx, who.Actor, l.ID, e.apply)
		return edited, blameAlias(err, &f)
	})
}

// Delete deletes a link. Unless it is purged, that can be undone.
func (s *Server) Delete(ctx context.Context, who Caller, ref api.Ref, purge bool) (api.Link, error) {
	return s.change(ctx, who, ref, func(l *store.Link) (store.Link, error) {
		if purge {
			return s.store.Purge(ctx, who.Actor, l.ID)
		}
		return s.store.Delete(ctx, who.Actor, l.ID)
	})
}

// Undo takes back a link's last change.
func (s *Server) Undo(ctx context.Context, who Caller, ref api.Ref) (api.Link, error) {
	return s.change(ctx, who, ref, func(l *store.Link) (store.Link, error) { return s.store.Undo(ctx, who.Actor, l) })
}

// onLink is an endpoint about the link in its path, with no parameter but the domain.
func onLink[T any](operation func(context.Context, Caller, api.Ref) (T, error)) endpoint {
	return func(w http.ResponseWriter, r *http.Request, who Caller) error {
		if _, err := parameters(r, "domain"); err != nil {
			return err
		}
		result, err := operation(r.Context(), who, refOf(r))
		return reply(w, result, err)
	}
}

func refOf(r *http.Request) api.Ref {
	return api.Ref{Domain: r.URL.Query().Get("domain"), Code: r.PathValue("code")}
}

func (h *Handler) patchLink(w http.ResponseWriter, r *http.Request, who Caller) error {
	if err := who.Need(store.RoleCreate); err != nil {
		return err
	}
	return onLink(func(ctx context.Context, who Caller, ref api.Ref) (api.Link, error) {
		f, err := readFields(w, r)
		if err != nil {
			return api.Link{}, err
		}
		return h.Update(ctx, who, ref, f)
	})(w, r, who)
}

func (h *Handler) deleteLink(w http.ResponseWriter, r *http.Request, who Caller) error {
	query, err := parameters(r, "domain", "purge")
	if err != nil {
		return err
	}
	purge, err := boolParameter(query, "purge")
	if err != nil {
		return err
	}
	link, err := h.Delete(r.Context(), who, refOf(r), purge)
	return reply(w, link, err)
}
