package web

import (
	"net/url"
	"strings"

	"shorten/internal/api"
	"shorten/store"
)

// An ownership is what a link's page says of its owner.
type ownership struct {
	Name     string // empty while there are no users
	Controls bool   // whether the viewer may change the link
	Action   string // of the form that gives the link to another, if the viewer may
}

func (c *call) ownership(link api.Link) ownership {
	o := ownership{Controls: c.who.ControlsLinksOf(link.OwnerID)}
	if !c.srv.HasUsers(c.r.Context()) {
		return o
	}
	o.Name = c.srv.NameOf(link.OwnerID)
	if c.who.Role.May(store.ChangeAllLinks) && link.State != store.Deleted {
		o.Action = c.address("/-/owner", c.onward(link))
	}
	return o
}

func (c *call) changeOwner(values url.Values) (outcome, error) {
	ref, err := parseShown(values.Get("link"))
	if err != nil {
		return outcome{}, err
	}
	link, err := c.srv.Update(c.r.Context(), c.who, ref, api.Fields{Owner: api.Set(strings.TrimSpace(values.Get("owner")))})
	if err != nil {
		return outcome{}, err
	}
	return c.goToLink(link, notice{Text: "The link belongs to " + c.srv.NameOf(link.OwnerID) + " now."}), nil
}

// ownerChoices returns the options of the list's filter, or none where owners make no
// difference. Users may be thousands, so it offers those of the links on show. The rest
// are reached from the page of users.
func (c *call) ownerChoices(chosen string, links []api.Link) []choice {
	if chosen == "" && (!c.srv.HasUsers(c.r.Context()) || !c.who.Role.May(store.SeeAllLinks)) {
		return nil
	}
	pairs := []string{"", "Any owner"}
	offered := map[string]bool{"": true}
	offer := func(name, label string) {
		if !offered[name] {
			offered[name], pairs = true, append(pairs, name, label)
		}
	}
	if c.who.MayCreate() {
		offer(c.srv.OwnerName(c.who), "Mine")
	}
	offer(chosen, chosen)
	offer(store.AdminsName, "Admins")
	for _, link := range links {
		offer(link.Owner, link.Owner)
	}
	return choices(chosen, pairs...)
}
