package store

// PageBytes bounds the Size of the links or changes on a page. One link can
// take 2 MB, so their number alone does not bound the memory of a list.
const PageBytes = 4 << 20

// The memory of a value, apart from the text that it points to, rounded up.
const (
	linkOverhead = 512
	ruleOverhead = 128
	textOverhead = 16
)

// Size returns about how many bytes the link takes in memory. It is never less
// than the length of its record.
func (l *Link) Size() int {
	size := linkOverhead + len(l.Code) + len(l.Generated) + len(l.URL) + len(l.Title) + len(l.CreatedBy) +
		len(l.PasswordHash) + len(l.Origin) + len(l.UnknownFields) + sizeOfTexts(l.Aliases, l.Tags) + extrasCodec.Size(&l.Extras)
	for _, r := range l.Rules {
		size += ruleOverhead + len(r.URL) + sizeOfTexts(r.OS, r.Device, r.Language, r.Country)
	}
	return size
}

func sizeOfTexts(lists ...[]string) (size int) {
	for _, list := range lists {
		for _, text := range list {
			size += textOverhead + len(text)
		}
	}
	return size
}

// Size returns the Size of the links that the change holds.
func (c *Change) Size() (size int) {
	for _, l := range []*Link{c.Before, c.After} {
		if l != nil {
			size += l.Size()
		}
	}
	return size
}

// SizeOf returns the sum of the links' sizes.
func SizeOf(links []Link) (size int) {
	for i := range links {
		size += links[i].Size()
	}
	return size
}
