package service

import (
	"context"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// History returns a link's newest changes, and its creation. The rest are in the audit list.
func (s *Service) History(ctx context.Context, who Caller, ref api.Ref) (api.ChangePage, error) {
	l, err := s.find(ctx, who, ref)
	if err != nil {
		return api.ChangePage{}, err
	}
	var page api.ChangePage
	size := 0
	err = s.store.History(ctx, &l, func(c store.Change) {
		if len(page.Changes) < api.MaxLimit && size < store.PageBytes || c.Action == store.ActionCreate {
			shown := s.showChange(c)
			size += detach(&shown)
			page.Changes = append(page.Changes, shown)
		}
	})
	return page, err
}

// detach copies a change's strings, and returns their total length. The originals point
// into the records that they were read from, and would keep those in memory.
func detach(c *api.Change) (size int) {
	texts := []*string{&c.By, (*string)(&c.Action), &c.Key, &c.Code}
	for i := range c.Fields {
		texts = append(texts, &c.Fields[i].From, &c.Fields[i].To)
	}
	for _, text := range texts {
		*text = strings.Clone(*text)
		size += len(*text)
	}
	return size
}

// Audit returns a page of all changes of links and keys, newest first.
func (s *Service) Audit(ctx context.Context, who Caller, cursor string, limit int) (page api.ChangePage, err error) {
	if err := who.NeedAdmin(); err != nil {
		return page, err
	}
	var mark store.AuditMark
	if cursor != "" && !readCursor(cursor, &mark) {
		return page, errBadCursor
	}
	if limit, err = pageSize(limit); err != nil {
		return page, err
	}
	changes, next, err := s.store.Audit(ctx, mark, limit)
	page.Changes = make([]api.Change, len(changes))
	for i, c := range changes {
		page.Changes[i] = s.showChange(c)
		if c.Action == store.ActionBulk {
			if err := s.completeBulkEntry(ctx, who, c.Bulk, &page.Changes[i]); err != nil {
				return api.ChangePage{}, err
			}
		}
	}
	if next != nil {
		page.Next = writeCursor(next)
	}
	return page, err
}

// completeBulkEntry completes the audit entry of a bulk change. One of its links shows what
// was done: the request itself is not stored, since it would outlast a purge.
func (s *Service) completeBulkEntry(ctx context.Context, who Caller, id store.BulkID, entry *api.Change) error {
	info, err := s.store.BulkInfo(ctx, who.Actor, id)
	if err != nil {
		return err
	}
	entry.Bulk = new(summaryOf(info))
	for c, err := range s.store.BulkChanges(ctx, id, 0) {
		if err == nil {
			entry.Bulk.Example = new(s.bulkLink(c.Before, c.After))
		}
		return err
	}
	return nil
}

func (s *Service) showChange(c store.Change) api.Change {
	shown := api.Change{At: c.At.Truncate(time.Second), By: c.By, Action: c.Action, Key: c.Key, Fields: []api.Difference{}}
	for _, d := range c.Differences {
		shown.Fields = append(shown.Fields, api.Difference(d))
	}
	if c.After != nil {
		shown.Code, shown.BulkID = c.After.Code, c.Bulk.String()
		shown.ShortURL = s.config.Domains.ByID(c.After.Domain).ShortURL(c.After.Code)
	}
	if c.After != nil && c.Action != store.ActionPurge {
		shown.Fields = s.differences(new(orZero(c.Before)), c.After)
	}
	return shown
}

// differences lists the settings that differ between two versions of a link. A new
// password is reported only as "changed".
func (s *Service) differences(before, after *store.Link) []api.Difference {
	differences := []api.Difference{}
	old := new(s.show(before)).Settings()
	for i, setting := range new(s.show(after)).Settings() {
		d := api.Difference{Field: setting.Field, From: old[i].Text, To: setting.Text}
		if d.Field == "password" && d.From == d.To && before.PasswordHash != after.PasswordHash {
			d.To = "changed"
		}
		if d.From != d.To {
			differences = append(differences, d)
		}
	}
	// A creation has no owner before it, and names its maker already.
	if before.ID != 0 && before.Owner != after.Owner {
		differences = append(differences, api.Difference{Field: "owner", From: s.NameOf(before.Owner), To: s.NameOf(after.Owner)})
	}
	if before.Deleted != after.Deleted {
		differences = append(differences, api.Difference{
			Field: "state", From: string(before.State(after.UpdatedAt)), To: string(after.State(after.UpdatedAt)),
		})
	}
	return differences
}
