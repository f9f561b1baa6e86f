package api

import (
	"encoding/json"
	"time"

	"shorten/store"
)

// ReportStream is the media type in which a bulk change sends a report for each
// step, one a line, each with the links and problems since the last.
const ReportStream = ImportStream

// MaxBulkCodes is how many links a bulk change may name one by one.
const MaxBulkCodes = 100_000

// A BulkRequest asks for one change to many links.
type BulkRequest struct {
	// Exactly one of these says what to do.
	Patch     *Fields `json:"patch,omitempty"`
	Replace   *FromTo `json:"replace,omitempty"`    // the start of destinations
	RenameTag *FromTo `json:"rename_tag,omitempty"` // with an empty To, the tag is removed
	Delete    bool    `json:"delete,omitempty"`
	Restore   bool    `json:"restore,omitempty"`

	// One of these says to which links. Replace and RenameTag need none, and then look at all.
	Codes  BulkCodes   `json:"codes,omitempty"`
	Refs   []Ref       `json:"-"`
	Filter *BulkFilter `json:"filter,omitempty"`

	Domain string `json:"domain,omitempty"` // of the Codes
	DryRun bool   `json:"dry_run,omitempty"`
}

// An UndoRequest is the optional body of a request to take back a bulk change.
type UndoRequest struct {
	DryRun bool `json:"dry_run,omitempty"`
}

// A FromTo is an old text and the new one.
type FromTo struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// BulkCodes are at most MaxBulkCodes.
type BulkCodes []string

// UnmarshalJSON implements json.Unmarshaler.
func (c *BulkCodes) UnmarshalJSON(data []byte) error {
	if length(data) > MaxBulkCodes {
		return store.Invalid("codes", "a bulk change names at most %d codes; use a filter for more", MaxBulkCodes)
	}
	if json.Unmarshal(data, (*[]string)(c)) != nil {
		return store.Invalid("codes", "codes must be a list of strings")
	}
	return nil
}

// A BulkFilter selects links as the parameters of a list do. The empty one selects
// all that are not deleted.
type BulkFilter struct {
	Search string     `json:"q,omitempty"`
	Tags   FilterTags `json:"tag,omitempty"`
	State  string     `json:"state,omitempty"`
	Check  string     `json:"check,omitempty"`
	Owner  string     `json:"owner,omitempty"`
}

// Filter returns what the query selects, without its order and its page.
func (q LinkQuery) Filter() *BulkFilter {
	return &BulkFilter{Search: q.Search, Tags: q.Tags, State: q.State, Check: q.Check, Owner: q.Owner}
}

// Query is the inverse of LinkQuery.Filter.
func (f BulkFilter) Query() LinkQuery {
	return LinkQuery{Search: f.Search, Tags: f.Tags, State: f.State, Check: f.Check, Owner: f.Owner}
}

// FilterTags are the tags that a link must all have. In JSON, one needs no list around it.
type FilterTags []string

// UnmarshalJSON implements json.Unmarshaler.
func (t *FilterTags) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = []byte("[" + string(data) + "]")
	}
	if length(data) > store.MaxTags || json.Unmarshal(data, (*[]string)(t)) != nil {
		return store.Invalid("tag", "tag must be a string, or a list of at most %d", store.MaxTags)
	}
	return nil
}

// A BulkReport says how far a bulk change has come.
type BulkReport struct {
	ID        string     `json:"id"` // empty for a dry run, and if nothing was changed
	DryRun    bool       `json:"dry_run"`
	Changed   int64      `json:"changed"`
	Unchanged int64      `json:"unchanged"` // links that were as asked already
	Failed    int64      `json:"failed"`
	Skipped   int64      `json:"skipped"`          // links that match, but that are left alone on purpose
	Purged    int64      `json:"purged,omitempty"` // links that an undo found erased
	Links     []BulkLink `json:"links"`            // that were changed
	Problems  []BulkLink `json:"problems"`         // that failed
	Skips     []BulkLink `json:"skips"`            // that were skipped
	Done      bool       `json:"done"`
	Error     string     `json:"error,omitempty"` // why it ended early
}

// Seen returns how many links have been dealt with.
func (r *BulkReport) Seen() int64 { return r.Changed + r.Unchanged + r.Failed + r.Skipped }

// AppendSome is append for a list that gathers the steps of a stream, and keeps only its first MaxLimit items.
func AppendSome[T any](kept, more []T) []T {
	return append(kept, more[:min(len(more), MaxLimit-len(kept))]...)
}

// A BulkLink is one link of a bulk change.
type BulkLink struct {
	Code      string       `json:"code"`
	ShortURL  string       `json:"short_url,omitempty"` // empty if no link has the code
	Fields    []Difference `json:"fields,omitempty"`
	LostCodes []string     `json:"lost_codes,omitempty"` // as in an Undone
	Reason    string       `json:"reason,omitempty"`     // why it failed, or was skipped
}

// A BulkSummary says what a stored bulk change was.
type BulkSummary struct {
	ID      string         `json:"id"`
	Kind    store.BulkKind `json:"kind"`
	Changed int64          `json:"changed"`
	Undoes  string         `json:"undoes,omitempty"`
	Done    bool           `json:"done"` // false while it runs, and if it was interrupted
	// Example is one of its links, in the audit list.
	Example *BulkLink `json:"example,omitempty"`
}

// A BulkPage is a stored bulk change, with a page of its links.
type BulkPage struct {
	BulkSummary
	At    time.Time  `json:"at"`
	By    string     `json:"by"`
	Links []BulkLink `json:"links"`
	Next  string     `json:"next,omitempty"`
}

// A TagChange answers the renaming or removal of a tag.
type TagChange struct {
	Links int64  `json:"links"`        // that had the tag, and are not deleted
	ID    string `json:"id,omitempty"` // of the bulk change
}
