package server

import (
	"net/http"

	"shorten/internal/api"
	"shorten/internal/service"
)

func userRef(r *http.Request) api.UserRef { return api.UserRef{Name: r.PathValue("name")} }

// readUserFields checks the caller's rights first, so that nobody else's body is read.
func readUserFields(w http.ResponseWriter, r *http.Request, who service.Caller) (f api.UserFields, err error) {
	if err := who.NeedAdmin(); err != nil {
		return f, err
	}
	err = readJSON(w, r, MaxBody, &f)
	return f, err
}

func (h *Handler) getUsers(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	query, err := parameters(r, "q", "limit", "cursor")
	if err != nil {
		return err
	}
	page, err := h.Users(r.Context(), who, api.UserQuery{Prefix: query.Get("q"), Limit: limitOf(query), Cursor: query.Get("cursor")})
	return reply(w, page, err)
}

func (h *Handler) postUser(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	fields, err := readUserFields(w, r, who)
	if err != nil {
		return err
	}
	user, err := h.AddUser(r.Context(), who, fields)
	if err == nil {
		sendJSON(w, http.StatusCreated, "application/json", user)
	}
	return err
}

func (h *Handler) getUser(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	user, err := h.User(r.Context(), who, userRef(r))
	return reply(w, user, err)
}

func (h *Handler) patchUser(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	fields, err := readUserFields(w, r, who)
	if err != nil {
		return err
	}
	user, err := h.EditUser(r.Context(), who, userRef(r), fields)
	return reply(w, user, err)
}

func (h *Handler) deleteUser(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	query, err := parameters(r, "to")
	if err != nil {
		return err
	}
	long := NewLongTransfer(w, r)
	removal, err := h.RemoveUser(r.Context(), who, userRef(r), query.Get("to"))
	long.Done()
	return reply(w, removal, err)
}

func (h *Handler) postInvitation(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	login, err := h.Invite(r.Context(), who, userRef(r))
	return reply(w, login, err)
}

func (h *Handler) deleteUserLogins(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	return replyNothing(w, h.EndSessionsOf(r.Context(), who, userRef(r)))
}
