package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"
)

// A BulkKind says which operation a bulk change was. It is all that is stored of
// the request, whose text would outlast the purge of a link.
type BulkKind string

// The kinds of bulk change.
const (
	BulkPatch     BulkKind = "patch"
	BulkReplace   BulkKind = "replace"
	BulkRenameTag BulkKind = "rename_tag"
	BulkRemoveTag BulkKind = "remove_tag"
	BulkDelete    BulkKind = "delete"
	BulkRestore   BulkKind = "restore"
	BulkImport    BulkKind = "import"
	BulkUndo      BulkKind = "undo"
)

// A BulkInfo is what is stored of a bulk change, apart from the changes of its links.
type BulkInfo struct {
	ID     BulkID    `json:"id"`
	Kind   BulkKind  `json:"kind"`
	At     time.Time `json:"at"`
	By     string    `json:"by"`
	Owner  Owner     `json:"owner"` // of the actor
	Undoes BulkID    `json:"undoes,omitempty"`
	Done   bool      `json:"done"` // false while it runs, and if it was interrupted
	// Changed counts its changes, those that a purge has erased included.
	Changed int64 `json:"-"`
}

func bulks() Collection[BulkInfo] { return Collection[BulkInfo]{Name: "bulks"} }

// unfinishedBulks leads from the hash of a request to the bulk change that it began.
func unfinishedBulks() Collection[BulkInfo] { return Collection[BulkInfo]{Name: "unfinished_bulks"} }

// resumableFor is how long the same request goes on with an interrupted bulk change.
const resumableFor = 24 * time.Hour

// A BulkRequest describes a bulk change that is about to start.
type BulkRequest struct {
	Kind   BulkKind
	Undoes BulkID
	// Identity is equal for two requests that ask for the same thing.
	Identity []byte
	DryRun   bool
}

// A Bulk changes many links under one ID and one entry of the audit list. Each link
// gets a Change in its history, in the commit that alters it, so whatever is done
// at a crash can be undone. A Bulk is for one goroutine.
type Bulk struct {
	store   *Store
	who     Actor
	info    BulkInfo // with no ID until there is something to change
	request string   // its key among the unfinishedBulks
	dryRun  bool
	lastRun changeRun
}

// StartBulk starts a bulk change, or resumes the one that the same request of the
// same actor left unfinished. It stores nothing yet.
func (s *Store) StartBulk(ctx context.Context, who Actor, request BulkRequest) (*Bulk, error) {
	if err := who.Check(); err != nil {
		return nil, err
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %q %d %s", who.Name, who.Owner, request.Kind, request.Undoes, request.Identity))
	b := &Bulk{store: s, who: who, request: hex.EncodeToString(sum[:16]), dryRun: request.DryRun}
	var err error
	b.info, err = unfinishedBulks().GetOrZero(ctx, s.Records(), b.request)
	if time.Since(b.info.At) > resumableFor {
		b.info = BulkInfo{Kind: request.Kind, By: who.Name, Owner: who.Owner, Undoes: request.Undoes}
	}
	return b, err
}

// ID is zero until there is something to change, unless the bulk change was resumed.
func (b *Bulk) ID() BulkID { return b.info.ID }

// begin gives the bulk change its ID and its entry in the audit list, unless it has them.
func (b *Bulk) begin(ctx context.Context) error {
	if b.info.ID != 0 {
		return nil
	}
	info := b.info
	info.ID, info.At = newBulkID(), now()
	err := b.store.Update(ctx, func(tx *Tx) error {
		bulks().Put(tx, info.ID.String(), info)
		unfinishedBulks().Put(tx, b.request, info)
		tx.Audit(b.who, ActionBulk, "")
		tx.change.Bulk = info.ID
		return nil
	})
	if err == nil {
		b.info = info
	}
	return err
}

// Finish records that the bulk change has reached its end.
func (b *Bulk) Finish(ctx context.Context) error {
	if b.dryRun || b.info.ID == 0 {
		return nil
	}
	b.info.Done = true
	return b.store.Update(ctx, func(tx *Tx) error {
		bulks().Put(tx, b.info.ID.String(), b.info)
		unfinishedBulks().Delete(tx, b.request)
		return nil
	})
}

// BulkInfo returns a bulk change, or fails with ErrNotFound. Only admins and
// those who share its actor's links learn of it.
func (s *Store) BulkInfo(ctx context.Context, who Actor, id BulkID) (BulkInfo, error) {
	if err := who.Check(); err != nil {
		return BulkInfo{}, err
	}
	info, err := bulks().GetOrZero(ctx, s.Records(), id.String())
	if err != nil {
		return BulkInfo{}, err
	}
	if info.ID == 0 || !who.Controls(&Link{Owner: info.Owner}) {
		return BulkInfo{}, noSuchBulk(id.String())
	}
	for run, err := range changeRuns().All(ctx, s.Records(), runPrefix(id)) {
		if err != nil {
			return BulkInfo{}, err
		}
		info.Changed += int64(run.Value.Last - run.Value.First + 1)
	}
	return info, nil
}
