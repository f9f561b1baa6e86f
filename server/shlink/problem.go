package shlink

import (
	"errors"
	"maps"
	"net/http"

	"shorten/internal/api"
	"shorten/server"
)

// A problem is an error in Shlink's format. Clients tell errors apart by kind, and read
// the extra members.
type problem struct {
	*api.Problem
	kind  string
	extra object
}

func refuse(status int, kind, detail string, extra object) *problem {
	return &problem{api.Problemf(status, "%s", detail), kind, extra}
}

func (t translator) translate(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	p := &problem{Problem: t.srv.Problem(err)}
	switch p.Status {
	case http.StatusBadRequest:
		elements := []string{}
		if p.Field != "" {
			elements = append(elements, theirName(p.Field))
		}
		p.kind, p.extra = "invalid-data", object{"invalidElements": elements}
	case http.StatusUnauthorized:
		p.kind = "invalid-api-key"
	case http.StatusForbidden:
		p.kind = "forbidden"
	case http.StatusRequestEntityTooLarge:
		p.kind = "content-too-large"
	case http.StatusTooManyRequests:
		p.kind = "too-many-requests"
	default:
		p.kind = "internal-server-error"
	}
	return p
}

// retype gives an error of some status the kind that Shlink has for it on this route.
func (t translator) retype(err error, status int, kind string, extra object) error {
	if err == nil {
		return nil
	}
	p := t.translate(err)
	if p.Status == status {
		p.kind, p.extra = kind, extra
	}
	return p
}

func (t translator) fail(w http.ResponseWriter, r *http.Request, err error) {
	p := t.translate(err)
	server.ProblemHeaders(w, p.Problem)
	if isOneStep(r) && wantsText(r) {
		send(w, p.Status, "", plain(p.Detail))
		return
	}
	body := object{"type": "https://shlink.io/api/error/" + p.kind, "title": p.Title, "status": p.Status, "detail": p.Detail}
	maps.Copy(body, p.extra)
	send(w, p.Status, "application/problem+json", body)
}

func unsupported(reason string) (any, error) {
	return nil, refuse(http.StatusNotImplemented, "not-supported", "not supported: "+reason, nil)
}

func noVisits(*call) (any, error) {
	return unsupported("this server counts visits, and keeps no single ones; see `shorten stats`")
}

func noDomainRedirects(*call) (any, error) {
	return unsupported("these redirects are set by `shorten serve --root-url` and `--not-found-url`")
}

// noMercure answers with a kind of error that clients know, so that they go on without
// live updates.
func noMercure(*call) (any, error) {
	return nil, refuse(http.StatusNotImplemented, "mercure-not-configured", "not supported: this server sends no live updates", nil)
}
