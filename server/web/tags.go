package web

import (
	"cmp"
	"encoding/json"
	"slices"

	"shorten/internal/api"
)

// tagsInUse sends the names of the most used tags. Finding them reads every
// tagged link, so app.js asks only when a tag field gets the focus.
func (c *call) tagsInUse() error {
	const most = 1000
	tags, err := c.srv.Tags(c.r.Context(), c.who)
	if err != nil {
		return err
	}
	slices.SortStableFunc(tags, func(a, b api.Tag) int { return cmp.Compare(b.Links, a.Links) })
	names := []string{}
	for _, tag := range tags[:min(len(tags), most)] {
		names = append(names, tag.Name)
	}
	c.w.Header().Set("Content-Type", "application/json")
	c.w.Header().Set("X-Content-Type-Options", "nosniff")
	_ = json.NewEncoder(c.w).Encode(names) // An error means that the browser has left.
	return nil
}
