package store

import (
	"context"
	"crypto/rand"

	"shorten/encode"
)

// An Engine stores links, their changes and clicks, and keyed records. Where it
// needs a decision it asks a method of Link or Query. A write is durable when its
// method returns. Insert and Modify store what the RecorderOf their context writes
// in the same commit as the link. Package storetest checks the contract.
type Engine interface {
	// Codes returns what the engine was created with.
	Codes() Codes

	// Find returns the link in a domain that Has code, or ErrNotFound.
	Find(ctx context.Context, domain DomainID, code string) (Link, error)
	// Resolve is Find for redirects: an edit made on another node may take a
	// second to show. A new link shows at once. In an outage it may fail with
	// ErrUnconfirmed, which lets the search go on to a link that is cached.
	Resolve(ctx context.Context, domain DomainID, code string) (Link, error)
	// Similar returns the links in a domain with a slug that has code's Fold.
	Similar(ctx context.Context, domain DomainID, code string) ([]Link, error)
	// List returns the first q.Limit links that q Matches and Admits, in its
	// order, with their Total.
	List(ctx context.Context, q Query) ([]Link, error)
	// Tags counts the tags of the links that q selects.
	Tags(ctx context.Context, q TagQuery) (TagCounts, error)

	// Count returns the number of links, deleted ones included, and the sum of their Totals.
	Count(ctx context.Context) (links int, clicks Clicks, err error)
	// Imported returns the sum of all links' Imported clicks, without reading the links.
	Imported(ctx context.Context) (Clicks, error)

	// Insert stores new links in order, and gives each its ID. A link with no
	// Code gets, as Code and Generated, that of the next number whose code no
	// link has. A link is left out, with a Clash at its index, if another has its
	// Origin, if it Repeats one that it MayReuse, or if another in its domain Has
	// one of its codes. Only the last kind of Clash has a Code. A link that Repeats
	// one that it may not reuse is stored as not Reusable. After an error any of
	// the links may be stored.
	Insert(ctx context.Context, links []*Link) ([]*Clash, error)
	// Clashes returns the stored links that would keep each link out of an Insert.
	Clashes(ctx context.Context, links []*Link) ([]*Clash, error)
	// Modify calls edit on a link that nothing else can change meanwhile, and
	// stores the result with the Change, if edit returns one. It fails with a
	// *Clash if a code that is new to the link is taken. When a link becomes
	// Purged, its earlier changes are erased. If that fails half-way, the next
	// Modify of the link finishes it.
	Modify(ctx context.Context, id uint64, edit func(*Link) (*Change, error)) (Link, error)
	// ModifyAll is Modify for many links in one commit. It returns, for each link,
	// why it was refused or nil. After an error either all the others are stored, or none.
	ModifyAll(ctx context.Context, m Modification) (refusals []error, err error)
	// Changes returns up to limit changes, newest first: of one link, or of
	// everything if link is 0; with IDs below before, unless that is 0.
	Changes(ctx context.Context, link, before uint64, limit int) ([]Change, error)

	ClickEngine

	// The RecordReader reads the newest records of every Collection.
	RecordReader
	// RecordCache returns this node's copy of the records whose keys are IsCached.
	// A write shows in it when its method returns, or within a second if another
	// node made it. It keeps its records in an outage.
	RecordCache() *RecordCache
	// UpdateRecords calls update while no other call of it runs on any node, and
	// stores what it returns in one commit. It may call update again.
	UpdateRecords(ctx context.Context, update RecordUpdate) error

	Close() error
}

// Codes says how numbers become codes. It is fixed when a store is created.
type Codes struct {
	Length int    `json:"length"` // 0 for plain codes
	Secret []byte `json:"secret"`
}

// NewCodes returns Codes with a new secret. With the length 0 they are plain.
func NewCodes(length int) Codes {
	secret := make([]byte, 16)
	rand.Read(secret)
	return Codes{Length: length, Secret: secret}
}

// Codec returns the mapping that c describes.
func (c Codes) Codec() (encode.Codec, error) {
	if c.Length == 0 {
		return encode.Codec{}, nil
	}
	return encode.Scrambled(c.Secret, c.Length)
}
