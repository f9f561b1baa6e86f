package store

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Position is a link's place in an order: by Number from high to low, then by
// the bytes of Text, then by ID from high to low.
type Position struct {
	Number int64  `json:"n,omitempty"`
	Text   string `json:"t,omitempty"`
	ID     uint64 `json:"id"`
}

// Position returns the link's place in an order.
func (l *Link) Position(sort Sort) Position {
	p := l.RawPosition(sort)
	p.Text = strings.ToLower(cutSortText(p.Text))
	return p
}

// RawPosition is Position with the text as the link has it, for CompareRaw.
func (l *Link) RawPosition(sort Sort) Position {
	p := Position{ID: l.ID}
	switch sort {
	case ByClicks, ByVisits:
		p.Number = sort.Count(l.Total)
	case ByCreated:
		p.Number = l.CreatedAt.Unix()
	case ByCode:
		p.Text = l.Code
	case ByTitle:
		p.Text = l.Title
	case ByURL:
		p.Text = l.URL
	default:
		p.Number = l.AddedAt.UnixMicro()
	}
	return p
}

// longestSortText bounds the text of a Position, because that travels in cursors.
const longestSortText = 120

func cutSortText(text string) string {
	end := min(len(text), longestSortText)
	for 0 < end && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// Compare is negative if a comes before b.
func (q *Query) Compare(a, b Position) int { return q.compare(a, b, strings.Compare(a.Text, b.Text)) }

// CompareRaw is Compare for a RawPosition and a Position. It lowers only the
// letters that it needs, which makes it many times quicker than Link.Position.
func (q *Query) CompareRaw(raw, p Position) int {
	return q.compare(raw, p, compareLowered(cutSortText(raw.Text), p.Text))
}

func (q *Query) compare(a, b Position, textOrder int) int {
	order := textOrder
	if a.Number != b.Number {
		order = cmp.Compare(b.Number, a.Number)
	} else if order == 0 {
		order = cmp.Compare(b.ID, a.ID)
	}
	if q.Reverse {
		return -order
	}
	return order
}

// compareLowered compares the lower case of text with a text that is in lower case.
func compareLowered(text, lower string) int {
	for text != "" && lower != "" {
		a, aBytes := utf8.DecodeRuneInString(text)
		b, bBytes := utf8.DecodeRuneInString(lower)
		if a != b && unicode.ToLower(a) != b {
			return cmp.Compare(unicode.ToLower(a), b)
		}
		text, lower = text[aBytes:], lower[bBytes:]
	}
	return len(text) - len(lower)
}
