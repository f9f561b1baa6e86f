package cli

import (
	"testing"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

func TestTheListSaysWhereARoleComesFrom(t *testing.T) {
	for want, user := range map[string]api.User{
		"edit":                        {Role: store.RoleEdit},
		"edit (from a group)":         {Role: store.RoleEdit, RoleUntil: new(time.Now())},
		"edit (from a group, lapsed)": {Role: store.RoleEdit, RoleUntil: new(time.Now()), Lapsed: true},
	} {
		if got := describeRole(user); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
