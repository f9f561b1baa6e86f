package store

import (
	"context"
	"strings"
)

// A TagQuery asks how the links that are not deleted use their tags.
type TagQuery struct {
	Owner *Owner // nil for everyone's links
	// Newest, if set, asks only for a sample that is quick to take: the tags of at least
	// this many of the newest tagged links, or of all if there are fewer, with no Clicks.
	Newest int
}

// A TagCount is the number of links with a tag, and the sum of their Totals.
type TagCount struct {
	Links  int64
	Clicks Clicks
}

// Add counts one more link.
func (c *TagCount) Add(total Clicks) {
	c.Links++
	c.Clicks = c.Clicks.Plus(total)
}

// TagCounts holds a count for each tag.
type TagCounts map[string]*TagCount

// Of returns the count of a tag, which it adds if it is new. It keeps no reference to name.
func (counts TagCounts) Of(name string) *TagCount {
	count := counts[name]
	if count == nil {
		count = new(TagCount)
		counts[strings.Clone(name)] = count
	}
	return count
}

// Tags counts the links and clicks of each tag.
func (s *Store) Tags(ctx context.Context, q TagQuery) (TagCounts, error) {
	if q.Newest == 0 {
		s.FlushClicks(ctx)
	}
	return s.engine.Tags(ctx, q)
}
