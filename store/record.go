package store

import (
	"hash/crc32"
	"slices"
	"time"

	"shorten/store/internal/record"
)

// AppendRecord appends the link in the binary form that bbolt and PostgreSQL both
// store. Package record describes the layout. The ID is not written, but the
// checksum covers it.
func (l *Link) AppendRecord(b []byte) []byte {
	start := len(b)
	flags := l.recordFlags()
	b = append(b, flags)
	b = record.AppendNumbers(b, int64(l.Owner))
	b = record.AppendText(b, l.Code)
	b = record.AppendText(b, l.URL)
	b = record.AppendText(b, l.CreatedBy)
	b = record.AppendNumbers(b, int64(l.Domain), l.AddedAt.UnixMicro())
	if flags&record.FlagLabels != 0 {
		b = record.AppendText(b, l.Generated)
		b = record.AppendText(b, l.Title)
		b = record.AppendTexts(b, l.Tags)
		b = record.AppendTexts(b, l.Aliases)
	}
	if flags&record.FlagPast != 0 {
		b = record.AppendNumbers(b, l.CreatedAt.Unix(), l.UpdatedAt.Unix(), l.Spent, l.Imported.People, l.Imported.Bots)
	}
	if flags&record.FlagOptions != 0 {
		b = appendOptions(b, &l.Options)
	}
	b = l.appendTaggedFields(b)
	return record.AppendChecksum(b, start, l.ID)
}

// recordFlags returns the first byte of the link's record. A group of fields is
// announced, and written, only if it differs from what readBody assumes without it.
func (l *Link) recordFlags() byte {
	codeIsGenerated := l.Generated == l.Code
	hasOtherGenerated := !codeIsGenerated && l.Generated != ""
	hasLabels := l.Title != "" || len(l.Tags) > 0 || len(l.Aliases) > 0 || hasOtherGenerated
	added := second(l.AddedAt)
	hasPast := !l.CreatedAt.Equal(added) || !l.UpdatedAt.Equal(added) || l.Spent != 0 || l.Imported != Clicks{}
	lowersToASCII := record.LowersToASCII(l.Code) || record.LowersToASCII(l.Title) || slices.ContainsFunc(l.Aliases, record.LowersToASCII)

	return record.Bit(l.Reusable, record.FlagReusable) |
		record.Bit(l.Renews, record.FlagRenews) |
		record.Bit(l.Deleted, record.FlagDeleted) |
		record.Bit(codeIsGenerated, record.FlagGenerated) |
		record.Bit(hasLabels, record.FlagLabels) |
		record.Bit(hasPast, record.FlagPast) |
		record.Bit(l.hasUntagged(), record.FlagOptions) |
		record.Bit(lowersToASCII, record.FlagLowersToASCII)
}

// appendOptions appends the options that have a fixed place in the record. The
// Extras are written later, as tagged fields.
func appendOptions(b []byte, o *Options) []byte {
	b = record.AppendNumbers(b, o.StartsAt.Unix(), o.ExpiresAt.Unix(), o.MaxClicks, int64(o.RedirectStatus),
		int64(record.Bit(o.ForwardQuery, 1)), int64(record.Bit(o.ForwardPath, 1)))
	b = record.AppendText(b, o.PasswordHash)
	b = record.AppendNumbers(b, int64(len(o.Rules)))
	for _, r := range o.Rules {
		b = record.AppendTexts(b, r.OS)
		b = record.AppendTexts(b, r.Device)
		b = record.AppendTexts(b, r.Language)
		b = record.AppendTexts(b, r.Country)
		b = record.AppendText(b, r.URL)
	}
	return b
}

// ReadRecord sets l to the link that AppendRecord stored under id.
func (l *Link) ReadRecord(id uint64, data []byte) error {
	body, ok := record.VerifyChecksum(data, id)
	if !ok || len(body) == 0 {
		return Damagedf("link number %d fails its checksum", id)
	}
	return l.readBody(id, string(body))
}

// RereadRecord is like ReadRecord, but does not verify the checksum. It is for a record
// that ReadRecord has accepted and that has stayed in memory since. The link's
// strings point into data, so only its lists are allocated.
func (l *Link) RereadRecord(id uint64, data string) error {
	return l.readBody(id, data[:len(data)-crc32.Size])
}

// readBody decodes a record without its checksum. Each call of r takes the next
// field, so the calls must stay in the order in which AppendRecord writes.
func (l *Link) readBody(id uint64, body string) error {
	flags, r := body[0], record.Reader{Rest: body[1:]}
	*l = Link{ID: id, Reusable: flags&record.FlagReusable != 0, Renews: flags&record.FlagRenews != 0, Deleted: flags&record.FlagDeleted != 0}
	l.Owner, l.Code, l.URL, l.CreatedBy = Owner(r.Number()), r.Text(), r.Text(), r.Text()
	l.Domain, l.AddedAt = DomainID(r.Number()), time.UnixMicro(r.Number()).UTC()
	l.CreatedAt = second(l.AddedAt)
	l.UpdatedAt = l.CreatedAt
	if flags&record.FlagGenerated != 0 {
		l.Generated = l.Code
	}
	if flags&record.FlagLabels != 0 {
		l.Generated, l.Title, l.Tags, l.Aliases = r.Text(), r.Text(), r.Texts(), r.Texts()
	}
	if flags&record.FlagPast != 0 {
		l.CreatedAt, l.UpdatedAt, l.Spent, l.Imported = r.Time(), r.Time(), r.Number(), Clicks{r.Number(), r.Number()}
	}
	if flags&record.FlagOptions != 0 {
		l.StartsAt, l.ExpiresAt, l.MaxClicks, l.RedirectStatus = r.Time(), r.Time(), r.Number(), int(r.Number())
		l.ForwardQuery, l.ForwardPath, l.PasswordHash = r.Number() != 0, r.Number() != 0, r.Text()
		for range r.Count() {
			rule := Rule{OS: r.Texts(), Device: r.Texts(), Language: r.Texts(), Country: r.Texts(), URL: r.Text()}
			rule.Deny = rule.URL == "" // Deny is not stored: only such a rule has no URL.
			l.Rules = append(l.Rules, rule)
		}
	}
	if r.Failed || !l.readTaggedFields(r.Rest) {
		return Damagedf("link number %d is malformed", id)
	}
	return nil
}

// second returns t in UTC, truncated to a whole second.
func second(t time.Time) time.Time { return time.Unix(t.Unix(), 0).UTC() }
