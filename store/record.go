package store

import (
	"hash/crc32"
	"slices"
	"time"

	"shorten/store/internal/record"
)

// AppendRecord appends the link as both engines store it.
func (l *Link) AppendRecord(b []byte) []byte {
	created := second(l.AddedAt)
	generated := l.Generated == l.Code
	labels := l.Title != "" || len(l.Tags) > 0 || len(l.Aliases) > 0 || !generated && l.Generated != ""
	past := !l.CreatedAt.Equal(created) || !l.UpdatedAt.Equal(created) || l.Spent != 0 || l.Imported != Clicks{}
	options := l.hasUntagged()

	start := len(b)
	b = append(b, record.Bit(l.Reusable, record.FlagReusable)|record.Bit(l.Renews, record.FlagRenews)|record.Bit(l.Deleted, record.FlagDeleted)|
		record.Bit(generated, record.FlagGenerated)|record.Bit(labels, record.FlagLabels)|record.Bit(past, record.FlagPast)|record.Bit(options, record.FlagOptions)|
		record.Bit(record.LowersToASCII(l.Code) || record.LowersToASCII(l.Title) || slices.ContainsFunc(l.Aliases, record.LowersToASCII), record.FlagLowersToASCII))
	b = record.AppendText(record.AppendText(record.AppendText(record.AppendNumbers(b, int64(l.Owner)), l.Code), l.URL), l.CreatedBy)
	b = record.AppendNumbers(b, int64(l.Domain), l.AddedAt.UnixMicro())
	if labels {
		b = record.AppendTexts(record.AppendTexts(record.AppendText(record.AppendText(b, l.Generated), l.Title), l.Tags), l.Aliases)
	}
	if past {
		b = record.AppendNumbers(b, l.CreatedAt.Unix(), l.UpdatedAt.Unix(), l.Spent, l.Imported.People, l.Imported.Bots)
	}
	if options {
		b = appendOptions(b, &l.Options)
	}
	return record.AppendChecksum(l.appendTaggedFields(b), start, l.ID)
}

func appendOptions(b []byte, o *Options) []byte {
	b = record.AppendNumbers(b, o.StartsAt.Unix(), o.ExpiresAt.Unix(), o.MaxClicks, int64(o.RedirectStatus),
		int64(record.Bit(o.ForwardQuery, 1)), int64(record.Bit(o.ForwardPath, 1)))
	b = record.AppendNumbers(record.AppendText(b, o.PasswordHash), int64(len(o.Rules)))
	for _, r := range o.Rules {
		b = record.AppendTexts(record.AppendTexts(record.AppendTexts(record.AppendTexts(b, r.OS), r.Device), r.Language), r.Country)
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

// RereadRecord is ReadRecord for a record that has passed it, and has stayed in
// memory since. The link shares its text, and so allocates only its lists.
func (l *Link) RereadRecord(id uint64, data string) error {
	return l.readBody(id, data[:len(data)-crc32.Size])
}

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
			rule.Deny = rule.URL == ""
			l.Rules = append(l.Rules, rule)
		}
	}
	if r.Failed || !l.readTaggedFields(r.Rest) {
		return Damagedf("link number %d is malformed", id)
	}
	return nil
}

func second(t time.Time) time.Time { return time.Unix(t.Unix(), 0).UTC() }
