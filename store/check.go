package store

import "time"

// A CheckState says what the checks of a link's destination have found.
type CheckState string

// The states of a destination.
const (
	CheckUnchecked CheckState = "unchecked"
	CheckOK        CheckState = "ok"
	CheckMoved     CheckState = "moved"
	CheckFailing   CheckState = "failing"
	CheckDead      CheckState = "dead"
	CheckUnknown   CheckState = "unknown" // the answer does not show whether a visitor gets the page
)

// CheckStates lists every state of a destination.
func CheckStates() []CheckState {
	return []CheckState{CheckUnchecked, CheckOK, CheckMoved, CheckFailing, CheckDead, CheckUnknown}
}

// Fails reports whether the state is failing or dead.
func (s CheckState) Fails() bool { return s == CheckFailing || s == CheckDead }

// NeedsCare reports whether the link's owner has something to do.
func (s CheckState) NeedsCare() bool { return s.Fails() || s == CheckMoved }

// DefaultDeadAfter is how long a destination must keep failing to be dead.
const DefaultDeadAfter = 3 * 24 * time.Hour

// failuresToBeDead is how many checks in a row must fail, however long they span.
const failuresToBeDead = 3

// A Check is what is known of a link's URL. It is stored beside the link, so it is
// no part of the link's version or history.
type Check struct {
	State     CheckState `json:"state"`
	Status    int        `json:"status,omitempty"` // of the last answer, if there was one
	Reason    string     `json:"reason,omitempty"` // why the state is failing, dead or unknown
	MovedTo   string     `json:"moved_to,omitempty"`
	Title     string     `json:"title,omitempty"` // of the page, when it was last seen
	CheckedAt time.Time  `json:"checked_at"`

	// These are set while the state Fails.
	Failures     int       `json:"failures,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"`
	URLSetAt     time.Time `json:"url_set_at,omitzero"`
}

// after returns the result that one more check makes of the previous one. A single
// check is never dead. An unknown answer ends a run of failures as a success does,
// because a site that comes back behind a bot wall must not stay dead.
func (c Check) after(previous Check, deadAfter time.Duration) Check {
	if c.State != CheckOK && c.State != CheckMoved {
		c.Title = previous.Title
	}
	if c.State != CheckFailing {
		return c
	}
	c.Failures = previous.Failures + 1
	c.FailingSince = c.CheckedAt
	if previous.State.Fails() {
		c.FailingSince = previous.FailingSince
	}
	if c.Failures >= failuresToBeDead && c.CheckedAt.Sub(c.FailingSince) >= deadAfter {
		c.State = CheckDead
	}
	return c
}

// Checkable reports whether the link is of a kind whose URL may be requested. That of
// a locked or limited link may work only once, and that of a template is no address.
func (l *Link) Checkable() bool {
	return !l.Deleted && l.PasswordHash == "" && l.MaxClicks == 0 && !l.Template
}

// A CheckTarget is all that a check depends on. A result holds while it stays the same.
type CheckTarget struct {
	Link uint64
	URL  string
	Base bool // visitors may add a path to the URL
}

// CheckTarget returns what a check of the link is about, which is zero unless it is Checkable.
func (l *Link) CheckTarget() CheckTarget {
	if !l.Checkable() {
		return CheckTarget{}
	}
	return CheckTarget{Link: l.ID, URL: l.URL, Base: l.ForwardPath}
}

// A Finding is the result of one check. Its state is never dead, which takes several.
type Finding struct {
	CheckTarget
	Check Check
	// NotSent means that no request has left this machine, so the finding replaces no earlier result.
	NotSent bool
}
