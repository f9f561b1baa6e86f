package api

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"shorten/store"
)

// A Check is what the checks of a link's URL have found.
type Check struct {
	State        store.CheckState `json:"state"`
	Status       int              `json:"status,omitempty"`
	Reason       string           `json:"reason,omitempty"`
	MovedTo      string           `json:"moved_to,omitempty"`
	Title        string           `json:"title,omitempty"`
	CheckedAt    time.Time        `json:"checked_at,omitzero"`
	FailingSince time.Time        `json:"failing_since,omitzero"`
}

// CheckOf returns a stored result, which is nil for an unchecked link, as the API has it.
func CheckOf(c *store.Check) Check {
	if c == nil {
		return Check{State: store.CheckUnchecked}
	}
	return Check{
		State: c.State, Status: c.Status, Reason: c.Reason, MovedTo: c.MovedTo, Title: c.Title,
		CheckedAt: c.CheckedAt, FailingSince: c.FailingSince,
	}
}

// Detail returns the new address of a destination that has moved, or else what is wrong with it.
func (c Check) Detail() string { return c.MovedTo + c.Reason }

// A CheckFilter selects links as a list does. The zero value selects all.
type CheckFilter struct {
	Search string     `json:"q,omitempty"`
	Tags   FilterTags `json:"tag,omitempty"`
}

// A MovesRequest asks for moved links to be pointed at their new addresses.
type MovesRequest struct {
	CheckFilter
	DryRun bool `json:"dry_run,omitempty"`
}

// A CheckRequest asks for destinations to be checked now.
type CheckRequest struct {
	CheckFilter
	Check      string         `json:"check,omitempty"`       // only links whose last result has this state
	FetchAllow []netip.Prefix `json:"fetch_allow,omitempty"` // beside those of the server
}

// MaxCheckedLinks is how many links a CheckReport names.
const MaxCheckedLinks = 1000

// A CheckReport says what a run of checks has found so far.
type CheckReport struct {
	Checked   int                      `json:"checked"`
	States    map[store.CheckState]int `json:"states"`    // of the checked links
	Skipped   int                      `json:"skipped"`   // links whose URL may not be requested
	Postponed int                      `json:"postponed"` // links whose host has asked for a pause
	// These are in the last report only.
	Links       []CheckedLink `json:"links"` // those that are not ok
	NetworkDown bool          `json:"network_down"`
	Done        bool          `json:"done"`
	Problem     *Problem      `json:"problem,omitempty"` // what has cut the run short
}

// A CheckedLink is a link with its new result.
type CheckedLink struct {
	Code     string `json:"code"`
	ShortURL string `json:"short_url"`
	URL      string `json:"url"`
	Check    Check  `json:"check"`
}

// Summary returns the report's counts as sentences.
func (r CheckReport) Summary() string {
	var counts []string
	for _, state := range store.CheckStates() {
		if n := r.States[state]; n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, state))
		}
	}
	text := "No link was checked."
	if r.Checked > 0 {
		text = fmt.Sprintf("Checked %d: %s.", r.Checked, strings.Join(counts, ", "))
	}
	if r.Skipped > 0 {
		text += fmt.Sprintf(" Skipped %d that a check never requests, such as links that have a password or a click limit, or have expired.", r.Skipped)
	}
	if r.Postponed > 0 {
		text += fmt.Sprintf(" Postponed %d whose site has asked for a pause.", r.Postponed)
	}
	return text
}

// ShownTitle returns the link's own title, or else that of its page.
func (l Link) ShownTitle() string { return cmp.Or(l.Title, l.Check.Title) }
