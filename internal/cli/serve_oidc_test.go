package cli

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGroupRoles(t *testing.T) {
	for text, want := range map[string]groupRoles{
		"staff=member":                         {{Group: "staff", Role: "member"}},
		"All Staff = read, /ops=admin":         {{Group: "All Staff", Role: "read"}, {Group: "/ops", Role: "admin"}},
		"cn=admin,ou=groups,dc=example=member": nil,
		"staff=membr,ops=admin":                nil,
		"=admin":                               nil,
	} {
		var got groupRoles
		if err := got.Set(text); err != nil {
			got = nil
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
}
