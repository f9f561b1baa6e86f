// Package api holds the wire types of the JSON API, and its client.
package api

import (
	"encoding/json"
	"time"

	"shorten/store"
)

// A Link is a short link as the API shows it.
type Link struct {
	Code           string       `json:"code"`
	ShortURL       string       `json:"short_url"`
	URL            string       `json:"url"`
	Domain         string       `json:"domain"`
	Aliases        []string     `json:"aliases"`
	Title          string       `json:"title"`
	Tags           []string     `json:"tags"`
	CreatedAt      time.Time    `json:"created_at"`
	UpdatedAt      time.Time    `json:"updated_at"`
	CreatedBy      string       `json:"created_by"`
	Owner          string       `json:"owner,omitempty"` // a user's name; empty if no user owns it
	StartsAt       *time.Time   `json:"starts_at"`
	ExpiresAt      *time.Time   `json:"expires_at"`
	MaxClicks      *int64       `json:"max_clicks"`
	HasPassword    bool         `json:"has_password"`
	RedirectStatus *int         `json:"redirect_status"`
	ForwardQuery   bool         `json:"forward_query"`
	ForwardPath    bool         `json:"forward_path"`
	Rules          []store.Rule `json:"rules"`
	Clicks         int64        `json:"clicks"`
	BotClicks      int64        `json:"bot_clicks"`
	State          store.State  `json:"state"`
	Check          Check        `json:"check,omitzero"` // An export leaves it out.
	store.Extras

	// These are for a Ref. Over HTTP the version travels as the ETag.
	ID      uint64 `json:"-"`
	Version string `json:"-"`

	OwnerID store.Owner `json:"-"` // tells the pages who may change the link
}

// An Undone is a link after an undo.
type Undone struct {
	Link
	// LostCodes could not return, since they lead to other links now.
	LostCodes []string `json:"lost_codes,omitempty"`
}

// A Record is a link as it is exported and imported. On import, HasPassword
// without a PasswordHash locks the link until its owner sets a password, and
// of the states only deleted has an effect.
type Record struct {
	Link
	PasswordHash string `json:"password_hash,omitempty"`
}

// A Ref names a link by one of its codes. An empty Domain is the default one.
type Ref struct {
	Domain, Code string
	// These two are optional. They make an operation fail with store.ErrStale if the
	// code has passed to another link, or if the link has changed.
	ID      uint64
	Version string
	// IsSlug is set if a new link would get Code as its slug, which may look like a short URL.
	IsSlug bool `json:"-"`
}

// An Outcome is what became of one link of a batch.
type Outcome struct {
	Link    *Link    `json:"link,omitempty"`
	Created bool     `json:"created"`
	Problem *Problem `json:"problem,omitempty"`
}

// A Tag is a tag and the number of links that carry it.
type Tag struct {
	Name      string `json:"name"`
	Links     int64  `json:"links"`
	Clicks    int64  `json:"clicks"`
	BotClicks int64  `json:"bot_clicks"`
}

// TagList is every tag, by name.
type TagList struct {
	Tags []Tag `json:"tags"`
}

// MaxBatch is how many links one request may create.
const MaxBatch = 1000

// A Batch asks for many links at once.
type Batch struct {
	Links BatchLinks `json:"links"`
}

// BatchLinks are at most MaxBatch.
type BatchLinks []Fields

// UnmarshalJSON implements json.Unmarshaler.
func (b *BatchLinks) UnmarshalJSON(data []byte) error {
	if length(data) > MaxBatch {
		return store.Invalid("links", "a batch has at most %d links", MaxBatch)
	}
	return json.Unmarshal(data, (*[]Fields)(b))
}

// BatchOutcomes answers a Batch, in its order.
type BatchOutcomes struct {
	Outcomes []Outcome `json:"outcomes"`
}
