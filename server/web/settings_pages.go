package web

import (
	"slices"

	"shorten/store"
)

// A settingsPage is a page that Settings leads to.
type settingsPage struct {
	Title, Text, Path string
	needs             store.Rights // of those who are shown it
}

// settingsPages lists the pages that Settings offers to a role.
func settingsPages(role store.Role) []settingsPage {
	pages := []settingsPage{
		// {"Title", "What it is for.", "/-/path", store.Administer},
	}
	return slices.DeleteFunc(pages, func(p settingsPage) bool { return !role.May(p.needs) })
}
