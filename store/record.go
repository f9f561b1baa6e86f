package store

import (
	"hash/crc32"
	"slices"
	"strings"
	"time"
)

// A link's record is a byte of flags, the fields that every link has, the
// groups that the flags announce, tagged fields, and a checksum. Numbers are
// varints, and text has its length in front. The flags are all used, so a new
// field gets a tag in record_fields.go.
const (
	flagReusable = 1 << iota
	flagRenews
	flagDeleted
	flagGenerated // Generated equals Code
	flagLabels
	flagPast
	flagOptions
	flagLowersToASCII // a search for ASCII may match other bytes
)

// AppendRecord appends the link as both engines store it.
func (l *Link) AppendRecord(b []byte) []byte {
	created := second(l.AddedAt)
	generated := l.Generated == l.Code
	labels := l.Title != "" || len(l.Tags) > 0 || len(l.Aliases) > 0 || !generated && l.Generated != ""
	past := !l.CreatedAt.Equal(created) || !l.UpdatedAt.Equal(created) || l.Spent != 0 || l.Imported != Clicks{}
	options := !l.Plain()

	start := len(b)
	b = append(b, bit(l.Reusable, flagReusable)|bit(l.Renews, flagRenews)|bit(l.Deleted, flagDeleted)|
		bit(generated, flagGenerated)|bit(labels, flagLabels)|bit(past, flagPast)|bit(options, flagOptions)|
		bit(lowersToASCII(l.Code) || lowersToASCII(l.Title) || slices.ContainsFunc(l.Aliases, lowersToASCII), flagLowersToASCII))
	b = appendText(appendText(appendText(appendNumbers(b, int64(l.Owner)), l.Code), l.URL), l.CreatedBy)
	b = appendNumbers(b, int64(l.Domain), l.AddedAt.UnixMicro())
	if labels {
		b = appendTexts(appendTexts(appendText(appendText(b, l.Generated), l.Title), l.Tags), l.Aliases)
	}
	if past {
		b = appendNumbers(b, l.CreatedAt.Unix(), l.UpdatedAt.Unix(), l.Spent, l.Imported.People, l.Imported.Bots)
	}
	if options {
		b = appendOptions(b, &l.Options)
	}
	return seal(l.appendTaggedFields(b), start, l.ID)
}

// lowersToASCII looks for the two letters whose lower cases are i and k.
func lowersToASCII(text string) bool {
	return strings.Contains(text, "İ") || strings.Contains(text, "\u212A")
}

func appendOptions(b []byte, o *Options) []byte {
	b = appendNumbers(b, o.StartsAt.Unix(), o.ExpiresAt.Unix(), o.MaxClicks, int64(o.RedirectStatus),
		int64(bit(o.ForwardQuery, 1)), int64(bit(o.ForwardPath, 1)))
	b = appendNumbers(appendText(b, o.PasswordHash), int64(len(o.Rules)))
	for _, r := range o.Rules {
		b = appendTexts(appendTexts(appendTexts(appendTexts(b, r.OS), r.Device), r.Language), r.Country)
		b = appendText(b, r.URL)
	}
	return b
}

// ReadRecord sets l to the link that AppendRecord stored under id.
func (l *Link) ReadRecord(id uint64, record []byte) error {
	body, ok := unseal(record, id)
	if !ok || len(body) == 0 {
		return damaged("link number %d fails its checksum", id)
	}
	return l.readBody(id, string(body))
}

// RereadRecord is ReadRecord for a record that has passed it, and has stayed in
// memory since. The link shares its text, and so allocates only its lists.
func (l *Link) RereadRecord(id uint64, record string) error {
	return l.readBody(id, record[:len(record)-crc32.Size])
}

func (l *Link) readBody(id uint64, body string) error {
	flags, r := body[0], reader{rest: body[1:]}
	*l = Link{ID: id, Reusable: flags&flagReusable != 0, Renews: flags&flagRenews != 0, Deleted: flags&flagDeleted != 0}
	l.Owner, l.Code, l.URL, l.CreatedBy = Owner(r.number()), r.text(), r.text(), r.text()
	l.Domain, l.AddedAt = DomainID(r.number()), time.UnixMicro(r.number()).UTC()
	l.CreatedAt = second(l.AddedAt)
	l.UpdatedAt = l.CreatedAt
	if flags&flagGenerated != 0 {
		l.Generated = l.Code
	}
	if flags&flagLabels != 0 {
		l.Generated, l.Title, l.Tags, l.Aliases = r.text(), r.text(), r.texts(), r.texts()
	}
	if flags&flagPast != 0 {
		l.CreatedAt, l.UpdatedAt, l.Spent, l.Imported = r.time(), r.time(), r.number(), Clicks{r.number(), r.number()}
	}
	if flags&flagOptions != 0 {
		l.StartsAt, l.ExpiresAt, l.MaxClicks, l.RedirectStatus = r.time(), r.time(), r.number(), int(r.number())
		l.ForwardQuery, l.ForwardPath, l.PasswordHash = r.number() != 0, r.number() != 0, r.text()
		for range r.count() {
			rule := Rule{OS: r.texts(), Device: r.texts(), Language: r.texts(), Country: r.texts(), URL: r.text()}
			rule.Deny = rule.URL == ""
			l.Rules = append(l.Rules, rule)
		}
	}
	if r.failed || !l.readTaggedFields(r.rest) {
		return damaged("link number %d is malformed", id)
	}
	return nil
}

func bit(set bool, mask byte) byte {
	if set {
		return mask
	}
	return 0
}

func second(t time.Time) time.Time { return time.Unix(t.Unix(), 0).UTC() }
