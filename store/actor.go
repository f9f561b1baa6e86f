package store

import (
	"context"
	"errors"
	"strings"
)

// An Actor is whoever asks for something. It comes from LocalAdmin, LocalGuest or
// Stranger, or from a user, a key or a session. The zero Actor may do nothing: every
// operation of a Store that takes an Actor refuses one that fails Check.
type Actor struct {
	Name    string // as histories show it: the user's, or else the key's
	Role    Role
	Owner   Owner  // of the links that it creates
	Key     uint64 // the ID of its key, if it has one
	User    uint64 // the ID of its user, if it has one
	Limited bool   // whether it is a user's key with a role of its own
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
	if a.Name == "" || a.Role == "" || a.Role.NeedsOwner() && a.Owner == Admins {
		return ErrNoActor
	}
	return nil
}

// NeedsOwner reports whether the links that the role creates cannot be the admins'.
func (r Role) NeedsOwner() bool { return r.May(ChangeOwnLinks) && !r.May(Administer) }

// Sees reports whether the actor may learn about a link.
func (a Actor) Sees(l *Link) bool { return a.Role.May(SeeAllLinks) || a.Controls(l) }

// Controls reports whether the actor may change a link.
func (a Actor) Controls(l *Link) bool { return a.ControlsLinksOf(l.Owner) }

// ControlsLinksOf reports whether the actor may change an owner's links.
func (a Actor) ControlsLinksOf(owner Owner) bool {
	return a.Role.May(ChangeAllLinks) || a.Role.May(ChangeOwnLinks) && a.Owner != Admins && a.Owner == owner
}

// HoldsAccount reports whether the actor may manage its user's keys, sessions and
// passkeys. A Limited key may not, or it could make itself a wider one.
func (a Actor) HoldsAccount() bool { return a.User != 0 && !a.Limited }

// A Principal is the lasting identity behind an Actor, which a session stores: a
// kind, and for most kinds a colon and an ID. Its rights are looked up at each use.
// The empty Principal is nobody.
type Principal string

const localPrincipal Principal = "local"

const (
	keyPrincipalPrefix  = "key:"
	userPrincipalPrefix = "user:"
)

func keyPrincipal(user, id uint64) Principal {
	return Principal(keyPrincipalPrefix + keyEntry(user, id))
}

// UserPrincipal returns the Principal of the user with an ID.
func UserPrincipal(id uint64) Principal { return Principal(userPrincipalPrefix + NumberKey(id)) }

// Principal returns who the actor is, or fails with ErrNoActor if it cannot sign in.
// A user's key is a Principal of its own, whose sessions end with it.
func (a Actor) Principal() (Principal, error) {
	switch {
	case a.Key != 0:
		return keyPrincipal(a.User, a.Key), a.Check()
	case a.User != 0:
		return UserPrincipal(a.User), a.Check()
	case a == LocalAdmin():
		return localPrincipal, nil
	}
	return "", ErrNoActor
}

// ActorOf returns a principal with the rights that it has now, or ErrNotFound.
func (s *Store) ActorOf(ctx context.Context, p Principal) (Actor, error) {
	if p == localPrincipal {
		return LocalAdmin(), nil
	}
	if entry, isKey := strings.CutPrefix(string(p), keyPrincipalPrefix); isKey {
		return s.useKey(ctx, entry)
	}
	if entry, isUser := strings.CutPrefix(string(p), userPrincipalPrefix); isUser {
		return s.currentActor(ctx, entry)
	}
	return Actor{}, ErrNotFound
}
