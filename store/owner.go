package store

import (
	"context"
	"errors"
	"strconv"
	"strings"
)

// AdminsName stands for the Owner Admins, where a user's name could stand.
const AdminsName = "admins"

// keyOwnerPrefix comes before a key's name, where a user's name could stand.
const keyOwnerPrefix = "key:"

// The owners from firstUserOwner on are users. Those between Strangers and it are keys.
const firstUserOwner Owner = 1 << 32

func userOwner(id uint64) Owner { return firstUserOwner + Owner(id) }
func keyOwner(id uint64) Owner  { return Strangers + Owner(id) }

// IsUser reports whether the owner is, or was, a user.
func (o Owner) IsUser() bool { return o > firstUserOwner }

func (o Owner) entry() string { return NumberKey(uint64(o)) }

// A formerOwner is what is remembered of a removed user or a revoked key, so that
// histories can still name them.
type formerOwner struct {
	Name string `json:"name"`           // as OwnerName gave it
	Heir Owner  `json:"heir,omitempty"` // to whom a user's links passed
}

// formerOwners holds each under the entry of its Owner.
func formerOwners() Collection[formerOwner] {
	return Collection[formerOwner]{Name: "former-owners", Cached: true}
}

// UserName returns the name of the user who is an owner, or nothing if that is no
// user. It costs no I/O, so a user whom another node has just added may be missed.
func (s *Store) UserName(o Owner) string {
	if !o.IsUser() {
		return ""
	}
	u, _ := users().Get(context.Background(), s.CachedRecords(), NumberKey(uint64(o-firstUserOwner)))
	return u.Name
}

// OwnerName names an owner of any kind, as FindOwner takes it, and marks one that
// is gone. It costs no I/O.
func (s *Store) OwnerName(o Owner) string {
	ctx := context.Background()
	switch name := s.UserName(o); {
	case name != "":
		return name
	case o == Admins:
		return AdminsName
	case o == Strangers:
		return StrangerName
	}
	if key, err := keys().Get(ctx, s.CachedRecords(), keyEntry(0, uint64(o-Strangers))); err == nil {
		return keyOwnerPrefix + key.Name
	}
	if former, err := formerOwners().Get(ctx, s.CachedRecords(), o.entry()); err == nil {
		return former.Name + " (removed)"
	}
	return "(removed)"
}

// FindOwner returns the owner that a name stands for: a user's name, AdminsName,
// StrangerName, or "key:" and the name of a key with links of its own. Of a name
// that no key has now, that is the last key that had it.
func (s *Store) FindOwner(ctx context.Context, name string) (Owner, error) {
	switch {
	case name == AdminsName:
		return Admins, nil
	case name == StrangerName:
		return Strangers, nil
	case strings.HasPrefix(name, keyOwnerPrefix):
		return s.findKeyOwner(ctx, name)
	}
	u, err := s.UserByName(ctx, name)
	if errors.Is(err, ErrNotFound) {
		return 0, Invalid("owner", "no user is named %.80q; the other owners are %s, %s and %sNAME", name, AdminsName, StrangerName, keyOwnerPrefix)
	}
	return userOwner(u.ID), err
}

func (s *Store) findKeyOwner(ctx context.Context, name string) (Owner, error) {
	current, err := s.KeysOf(ctx, 0)
	if err != nil {
		return 0, err
	}
	for _, key := range current {
		if keyOwnerPrefix+key.Name == name && key.Role.NeedsOwner() {
			return keyOwner(key.ID), nil
		}
	}
	var last uint64
	for former, err := range formerOwners().All(ctx, s.Records(), "") {
		if err == nil && former.Value.Name == name {
			last, err = strconv.ParseUint(former.Key, 10, 64)
		}
		if err != nil {
			return 0, err
		}
	}
	if last == 0 {
		return 0, Invalid("owner", "%.80q names no key that has links of its own; those of an admin key belong to %s", name, AdminsName)
	}
	return Owner(last), nil
}

// checkOwner refuses a change that the actor may not make, because of whose the link
// was or becomes. It is judged on the stored link, which may have just changed hands.
// It costs no I/O, so an engine's Modify may call it.
func (s *Store) checkOwner(ctx context.Context, who Actor, before, after *Link) error {
	switch {
	case who.Check() != nil:
		return ErrNoActor
	case !who.Controls(before):
		return Refuse(ErrConflict, "the link %q belongs to somebody else", before.Code)
	case after.Owner == before.Owner:
		return nil
	case !who.Role.May(ChangeAllLinks):
		return Refuse(ErrConflict, "that would give the link %q to another owner, which needs the role edit or admin", before.Code)
	}
	former, err := formerOwners().Get(ctx, s.CachedRecords(), after.Owner.entry())
	if err == nil && after.Owner.IsUser() {
		return Refuse(ErrConflict, "that would give the link %q to %s, who has been removed", before.Code, former.Name)
	}
	return nil
}

// mayTakeOver reports whether the actor may alter where an address of another owner's
// link leads. That is for admins, and for this machine, whose links are theirs.
func (a Actor) mayTakeOver() bool { return a.Role.May(Administer) || a.Owner == Admins }
