package web

import (
	"net/url"
	"strconv"

	"shorten/internal/api"
)

// naming returns the query that names a link. The code does not go in the path, where a
// proxy might merge its slashes.
func (p *Pages) naming(link api.Link) url.Values {
	query := url.Values{"code": {link.Code}}
	if len(p.srv.Config().Domains) > 1 {
		query.Set("domain", link.Domain)
	}
	return query
}

// namingIn is naming for a link that was reached from a list, whose query goes
// along from page to page so that the way back keeps its filter and place.
func (p *Pages) namingIn(list url.Values, link api.Link) url.Values {
	query := p.naming(link)
	if encoded := list.Encode(); encoded != "" {
		query.Set("list", encoded)
	}
	return query
}

// listBehind returns the query of the list that this page was reached from.
func (c *call) listBehind() url.Values {
	list, _ := url.ParseQuery(c.query.Get("list")) // What can be read of it is enough.
	return list
}

// onward returns the query that names a link on the next page, and passes on the list that
// the user came from.
func (c *call) onward(link api.Link) url.Values { return c.namingIn(c.listBehind(), link) }

// ref returns the link that the query names.
func (c *call) ref() api.Ref {
	return api.Ref{Domain: c.query.Get("domain"), Code: c.query.Get("code")}
}

// refTo names a link and its version.
func refTo(link api.Link) api.Ref {
	return api.Ref{Domain: link.Domain, Code: link.Code, ID: link.ID, Version: link.Version}
}

// shownValue returns the value by which a form names the link and the version
// that it shows. A code alone may be another link's by the time the form is sent.
func shownValue(link api.Link) string {
	return url.Values{
		"domain": {link.Domain}, "code": {link.Code}, "id": {strconv.FormatUint(link.ID, 10)}, "version": {link.Version},
	}.Encode()
}

// parseShown is the inverse of shownValue.
func parseShown(value string) (api.Ref, error) {
	parts, _ := url.ParseQuery(value) // A part that cannot be read is missing.
	id, err := strconv.ParseUint(parts.Get("id"), 10, 64)
	if err != nil || id == 0 || parts.Get("version") == "" {
		return api.Ref{}, errMalformedForm
	}
	return api.Ref{Domain: parts.Get("domain"), Code: parts.Get("code"), ID: id, Version: parts.Get("version")}, nil
}
