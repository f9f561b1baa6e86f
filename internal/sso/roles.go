package sso

import (
	"slices"

	"shorten/store"
)

// A GroupRole gives a role to the members of one of the provider's groups.
type GroupRole struct {
	Group string
	Role  store.Role
}

// roleOf returns the first of store.Roles that the groups give, or none.
func (c Config) roleOf(groups []string) store.Role {
	for _, role := range store.Roles() {
		if slices.ContainsFunc(groups, func(group string) bool { return slices.Contains(c.Roles, GroupRole{group, role}) }) {
			return role
		}
	}
	return ""
}

func (c Config) wantsGroups() bool { return len(c.Roles) > 0 }
