package store

import (
	"context"
	"errors"
	"strings"
)

// A Role is what an Actor may do.
type Role string

// The roles. A key has one of the first three.
const (
	RoleAdmin  Role = "admin"  // everything
	RoleCreate Role = "create" // creates links, and sees and changes its own
	RoleRead   Role = "read"   // sees every link
	RoleGuest  Role = "guest"  // creates links, and nothing more
)

// KeyRoles lists the roles that a key may have.
func KeyRoles() []Role { return []Role{RoleAdmin, RoleCreate, RoleRead} }

// An Actor is whoever asks for something. It comes from LocalAdmin, LocalGuest or
// Stranger, or from a key or a session. The zero Actor may do nothing: every
// operation of a Store that takes an Actor refuses one that fails Check.
type Actor struct {
	Name  string // as histories show it
	Role  Role
	Owner Owner  // of the links that it creates
	Key   uint64 // the ID of its key, if it has one
}

// The names of the actors that have no key.
const (
	LocalName    = "local"
	StrangerName = "anonymous"
)

// LocalAdmin is the owner of the data, who has reached it by its file or its socket.
func LocalAdmin() Actor { return Actor{Name: LocalName, Role: RoleAdmin, Owner: Admins} }

// LocalGuest is somebody on this machine with no key. Their links belong to the admins.
func LocalGuest() Actor { return Actor{Name: LocalName, Role: RoleGuest, Owner: Admins} }

// Stranger is somebody with no key on a public server.
func Stranger() Actor { return Actor{Name: StrangerName, Role: RoleGuest, Owner: Strangers} }

// ErrNoActor means that an operation was not told who is acting, which is a bug in its caller.
var ErrNoActor = errors.New("nobody is named as acting")

// Check fails with ErrNoActor unless the actor has a name and a role. Admins is the
// zero Owner, so it also refuses a role with links of its own that lacks an Owner.
func (a Actor) Check() error {
	if a.Name == "" || a.Role == "" || a.Role == RoleCreate && a.Owner == Admins {
		return ErrNoActor
	}
	return nil
}

// Sees reports whether the actor may learn about a link.
func (a Actor) Sees(l *Link) bool { return a.Role == RoleRead || a.Controls(l) }

// Controls reports whether the actor may change a link.
func (a Actor) Controls(l *Link) bool {
	return a.Role == RoleAdmin || a.Role == RoleCreate && a.Owner != Admins && a.Owner == l.Owner
}

// A Principal is the lasting identity behind an Actor, which a session stores: a
// kind, and for most kinds a colon and an ID. Its rights are looked up at each use.
// The empty Principal is nobody.
type Principal string

const localPrincipal Principal = "local"

const keyPrincipalPrefix = "key:"

func keyPrincipal(id uint64) Principal { return Principal(keyPrincipalPrefix + NumberKey(id)) }

// Principal returns who the actor is, or fails with ErrNoActor if it cannot sign in.
func (a Actor) Principal() (Principal, error) {
	switch {
	case a.Key != 0:
		return keyPrincipal(a.Key), a.Check()
	case a == LocalAdmin():
		return localPrincipal, nil
	}
	return "", ErrNoActor
}

// actorOf returns a principal with the rights that it has now, or ErrNotFound.
func (s *Store) actorOf(ctx context.Context, p Principal) (Actor, error) {
	if p == localPrincipal {
		return LocalAdmin(), nil
	}
	if id, isKey := strings.CutPrefix(string(p), keyPrincipalPrefix); isKey {
		return s.useKey(ctx, id)
	}
	return Actor{}, ErrNotFound
}
