package api

import (
	"strconv"
	"strings"
	"time"

	"shorten/store"
)

// An EventType says what has happened.
type EventType string

// The types of event.
const (
	LinkCreated  EventType = "link.created"
	LinkChanged  EventType = "link.changed"
	LinkDeleted  EventType = "link.deleted"
	LinkExpired  EventType = "link.expired"
	LinkUsedUp   EventType = "link.used_up"
	LinkDead     EventType = "link.dead"
	LinkAlive    EventType = "link.alive"
	LinkClicks   EventType = "link.clicks"
	BulkChanged  EventType = "bulk.changed"
	BulkImported EventType = "bulk.imported"
	BackupFailed EventType = "backup.failed"
	HookTest     EventType = "hook.test" // is sent only on request
)

// EventTypes lists the types that a hook can ask for.
func EventTypes() []EventType {
	return []EventType{
		LinkCreated, LinkChanged, LinkDeleted, LinkExpired, LinkUsedUp, LinkDead, LinkAlive, LinkClicks,
		BulkChanged, BulkImported, BackupFailed,
	}
}

// A HookFormat is the shape of the requests that a receiver takes.
type HookFormat string

// The formats. All but FormatJSON carry only an event's line of text.
const (
	FormatJSON    HookFormat = "json"
	FormatSlack   HookFormat = "slack"
	FormatDiscord HookFormat = "discord"
	FormatNtfy    HookFormat = "ntfy"
)

// HookFormats lists every format.
func HookFormats() []HookFormat {
	return []HookFormat{FormatJSON, FormatSlack, FormatDiscord, FormatNtfy}
}

// NewHook asks for a webhook.
type NewHook struct {
	URL    string      `json:"url"`
	Events []EventType `json:"events,omitempty"` // all of them if empty
	Format HookFormat  `json:"format,omitempty"` // recognised from URL if empty
}

// A Hook is a webhook. Its address is a secret, of which only the scheme and the
// host are shown. Its Secret is shown only when it is made.
type Hook struct {
	ID           uint64      `json:"id"`
	Origin       string      `json:"origin"`
	Events       []EventType `json:"events"` // empty for all
	Format       HookFormat  `json:"format"`
	CreatedAt    time.Time   `json:"created_at"`
	FailingSince *time.Time  `json:"failing_since"`
	Dropped      int64       `json:"dropped"`    // events that were given up
	Deliveries   []Delivery  `json:"deliveries"` // the last ones, newest first
	Secret       string      `json:"secret,omitempty"`
}

// EventNames returns the hook's events as text.
func (h Hook) EventNames() string {
	if len(h.Events) == 0 {
		return "all"
	}
	return JoinNames(h.Events)
}

// JoinNames lists names with commas.
func JoinNames[T ~string](names []T) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return strings.Join(texts, ", ")
}

// HookList is every webhook.
type HookList struct {
	Hooks []Hook `json:"hooks"`
}

// A Delivery is one attempt to send an event. It holds nothing of a link, and
// nothing that the receiver has written.
type Delivery struct {
	EventID string    `json:"event_id"`
	Type    EventType `json:"type"`
	At      time.Time `json:"at"`
	Attempt int       `json:"attempt"`
	Status  int       `json:"status,omitempty"` // of the answer, if there was one
	Error   string    `json:"error,omitempty"`  // empty if the event was taken
}

// An Event is what a hook with FormatJSON receives.
type Event struct {
	Type      EventType `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Text      string    `json:"text"` // one line of plain text
	Data      EventData `json:"data"`
}

// EventData has the parts that an event's type calls for.
type EventData struct {
	Link   *Link        `json:"link,omitempty"`
	By     string       `json:"by,omitempty"`
	Action store.Action `json:"action,omitempty"`
	Fields []Difference `json:"fields,omitempty"`
	Purged bool         `json:"purged,omitempty"` // the link has been erased, so only its codes are left
	Clicks *ClickCounts `json:"clicks,omitempty"`
	Bulk   *BulkTotals  `json:"bulk,omitempty"`
	Error  string       `json:"error,omitempty"`
}

// ClickCounts are the clicks between Since and an event's timestamp. The sums cover
// every link, even where there are too many to list.
type ClickCounts struct {
	Since     time.Time        `json:"since"`
	Clicks    int64            `json:"clicks"`
	BotClicks int64            `json:"bot_clicks"`
	Links     []LinkClickCount `json:"links"` // the busiest first
}

// A LinkClickCount is one link's part of ClickCounts.
type LinkClickCount struct {
	Code      string `json:"code"`
	ShortURL  string `json:"short_url"`
	Clicks    int64  `json:"clicks"`
	BotClicks int64  `json:"bot_clicks"`
}

// BulkTotals say what a bulk change or an import has done.
type BulkTotals struct {
	ID      string         `json:"id,omitempty"` // of the bulk change, which an import has only if it changed links
	Kind    store.BulkKind `json:"kind"`
	Created *int64         `json:"created,omitempty"` // of an import, unless a crash has ended it
	Changed int64          `json:"changed"`
	Done    bool           `json:"done"` // false if it was interrupted
}

// ParseHookID reads a hook's ID. The error does not repeat the text, which may be the hook's address.
func ParseHookID(text string) (uint64, error) {
	id, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, store.Refuse(store.ErrNotFound, "a webhook is named by its id, a number that `shorten hook ls` shows")
	}
	return id, nil
}
