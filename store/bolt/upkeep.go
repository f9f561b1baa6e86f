package bolt

import (
	"context"
	"time"
)

// upkeep does what writes put off: storing the index, folding clicks, renewing
// outdated search filters, and a scrub that failed. All but the last go in short
// transactions, between which other writes get their turn.
func (f *File) upkeep(ctx context.Context) {
	f.replayIndex()
	removeDrafts(f.file.Name())
	_ = f.scrubIfOwed(ctx) // The loop tries again, and reports a failure.
	ticker := time.NewTicker(10 * time.Second)
	defer ticker.Stop()
	hourly := time.NewTicker(time.Hour)
	defer hourly.Stop()
	filtersRenewed := false // It waits for the first round, which a short command never reaches.
	for {
		select {
		case <-hourly.C:
			removeDrafts(f.file.Name())
		case <-f.wake:
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		if f.Ready() != nil { // It tells the log, even if nobody writes.
			continue
		}
		var err error
		if f.recent.due() {
			err = f.storeIndex(ctx)
		}
		if err == nil && f.unfolded.due() {
			err = f.Compact(ctx)
		}
		if err == nil {
			err = f.scrubIfOwed(ctx)
		}
		if err == nil && !filtersRenewed {
			err = f.renewGrams(ctx)
			filtersRenewed = err == nil
		}
		if err != nil && ctx.Err() == nil {
			f.log.Warn("upkeep of the data file failed, and will be tried again", "error", err)
			select {
			case <-ticker.C:
			case <-ctx.Done():
			}
		}
	}
}
