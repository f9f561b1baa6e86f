package store

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"time"

	"shorten/store/internal/record"
)

// This file says when a stored link is "the same" as one that is asked for. There
// are three answers, since three things are at stake:
//
//   - Repeats: nobody asked for reuse, so the two must be equal in everything.
//   - Serves: a client of Shlink or YOURLS asked for an existing link. Those APIs
//     cannot say everything, so what a request leaves out may be anything, as
//     long as every visitor simply gets the URL.
//   - Lacks: an imported row has the code of a stored link. That link may have been
//     edited since, so it must only be no more open than the row.

// Fingerprint is equal for links that one request could have made.
func (l *Link) Fingerprint() [sha256.Size]byte {
	options := l.Options
	if l.Renews {
		options.ExpiresAt = time.Time{}
	}
	b := append(make([]byte, 0, 256), record.Bit(l.Deleted, 1))
	b = binary.AppendUvarint(b, uint64(l.Domain))
	b = binary.AppendUvarint(b, uint64(l.Owner))
	b = record.AppendText(record.AppendText(b, l.URL), l.Title)
	tags := slices.Clone(l.Tags)
	slices.Sort(tags)
	b = record.AppendTexts(b, tags)
	if !options.Plain() {
		b = extrasCodec.Append(appendOptions(b, &options), &options.Extras)
	}
	return sha256.Sum256(b)
}

// Repeats reports whether the new link l asks for what old already is.
func (l *Link) Repeats(old *Link) bool {
	lapsed := old.Renews && old.State(l.AddedAt) != Active
	return l.Reusable && old.Reusable && !lapsed && l.Fingerprint() == old.Fingerprint()
}

// MayReuse reports whether old, which l Repeats, can stand for l. Two imported
// rows stay two links, each with its own clicks.
func (l *Link) MayReuse(old *Link) bool {
	return l.Origin == "" || old.Origin == "" || l.Origin == old.Origin
}

// Wanted describes a link as another shortener's API asks for one.
type Wanted struct {
	URL       string
	MaxClicks int64

	// Each of these matches any link while it is empty.
	Code, Title  string
	Tags         []string
	ForwardQuery *bool

	// Schedule must be the link's, which need not have started. Without it, the link must be active.
	Schedule *Schedule
}

// A Schedule is when a link starts and expires. A zero time means that it does not.
type Schedule struct{ StartsAt, ExpiresAt time.Time }

// Serves reports whether the link can be handed out in place of a new one.
func (l *Link) Serves(w *Wanted, now time.Time) bool {
	sameForAll := l.PasswordHash == "" && len(l.Rules) == 0 && len(l.Split) == 0 && !l.Template
	return l.URL == w.URL && l.MaxClicks == w.MaxClicks && sameForAll && l.runsOn(w.Schedule, now) &&
		(w.Code == "" || l.Code == w.Code) &&
		(w.Title == "" || l.Title == w.Title) &&
		(len(w.Tags) == 0 || slices.Equal(sortedSet(l.Tags), sortedSet(w.Tags))) &&
		(w.ForwardQuery == nil || l.ForwardQuery == *w.ForwardQuery)
}

func (l *Link) runsOn(schedule *Schedule, now time.Time) bool {
	state := l.State(now)
	if schedule == nil {
		return state == Active
	}
	return (state == Active || state == Scheduled) && l.StartsAt.Equal(schedule.StartsAt) && l.ExpiresAt.Equal(schedule.ExpiresAt)
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

// Lacks names what an imported row has and the link has not, such as "password".
// It is empty if the row is there already, as after an earlier import.
func (l *Link) Lacks(row *Link) string {
	switch {
	case l.URL != row.URL:
		return "destination"
	case slices.ContainsFunc(row.Codes(), func(code string) bool { return !l.Has(code) }):
		return "other codes"
	case l.Deleted: // It lets nobody through.
		return ""
	}
	for _, condition := range []struct {
		name      string
		row, link bool
	}{
		{"password", row.PasswordHash != "", l.PasswordHash != ""},
		{"limit of clicks", row.MaxClicks > 0, l.MaxClicks > 0},
		{"start", !row.StartsAt.IsZero(), !l.StartsAt.IsZero()},
		{"expiry", !row.ExpiresAt.IsZero(), !l.ExpiresAt.IsZero()},
		{"rules", len(row.Rules) > 0, len(l.Rules) > 0},
		{"split", len(row.Split) > 0, len(l.Split) > 0},
		{"template", row.Template, l.Template},
		{"deletion", row.Deleted, l.Deleted},
	} {
		if condition.row && !condition.link {
			return condition.name
		}
	}
	return ""
}
