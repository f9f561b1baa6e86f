package web

import "encoding/json"

// tagsInUse sends the tags to suggest. app.js asks for them when a tag field gets the focus.
func (c *call) tagsInUse() error {
	names, err := c.srv.SuggestTags(c.r.Context(), c.who)
	if err != nil {
		return err
	}
	c.w.Header().Set("Content-Type", "application/json")
	c.w.Header().Set("X-Content-Type-Options", "nosniff")
	_ = json.NewEncoder(c.w).Encode(names) // An error means that the browser has left.
	return nil
}
