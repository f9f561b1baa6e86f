package shlink

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"shorten/internal/api"
	"shorten/server"
	"shorten/store"
)

func (t translator) listTags(c *call) (any, error) {
	return t.tags(c, func(tag api.Tag) any { return tag.Name }, "tag")
}

func (t translator) tagStats(c *call) (any, error) {
	return t.tags(c, func(tag api.Tag) any {
		total := summary(tag.Clicks, tag.BotClicks)
		return object{"tag": tag.Name, "shortUrlsCount": tag.Links, "visitsSummary": total, "visitsCount": total.Total}
	}, "tag", "shortUrlsCount", "visits", "nonBotVisits")
}

func (t translator) tags(c *call, show func(api.Tag) any, orders ...string) (any, error) {
	pg := c.query.page(allItems)
	search := strings.ToLower(c.query.text("searchTerm"))
	field, descending := c.query.order("ASC", orders...)
	if err := c.query.done(); err != nil {
		return nil, err
	}
	tags, err := t.srv.Tags(c.Context(), c.who)
	tags = slices.DeleteFunc(tags, func(tag api.Tag) bool { return !strings.Contains(strings.ToLower(tag.Name), search) })
	slices.SortStableFunc(tags, func(a, b api.Tag) int {
		if descending {
			a, b = b, a
		}
		return compareTags(field, a, b)
	})
	rest := tags[min(pg.skip(), len(tags)):]
	return object{"tags": paged(pg, rest[:min(pg.limit(), len(rest))], len(tags), show)}, err
}

func compareTags(field string, a, b api.Tag) int {
	switch field {
	case "shortUrlsCount":
		return cmp.Compare(a.Links, b.Links)
	case "visits":
		return cmp.Compare(a.Clicks+a.BotClicks, b.Clicks+b.BotClicks)
	case "nonBotVisits":
		return cmp.Compare(a.Clicks, b.Clicks)
	}
	return strings.Compare(a.Name, b.Name)
}

func (t translator) mayChangeTags(c *call) error {
	return t.retype(c.who.Need(store.RoleCreate), http.StatusForbidden, "forbidden-tag-operation", nil)
}

func (t translator) renameTag(c *call) (any, error) {
	body, err := c.body()
	if err := cmp.Or(t.mayChangeTags(c), err); err != nil {
		return nil, err
	}
	name := func(field string) string {
		tag := body.text(field)
		if err := store.ValidateTag(tag); err != nil {
			body.refuse(field, "is no tag: "+err.Error())
		}
		return tag
	}
	from := name("oldName")
	to := name("newName")
	if err := body.done(); err != nil {
		return nil, err
	}
	defer server.NewLongTransfer(c.w, c.Request).Done()
	// RenameTag would merge the two, which Shlink's users do not expect.
	taken, err := t.srv.Links(c.Context(), c.who, api.LinkQuery{Tags: []string{to}, Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(taken.Links) > 0 && from != to {
		return nil, refuse(http.StatusConflict, "tag-conflict", "a tag with the new name exists already", object{"oldName": from, "newName": to})
	}
	_, err = t.srv.RenameTag(c.Context(), c.who, from, to)
	return nil, t.retype(err, http.StatusNotFound, "tag-not-found", object{"tag": from})
}

func (t translator) deleteTags(c *call) (any, error) {
	tags := c.query.list("tags")
	if len(tags) == 0 || len(tags) > store.MaxTags { // Each costs a search.
		c.query.refuse("tags[]", "must name from 1 to "+strconv.Itoa(store.MaxTags)+" tags")
	}
	err := cmp.Or(t.mayChangeTags(c), c.query.done())
	for _, tag := range tags {
		err = cmp.Or(err, store.ValidateTag(tag))
	}
	if err != nil {
		return nil, err
	}
	defer server.NewLongTransfer(c.w, c.Request).Done()
	for _, tag := range tags {
		if _, err := t.srv.RenameTag(c.Context(), c.who, tag, ""); err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return nil, nil
}
