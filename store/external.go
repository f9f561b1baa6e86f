package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// A single sign-on gives a session of SignOnLife. A role from groups holds for
// GroupRoleLife, so whoever leaves the organisation loses all access within that time.
const (
	SignOnLife    = 12 * time.Hour
	GroupRoleLife = 24 * time.Hour
)

// An ExternalPerson is somebody whom an identity provider has vouched for just now.
type ExternalPerson struct {
	Identity      Identity
	Username      string // what they would like to be called
	Email         string
	EmailVerified bool
	GroupRole     Role // the role that their groups give, if any
}

// SignOn starts a session for a person, or refuses them with ErrNotFound. They are the user
// who has their identity, or else the one whom an admin added by their verified email
// address, or else a new user if their groups give them a role. Refusing a user whose role came
// from groups also ends the access that they still had.
func (s *Store) SignOn(ctx context.Context, person ExternalPerson) (session string, err error) {
	// A stranger is refused by reads, so that a flood holds up no transaction.
	if known, _, err := person.admit(ctx, s.Records()); err != nil {
		if errors.Is(err, ErrNotFound) && known.RoleFromGroups() && !known.Lapsed() {
			// The person cannot keep their access by leaving before the commit.
			return "", cmp.Or(s.lapse(context.WithoutCancel(ctx), known.ID), err)
		}
		return "", err
	}
	err = s.Update(ctx, func(tx *Tx) error {
		before, after, err := person.admit(ctx, tx)
		if err != nil {
			return err
		}
		if err := saveAdmitted(ctx, tx, before, &after); err != nil {
			return err
		}
		session, err = addLogin(ctx, tx, login{Holder: UserPrincipal(after.ID)}, SignOnLife)
		return err
	})
	return session, err
}

// lapse ends a user's role from groups now, and their sessions with it.
func (s *Store) lapse(ctx context.Context, id uint64) error {
	return s.Update(ctx, func(tx *Tx) error {
		before, err := userToChange(ctx, tx, id)
		if err != nil {
			return err
		}
		after := before
		after.Until = second(now())
		users().Put(tx, NumberKey(id), after)
		auditUserEdit(tx, after.Actor(), &before, &after)
		return endLogins(ctx, tx, userLoginPrefixes(id)...)
	})
}

// admit returns the person's user as stored, which is zero for a new one, and as they are to be.
func (p ExternalPerson) admit(ctx context.Context, from RecordReader) (before, after User, err error) {
	if before, err = p.user(ctx, from); err != nil {
		return User{}, User{}, err
	}
	after = before
	after.Identity = p.Identity
	if before.ID == 0 || before.RoleFromGroups() {
		after.Role, after.Until = p.GroupRole, now().Add(GroupRoleLife)
	}
	switch {
	case after.Role == "":
		err = Refuse(ErrNotFound, "%s", p.whyRefused(before))
	case !after.Role.UsesPages():
		err = Refuse(ErrNotFound, "you have the role %s, which has no pages to sign in to", after.Role)
	case before.ID == 0:
		after.Name, err = p.freeName(ctx, from)
	}
	return before, after, err
}

// user returns the user that the person is, or the zero User.
func (p ExternalPerson) user(ctx context.Context, from RecordReader) (User, error) {
	u, err := indexedUser(ctx, from, p.Identity.indexKey())
	if errors.Is(err, ErrNotFound) && p.EmailVerified && validateText("email", "", p.Email, MaxEmail) == nil {
		u, err = indexedUser(ctx, from, userEmailKey(p.Email))
		// An address can pass to somebody else, who must not become its earlier holder.
		if err == nil && u.Identity != (Identity{}) && u.Identity.Issuer == p.Identity.Issuer {
			return User{}, Refuse(ErrNotFound, "the user with the address %s is another account at your provider; ask an admin", p.Email)
		}
		// Lower case also joins letters that no mail server does, such as K and the Kelvin sign.
		if err == nil && len(u.Email) != len(p.Email) {
			return User{}, nil
		}
	}
	if errors.Is(err, ErrNotFound) {
		return User{}, nil
	}
	return u, err
}

func (p ExternalPerson) whyRefused(known User) string {
	switch {
	case known.ID != 0:
		return "you are no longer in a group that has access here"
	case p.Email == "":
		return "you are in no group that has access here, and your provider gave no email address"
	case !p.EmailVerified:
		return fmt.Sprintf("you are in no group that has access here, and your provider has not verified the address %.254s", p.Email)
	}
	return fmt.Sprintf("you are in no group that has access here, and no admin has added a user with the address %.254s", p.Email)
}

// freeName returns a name for a new user. A name that is taken gets a number.
func (p ExternalPerson) freeName(ctx context.Context, from RecordReader) (string, error) {
	const roomForNumber = "-000000"
	mailbox, _, _ := strings.Cut(p.Email, "@")
	base := "user"
	for _, wanted := range []string{mailbox, p.Username} {
		trial := User{Name: wanted, Role: p.GroupRole}
		if trial.validate() == nil && len(wanted+roomForNumber) <= MaxName {
			base = wanted
		}
	}
	name := base
	for n := 2; ; n++ {
		_, err := indexedUser(ctx, from, userNameKey(name))
		if errors.Is(err, ErrNotFound) {
			return name, nil
		}
		if err != nil {
			return "", err
		}
		name = fmt.Sprintf("%s-%d", base, n)
	}
}

func saveAdmitted(ctx context.Context, tx *Tx, before User, after *User) error {
	if before.ID == 0 {
		err := after.add(ctx, tx)
		tx.Audit(after.Actor(), ActionAddUser, after.Name)
		return err
	}
	// Most sign-ons renew a role that has lapsed overnight, which is no news.
	before.Until = after.Until
	auditUserEdit(tx, after.Actor(), &before, after)
	before.unindex(tx)
	return after.put(ctx, tx)
}
