package web

import (
	"errors"
	"net/url"

	"shorten/internal/api"
	"shorten/store"
)

func (c *call) edit() error {
	if err := c.who.Need(store.RoleCreate); err != nil {
		return err
	}
	link, err := c.srv.Link(c.r.Context(), c.who, c.ref())
	if err != nil {
		return err
	}
	if err := c.srv.NeedControl(c.who, link.OwnerID); err != nil {
		return err
	}
	if link.State == store.Deleted {
		return c.redirect("/-/link", c.onward(link))
	}
	values := inputsOf(link, c.zone)
	startFrom(values, link, c.zone)
	return c.renderEdit(link, values, nil, nil)
}

// showEdit shows a form that was sent. After a conflict it starts from the link
// as it is now, so that saving again resolves the conflict.
func (c *call) showEdit(values url.Values, problem error) error {
	m, err := c.merge(values)
	switch {
	case errors.Is(err, store.ErrStale) || errors.Is(err, store.ErrNotFound):
		// The link is out of reach, but what was typed can still be copied.
		gone := api.Link{Domain: c.ref().Domain, Code: c.ref().Code}
		return c.renderEdit(gone, values, nil, err)
	case err != nil:
		return err
	case errors.Is(problem, errConflict):
		return c.renderEdit(m.link, m.rebased(), m.conflicts(), problem)
	}
	return c.renderEdit(m.link, values, nil, problem)
}

func (c *call) renderEdit(link api.Link, values url.Values, conflicts []conflict, problem error) error {
	f := c.linkForm(values, problem)
	f.Link, f.Conflicts = &link, conflicts
	f.Action, f.Back = c.address("/-/edit", c.onward(link)), c.address("/-/link", c.onward(link))
	c.render(f.status(), "edit", "Edit "+link.Code, f)
	return nil
}

// Originals returns the hidden fields of an edit.
func (f linkForm) Originals() []field {
	hidden := []field{f.Field("link", "", ""), f.Field(hadPassword, "", "")}
	for _, name := range f.fields {
		hidden = append(hidden, f.Field(was+name, "", ""))
	}
	return hidden
}

func (c *call) save(values url.Values) (outcome, error) {
	for attempts := 1; ; attempts++ {
		m, err := c.merge(values)
		if err != nil {
			return outcome{}, err
		}
		if len(m.conflicts()) > 0 {
			return outcome{}, errConflict
		}
		fields, err := m.fields()
		if err != nil {
			return outcome{}, err
		}
		saved, err := c.srv.Update(c.r.Context(), c.who, refTo(m.link), fields)
		// If yet another change has come in since the merge, it is merged too.
		if errors.Is(err, store.ErrStale) && attempts < 10 {
			continue
		}
		if err != nil {
			return outcome{}, err
		}
		return c.goToLink(saved, m.notice(saved)), nil
	}
}
