package store

import (
	"context"
	"errors"
	"net/mail"
	"slices"
	"strings"
	"time"
	"unicode"
)

// The limits of the names of users and keys, and of email addresses.
const (
	MaxName  = 64
	MaxEmail = 254
)

// A User is a person, who owns links and has a role. No two users have the same
// name or the same email address, in any case, or the same Identity.
type User struct {
	ID        uint64    `json:"id"` // never used twice, so that a new user of the same name inherits nothing
	Name      string    `json:"name"`
	Role      Role      `json:"role"`
	Email     string    `json:"email,omitempty"`
	Identity  Identity  `json:"identity,omitzero"`
	CreatedAt time.Time `json:"created_at"`

	// Until is set while the role comes from an identity provider's groups, and each
	// single sign-on moves it. Once it has passed, the user's sessions and keys are refused.
	Until time.Time `json:"until,omitzero"`
}

// RoleFromGroups reports whether an identity provider's groups give the user their role.
func (u *User) RoleFromGroups() bool { return !u.Until.IsZero() }

// Lapsed reports whether the user is shut out until their groups give them a role again.
func (u *User) Lapsed() bool { return u.RoleFromGroups() && !now().Before(u.Until) }

// An Identity is who a person is to an OpenID Connect provider.
type Identity struct {
	Issuer  string `json:"issuer"`
	Subject string `json:"subject"`
}

// Actor returns the user with all the rights of their role.
func (u *User) Actor() Actor {
	return Actor{Name: u.Name, Role: u.Role, Owner: userOwner(u.ID), User: u.ID}
}

// currentActor returns the Actor of an entry of users, or ErrNotFound if the user
// is gone or their time is up.
func (s *Store) currentActor(ctx context.Context, entry string) (Actor, error) {
	u, err := users().Find(ctx, s, entry)
	if err != nil {
		return Actor{}, err
	}
	if u.Lapsed() {
		return Actor{}, ErrNotFound
	}
	return u.Actor(), nil
}

// users holds each user under the NumberKey of their ID.
func users() Collection[User] { return Collection[User]{Name: "users", Cached: true, Revocable: true} }

// userIndex leads from each of a user's indexEntries to their ID. After a restore
// that user may be gone.
func userIndex() Collection[uint64] { return Collection[uint64]{Name: "user-index"} }

const userCounter = "users"

const userNamePrefix = "name/"

func userNameKey(name string) string   { return userNamePrefix + Fold(name) }
func userEmailKey(email string) string { return "email/" + strings.ToLower(email) }

// indexKey is a hash, since an issuer has no limit of length.
func (i Identity) indexKey() string { return "identity/" + hashSecret(i.Issuer+"\x00"+i.Subject) }

// A userIndexEntry is a key of userIndex, and the field of a user that it stands for.
type userIndexEntry struct{ field, key string }

func (u *User) indexEntries() []userIndexEntry {
	entries := []userIndexEntry{{"name", userNameKey(u.Name)}}
	if u.Email != "" {
		entries = append(entries, userIndexEntry{"email", userEmailKey(u.Email)})
	}
	if u.Identity != (Identity{}) {
		entries = append(entries, userIndexEntry{"identity", u.Identity.indexKey()})
	}
	return entries
}

// put validates and stores a user who is not in the index.
func (u *User) put(ctx context.Context, tx *Tx) error {
	if err := u.validate(); err != nil {
		return err
	}
	for _, entry := range u.indexEntries() {
		other, err := indexedUser(ctx, tx, entry.key)
		if err == nil {
			return &Refusal{ErrConflict, entry.field, "the user " + other.Name + " has that " + entry.field + " already"}
		}
		if !errors.Is(err, ErrNotFound) {
			return err
		}
		userIndex().Put(tx, entry.key, u.ID)
	}
	users().Put(tx, NumberKey(u.ID), *u)
	return nil
}

func (u *User) unindex(w RecordWriter) {
	for _, entry := range u.indexEntries() {
		userIndex().Delete(w, entry.key)
	}
}

func (u *User) validate() error {
	if err := validateName("a user", u.Name); err != nil {
		return err
	}
	if Fold(u.Name) == AdminsName {
		return Invalid("name", "%q stands for the owner of the admins' links; choose another name", AdminsName)
	}
	if u.Email != "" {
		address, err := mail.ParseAddress(u.Email)
		if err != nil || address.Address != u.Email || len(u.Email) > MaxEmail {
			return Invalid("email", "%.80q is no email address such as ana@example.com", u.Email)
		}
	}
	return u.Role.Validate()
}

// validateName checks the name of a user or a key, which histories will show.
func validateName(kind, name string) error {
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("-_.@ ", r)
	}
	switch {
	case strings.Trim(name, ". ") == "" || name != strings.TrimSpace(name) || strings.ContainsFunc(name, odd):
		return Invalid("name", "%s needs a name of letters, digits, inner spaces and - _ . @", kind)
	case name == LocalName || name == StrangerName:
		return Invalid("name", "histories use the name %q for callers with no key; choose another", name)
	}
	return validateText("name", "the name", name, MaxName)
}

func indexedUser(ctx context.Context, from RecordReader, key string) (User, error) {
	id, err := userIndex().Get(ctx, from, key)
	if err != nil {
		return User{}, err
	}
	return users().Get(ctx, from, NumberKey(id))
}

// userToChange reads a user whom a caller has seen, and who may have been removed since.
func userToChange(ctx context.Context, from RecordReader, id uint64) (User, error) {
	u, err := users().Get(ctx, from, NumberKey(id))
	if errors.Is(err, ErrNotFound) {
		return User{}, Refuse(ErrNotFound, "that user has been removed")
	}
	return u, err
}

// User returns the user with an ID, or ErrNotFound. It usually costs no I/O, and a
// change on another node may take a second to show.
func (s *Store) User(ctx context.Context, id uint64) (User, error) {
	return users().Find(ctx, s, NumberKey(id))
}

// UserByName returns the user with a name, in any case, or ErrNotFound.
func (s *Store) UserByName(ctx context.Context, name string) (User, error) {
	u, err := User{}, ErrNotFound
	if validateName("a user", name) == nil {
		u, err = indexedUser(ctx, s.Records(), userNameKey(name))
	}
	if errors.Is(err, ErrNotFound) {
		return User{}, Refuse(ErrNotFound, "no user is named %.80q", name)
	}
	return u, err
}

// UserByEmail returns the user with an email address, in any case, or ErrNotFound.
func (s *Store) UserByEmail(ctx context.Context, email string) (User, error) {
	return indexedUser(ctx, s.Records(), userEmailKey(email))
}

// UserByIdentity returns the user with an identity, or ErrNotFound.
func (s *Store) UserByIdentity(ctx context.Context, identity Identity) (User, error) {
	return indexedUser(ctx, s.Records(), identity.indexKey())
}

// Users returns up to limit users whose names start with prefix and sort after the
// name after, by name, and whether there are more.
func (s *Store) Users(ctx context.Context, prefix, after string, limit int) (page []User, more bool, err error) {
	for after = userNameKey(after); ; {
		entries, err := userIndex().Page(ctx, s.Records(), userNameKey(prefix), after, limit+1)
		if err != nil || len(entries) == 0 {
			return page, false, err
		}
		for _, entry := range entries {
			after = entry.Key
			u, err := s.User(ctx, entry.Value)
			switch {
			case errors.Is(err, ErrNotFound):
			case err != nil:
				return nil, false, err
			case len(page) == limit:
				return page, true, nil
			default:
				page = append(page, u)
			}
		}
	}
}

// HasUsers reports whether there is any user. It costs no I/O.
func (s *Store) HasUsers(ctx context.Context) bool {
	first, _ := users().Page(ctx, s.CachedRecords(), "", "", 1) // A damaged record is reported where it is used.
	return len(first) > 0
}

// AddUser stores a new user, and returns them with their ID.
func (s *Store) AddUser(ctx context.Context, who Actor, u User) (User, error) {
	err := s.Update(ctx, func(tx *Tx) error {
		tx.Audit(who, ActionAddUser, u.Name)
		return u.add(ctx, tx)
	})
	return u, err
}

// add gives a new user their ID, and stores them.
func (u *User) add(ctx context.Context, tx *Tx) (err error) {
	if u.ID, err = tx.Next(ctx, userCounter); err != nil {
		return err
	}
	u.CreatedAt = second(now())
	return u.put(ctx, tx)
}

// EditUser changes a user, and returns the result. edit may be called more than
// once.
func (s *Store) EditUser(ctx context.Context, who Actor, id uint64, edit func(*User) error) (User, error) {
	var edited User
	err := s.Update(ctx, func(tx *Tx) error {
		before, err := userToChange(ctx, tx, id)
		if err != nil {
			return err
		}
		edited = before
		if err := edit(&edited); err != nil {
			return err
		}
		auditUserEdit(tx, who, &before, &edited)
		before.unindex(tx)
		return edited.put(ctx, tx)
	})
	return edited, err
}

// auditUserEdit puts what differs between two versions of a user into the audit list.
// A new Until counts only if it ends or restores their access.
func auditUserEdit(tx *Tx, who Actor, before, after *User) {
	access := func(u *User) string {
		if u.Lapsed() {
			return "lapsed"
		}
		return "active"
	}
	differences := slices.DeleteFunc([]Difference{
		{"name", before.Name, after.Name},
		{"role", string(before.Role), string(after.Role)},
		{"email", before.Email, after.Email},
		{"single_sign_on", before.Identity.Issuer, after.Identity.Issuer},
		{"access", access(before), access(after)},
	}, func(d Difference) bool { return d.From == d.To })
	if len(differences) > 0 {
		tx.Audit(who, ActionEditUser, after.Name, differences...)
	}
}
