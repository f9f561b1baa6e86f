package store

import (
	"slices"
	"strings"
)

// A Role names a set of rights.
type Role string

// The roles. Users and keys have those that Roles lists.
const (
	RoleAdmin  Role = "admin"
	RoleEdit   Role = "edit"
	RoleMember Role = "member"
	RoleCreate Role = "create"
	RoleRead   Role = "read"
	RoleBackup Role = "backup"
	RoleGuest  Role = "guest" // of those who create links with no key
	RoleNone   Role = "none"  // of a key whose own role and whose user's have nothing in common
)

// Roles lists the roles that a user or a key may have. Each comes before those that it Covers.
func Roles() []Role {
	return []Role{RoleAdmin, RoleEdit, RoleMember, RoleCreate, RoleRead, RoleBackup}
}

// Rights is a set of things that somebody may do.
type Rights uint8

// The rights.
const (
	CreateLinks    Rights = 1 << iota
	ChangeOwnLinks        // and see them
	SeeAllLinks           // and their clicks
	ChangeAllLinks        // and give them to other owners
	TakeBackups
	Administer // users, keys, imports, the audit list and all else
)

// rights is the one table of what each role may do.
func (r Role) rights() Rights {
	switch r {
	case RoleAdmin:
		return CreateLinks | ChangeOwnLinks | SeeAllLinks | ChangeAllLinks | TakeBackups | Administer
	case RoleEdit:
		return CreateLinks | ChangeOwnLinks | SeeAllLinks | ChangeAllLinks
	case RoleMember:
		return CreateLinks | ChangeOwnLinks | SeeAllLinks
	case RoleCreate:
		return CreateLinks | ChangeOwnLinks
	case RoleRead:
		return SeeAllLinks
	case RoleBackup:
		return TakeBackups
	case RoleGuest:
		return CreateLinks
	}
	return 0
}

// May reports whether the role has all of these rights.
func (r Role) May(rights Rights) bool { return r.rights()&rights == rights }

// Covers reports whether the role may do all that another may. No role covers one that has no rights.
func (r Role) Covers(other Role) bool { return other.rights() != 0 && r.May(other.rights()) }

// UsesPages reports whether the role has anything to sign in for.
func (r Role) UsesPages() bool { return r.May(ChangeOwnLinks) || r.May(SeeAllLinks) }

// Within returns the widest role that both r and limit cover, or RoleNone.
func (r Role) Within(limit Role) Role {
	for _, role := range Roles() {
		if r.Covers(role) && limit.Covers(role) {
			return role
		}
	}
	return RoleNone
}

// Validate fails unless a user or a key may have the role.
func (r Role) Validate() error {
	if slices.Contains(Roles(), r) {
		return nil
	}
	var names []string
	for _, role := range Roles() {
		names = append(names, string(role))
	}
	return Invalid("role", "the role must be one of %s, not %.40q", strings.Join(names, ", "), r)
}
