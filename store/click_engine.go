package store

import (
	"context"
)

// A ClickEngine is the part of an Engine that stores clicks. When Modify purges a
// link, the engine erases the link's destinations from its clicks, and it leaves
// them out of the batches that come later.
type ClickEngine interface {
	// AddClicks counts a batch. After an error the same batch is offered
	// again, before any other, and must count once.
	AddClicks(ctx context.Context, batch *ClickBatch) error
	// Total returns all the clicks of a link.
	Total(ctx context.Context, link uint64) (Clicks, error)
	// Rollups visits records of Rollups that together hold each click of the links
	// on the days first to last, once. They come in any order, may hold other
	// links too, and last only until visit returns.
	Rollups(ctx context.Context, links LinkSet, first, last Day, visit func(day Day, data []byte) error) error
	// Summaries visits what format 1 stored of the links on the days first to
	// last. The nil set includes AllLinks. A link's day may come in several parts.
	Summaries(ctx context.Context, links LinkSet, first, last Day, visit func(link uint64, day Day, s Summary) error) error
	// LinksByID returns those of some links that exist, without their Total.
	LinksByID(ctx context.Context, ids []uint64) ([]Link, error)
}
