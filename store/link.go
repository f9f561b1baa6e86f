// Package store keeps links, their history, their clicks and the keys. A Store
// makes every decision; an Engine, from the package bolt or postgres, only stores.
package store

import (
	"slices"
	"time"
)

// A State says whether a link redirects, and if not, why.
type State string

// The states of a link.
const (
	Active    State = "active"
	Scheduled State = "scheduled"
	Expired   State = "expired"
	UsedUp    State = "used_up"
	Deleted   State = "deleted"
)

// States lists every state.
func States() []State { return []State{Active, Scheduled, Expired, UsedUp, Deleted} }

// An Owner is whoever a link belongs to. Each user is one, and so is each key that
// acts as no user and is no admin.
type Owner uint64

// The owners that are no user and no key.
const (
	Admins    Owner = iota // this machine and every admin key
	Strangers              // everyone who creates without a key on a public server
)

// Clicks counts visits.
type Clicks struct {
	People, Bots int64
}

// Plus returns the sum of two counts.
func (c Clicks) Plus(d Clicks) Clicks { return Clicks{c.People + d.People, c.Bots + d.Bots} }

// Minus returns the difference of two counts.
func (c Clicks) Minus(d Clicks) Clicks { return Clicks{c.People - d.People, c.Bots - d.Bots} }

// A Link is a destination and the codes that lead to it. Zero times and
// numbers mean "not set".
type Link struct {
	ID        uint64
	Domain    DomainID
	Code      string
	Aliases   []string
	Generated string // the code made from ID, if the link was ever given it
	URL       string // empty once purged
	Title     string
	Tags      []string
	Owner     Owner
	CreatedBy string
	AddedAt   time.Time // when it entered this store, to the microsecond
	CreatedAt time.Time // as AddedAt to the second, unless imported
	UpdatedAt time.Time
	Options
	Spent    int64  // people's clicks as committed against MaxClicks
	Imported Clicks // counted by another shortener, at unknown times
	Reusable bool   // may answer a later request for the same thing
	Renews   bool   // ExpiresAt is the server's default, which reuse renews
	Deleted  bool
	// OwnerChosen asks Create to keep Owner, in place of the actor's. It is not stored.
	OwnerChosen bool

	// Origin identifies the imported row that made the link, if one did. It is
	// a short, opaque hash. No two links have the same, and it never changes.
	Origin string
	// UnknownFields holds what a later version has added to the record, so that
	// an edit by this version keeps it.
	UnknownFields string

	// Total starts at Imported and is kept apart from the record. Engine.List
	// and Store.Get fill it in.
	Total Clicks
	// Check is kept apart from the record too, and is nil if there is none.
	// Store.Get, Store.List and every change fill it in.
	Check *Check
}

// Options are what makes a link more than a plain redirect. A new one goes in Extras.
type Options struct {
	StartsAt       time.Time
	ExpiresAt      time.Time
	MaxClicks      int64
	PasswordHash   string
	RedirectStatus int
	ForwardQuery   bool
	ForwardPath    bool
	Rules          []Rule
	Extras
}

// Guarded reports whether not everyone gets the same answer at all times.
func (o *Options) Guarded() bool { return o.hasConditions() || len(o.Split) > 0 }

func (o *Options) hasConditions() bool {
	return !o.StartsAt.IsZero() || !o.ExpiresAt.IsZero() || o.MaxClicks > 0 || o.PasswordHash != "" || len(o.Rules) > 0
}

// HidesDestination reports whether visitors learn the destination only by passing a
// password or by using up a click.
func (o *Options) HidesDestination() bool { return o.PasswordHash != "" || o.MaxClicks > 0 }

// Plain reports whether no option is set.
func (o *Options) Plain() bool { return !o.hasUntagged() && extrasCodec.IsEmpty(&o.Extras) }

// hasUntagged reports whether any option is set that is not among the Extras.
func (o *Options) hasUntagged() bool {
	return o.hasConditions() || o.RedirectStatus != 0 || o.ForwardQuery || o.ForwardPath
}

// State returns the link's state at a moment.
func (l *Link) State(now time.Time) State {
	switch {
	case l.Deleted:
		return Deleted
	case !l.ExpiresAt.IsZero() && !now.Before(l.ExpiresAt):
		return Expired
	case l.MaxClicks > 0 && l.Spent >= l.MaxClicks:
		return UsedUp
	case now.Before(l.StartsAt):
		return Scheduled
	}
	return Active
}

// Purged reports whether only the link's codes remain.
func (l *Link) Purged() bool { return l.URL == "" }

// Clicks returns all the link's clicks. Spent survives a crash that loses the
// last second of Total.
func (l *Link) Clicks() Clicks {
	return Clicks{max(l.Total.People, l.Spent), l.Total.Bots}
}

// Codes returns every code that leads to the link.
func (l *Link) Codes() []string {
	if l.Code == "" {
		return slices.Clone(l.Aliases)
	}
	return append([]string{l.Code}, l.Aliases...)
}

// Slugs returns the codes that someone chose.
func (l *Link) Slugs() []string {
	if l.Code == l.Generated && len(l.Aliases) == 0 {
		return nil
	}
	return slices.DeleteFunc(l.Codes(), func(code string) bool { return code == l.Generated })
}

// Has reports whether code leads to the link.
func (l *Link) Has(code string) bool { return l.Code == code || slices.Contains(l.Aliases, code) }

// Clone returns a copy whose lists may be changed freely.
func (l *Link) Clone() Link {
	c := *l
	c.Aliases, c.Tags, c.Rules = slices.Clone(l.Aliases), slices.Clone(l.Tags), slices.Clone(l.Rules)
	c.Extras = extrasCodec.Clone(&l.Extras)
	return c
}

// Rename makes slug the link's code, and keeps the old one as an alias.
func (l *Link) Rename(slug string) {
	if l.Code != "" {
		l.Aliases = append(l.Aliases, l.Code)
	}
	l.Code = slug
}

// tidy drops what the lists repeat.
func (l *Link) tidy() {
	l.Aliases = slices.DeleteFunc(Distinct(l.Aliases), func(alias string) bool { return alias == l.Code && alias != "" })
	l.Tags = Distinct(l.Tags)
}

// Distinct drops what a list repeats, in place.
func Distinct(list []string) []string {
	if len(list) < 2 {
		return list
	}
	seen := make(map[string]bool, len(list))
	return slices.DeleteFunc(list, func(s string) bool {
		repeated := seen[s]
		seen[s] = true
		return repeated
	})
}
