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
		{"Passkeys", "Sign in with a fingerprint, your face or a PIN.", "/-/passkeys", 0},
		{"Sessions", "See which browsers are signed in, and sign in another.", "/-/sessions", 0},
		{"Users", "Let other people in, each with a role and links of their own.", "/-/users", store.Administer},
		{"Webhooks", "Tell a chat or a program what happens, and see the last deliveries.", "/-/hooks", store.Administer},
	}
	return slices.DeleteFunc(pages, func(p settingsPage) bool { return !role.May(p.needs) })
}
