package store

import (
	"time"

	"shorten/store/internal/record"
)

// An Action is a kind of change.
type Action string

// The kinds of change. A creation is not stored, but read off its link.
const (
	ActionCreate    Action = "create"
	ActionEdit      Action = "edit"
	ActionRenew     Action = "renew"
	ActionDelete    Action = "delete"
	ActionPurge     Action = "purge"
	ActionUndo      Action = "undo"
	ActionBulk      Action = "bulk" // stands in the audit list for the changes of a Bulk
	ActionAddKey    Action = "add_key"
	ActionRevokeKey Action = "revoke_key"

	ActionAddHook    Action = "add_hook"
	ActionRemoveHook Action = "remove_hook"
)

// Revokes reports whether the action ends somebody's access. A restore keeps such
// changes in the audit list, as it keeps their effect.
func (a Action) Revokes() bool {
	switch a {
	case ActionRevokeKey, ActionRotateKey, ActionRemoveUser, ActionRemovePasskey, ActionUnshare, ActionRemoveHook:
		return true
	}
	return false
}

// A Change says who did what, and when.
type Change struct {
	ID     uint64 // given by the engine; for one link, higher is later
	At     time.Time
	By     string
	Action Action
	Undoes uint64 // the change that an undo took back
	Bulk   BulkID // the bulk change that it is part of, or stands for, if any
	Key    string // the name of the key, if one was changed
	Link   uint64 // 0 if a key was changed
	Before *Link  // nil for a creation or a purge
	After  *Link

	Differences []Difference // what changed, where the subject is no link
}

// A Difference is one field before and after a change, as text. Empty is not set.
type Difference struct{ Field, From, To string }

// AppendRecord appends the change, without its ID, as both engines store it.
func (c *Change) AppendRecord(b []byte) []byte {
	start := len(b)
	b = record.AppendNumbers(b, c.At.UnixMicro(), int64(c.Undoes), int64(c.Link))
	b = record.AppendText(record.AppendText(record.AppendText(b, c.By), string(c.Action)), c.Key)
	for _, l := range []*Link{c.Before, c.After} {
		var data []byte
		if l != nil {
			data = l.AppendRecord(nil)
		}
		b = record.AppendText(b, string(data))
	}
	if c.Bulk != 0 || len(c.Differences) > 0 {
		b = record.AppendNumbers(b, int64(c.Bulk))
	}
	for _, d := range c.Differences {
		b = record.AppendText(record.AppendText(record.AppendText(b, d.Field), d.From), d.To)
	}
	return record.AppendChecksum(b, start, 0)
}

// ReadRecord sets c to the change that AppendRecord stored under id.
func (c *Change) ReadRecord(id uint64, data []byte) error {
	body, ok := record.VerifyChecksum(data, 0)
	r := record.Reader{Rest: string(body)}
	*c = Change{
		ID: id, At: time.UnixMicro(r.Number()).UTC(), Undoes: uint64(r.Number()), Link: uint64(r.Number()),
		By: r.Text(), Action: Action(r.Text()), Key: r.Text(),
	}
	for _, l := range []**Link{&c.Before, &c.After} {
		if text := r.Text(); text != "" {
			*l = new(Link)
			ok = ok && (*l).ReadRecord(c.Link, []byte(text)) == nil
		}
	}
	if r.Rest != "" {
		c.Bulk = BulkID(r.Number())
	}
	for r.Rest != "" {
		c.Differences = append(c.Differences, Difference{Field: r.Text(), From: r.Text(), To: r.Text()})
	}
	if !ok || !r.Done() {
		return Damagedf("change number %d fails its checksum", id)
	}
	return nil
}
