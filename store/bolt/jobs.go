package bolt

import (
	"context"
	"time"

	"shorten/internal/worker"
)

const upkeepInterval = 10 * time.Second

// Jobs implements store.Maintained.
func (f *File) Jobs() []worker.Job {
	renewed := false
	renewOnce := func(ctx context.Context) error {
		if renewed {
			return nil
		}
		err := f.renewBlockIndexes(ctx)
		renewed = err == nil
		return err
	}
	removeOldDrafts := func(context.Context) error {
		removeDrafts(f.file.Name())
		return nil
	}
	return []worker.Job{
		{Name: "remove old drafts", AtStart: true, Every: time.Hour, Run: removeOldDrafts},
		{Name: "scrub free pages", AtStart: true, Every: upkeepInterval, Run: f.whenWritable(f.scrubIfOwed)},
		{Name: "store the index and compact clicks", Every: upkeepInterval, Wake: f.wake, Run: f.whenWritable(f.upkeep)},
		// This one waits for its first interval, which a short command never reaches.
		{Name: "renew search indexes", Every: upkeepInterval, Run: f.whenWritable(renewOnce)},
	}
}

// whenWritable makes a job wait until the index is replayed, and skip its turn while
// the file has lost its name. That check also tells the log of the loss, even if nobody writes.
func (f *File) whenWritable(run func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		<-f.recent.replayed
		if f.Ready() != nil {
			return nil
		}
		return run(ctx)
	}
}

// upkeep does what creates and clicks have put off, once enough of it has gathered.
// It works in short transactions, between which other writes get their turn.
func (f *File) upkeep(ctx context.Context) error {
	if f.recent.due() {
		if err := f.storeIndex(ctx); err != nil {
			return err
		}
	}
	if f.clickLog.due() {
		return f.Compact(ctx)
	}
	return nil
}
