package api

import (
	"time"

	"shorten/store"
)

// A User is a person who owns links and has a role.
type User struct {
	ID           uint64     `json:"id"` // Unlike the name, it is never used again.
	Name         string     `json:"name"`
	Role         store.Role `json:"role"`
	Email        string     `json:"email"`
	SingleSignOn bool       `json:"single_sign_on"` // whether an identity provider has signed them in
	CreatedAt    time.Time  `json:"created_at"`

	// RoleUntil is set if the role comes from an identity provider's groups. Once it has
	// passed, the role has Lapsed, and the user is shut out until they sign on again.
	RoleUntil *time.Time `json:"role_until,omitempty"`
	Lapsed    bool       `json:"lapsed,omitempty"`
}

// UserFields are what a request says of a user. What is nil stays as it is. A new
// user needs a name, and is a member unless a role is given.
type UserFields struct {
	Name  *string     `json:"name,omitempty"`
	Role  *store.Role `json:"role,omitempty"`
	Email *string     `json:"email,omitempty"`
}

// A UserRef names a user.
type UserRef struct {
	Name string
	ID   uint64 // if set, an operation fails if the name has passed to another user
}

// A UserQuery selects a page of users.
type UserQuery struct {
	Prefix string // of their names
	Limit  int
	Cursor string
}

// A UserPage is one page of users, by name.
type UserPage struct {
	Users []User `json:"users"`
	Next  string `json:"next"`
}

// A Removal answers the removal of a user.
type Removal struct {
	Links int64  `json:"links"` // that passed on
	To    string `json:"to"`    // a user's name, or "admins"
}
