package store

import (
	"cmp"
	"context"
	"iter"
	"slices"
)

// A changeRun is consecutive IDs that all belong to the changes of one bulk change.
// On a quiet server one run covers it. Runs lead an undo to its changes, and the
// audit list past them. They hold nothing of any link, so a purge can leave them be.
type changeRun struct {
	First   uint64 `json:"first"`
	Last    uint64 `json:"last"`
	Largest int    `json:"largest"` // the Size of its largest change
}

func changeRuns() Collection[changeRun] { return Collection[changeRun]{Name: "bulk_runs"} }

func runPrefix(id BulkID) string { return id.String() + "/" }

// runKey sorts the runs of a bulk change from the newest to the oldest.
func runKey(id BulkID, first uint64) string { return runPrefix(id) + NumberKey(^first) }

// putRuns writes the runs of those changes that have an ID, and returns the last.
// The first may continue run.
func putRuns(w RecordWriter, run changeRun, changes []Change) changeRun {
	var stored []*Change
	for i := range changes {
		if changes[i].ID != 0 {
			stored = append(stored, &changes[i])
		}
	}
	slices.SortFunc(stored, func(a, b *Change) int { return cmp.Compare(a.ID, b.ID) })
	for i, c := range stored {
		if run.First == 0 || c.ID != run.Last+1 {
			run = changeRun{First: c.ID}
		}
		run.Last, run.Largest = c.ID, max(run.Largest, c.Size())
		if i+1 == len(stored) || stored[i+1].ID != c.ID+1 {
			changeRuns().Put(w, runKey(c.Bulk, run.First), run)
		}
	}
	return run
}

// runsBefore returns the runs of a bulk change that start below a change's ID,
// or all if that is 0, newest first.
func (s *Store) runsBefore(ctx context.Context, id BulkID, before uint64, limit int) ([]Entry[changeRun], error) {
	after := ""
	if before != 0 {
		after = runKey(id, before)
	}
	return changeRuns().Page(ctx, s.Records(), runPrefix(id), after, limit)
}

// BulkChanges returns the changes of a bulk change's links, newest first; with IDs
// below before, unless that is 0. Those of purged links are gone. The caller has
// checked the actor's rights with BulkInfo.
func (s *Store) BulkChanges(ctx context.Context, id BulkID, before uint64) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		for {
			runs, err := s.runsBefore(ctx, id, before, 1)
			if err != nil {
				yield(Change{}, err)
			}
			if len(runs) == 0 {
				return
			}
			run := runs[0].Value
			end := min(cmp.Or(before, run.Last+1), run.Last+1)
			limit := min(int(end-run.First), bulkStepLinks, PageBytes/run.Largest+1)
			page, err := s.engine.Changes(ctx, 0, end, limit)
			if err != nil {
				yield(Change{}, err)
				return
			}
			before = run.First
			for _, c := range page {
				// Where a purge has left gaps, the page reaches beyond the run.
				before = max(c.ID, run.First)
				if c.ID >= run.First && !yield(c, nil) {
					return
				}
			}
		}
	}
}

// auditedChanges is changesBefore for the audit list, in which one entry stands
// for all the changes of a bulk change.
func (s *Store) auditedChanges(ctx context.Context, before uint64) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		for more := true; more; {
			more = false
			for c, err := range s.changesBefore(ctx, 0, before) {
				if err == nil && c.Bulk != 0 && c.Action != ActionBulk {
					before, err = s.startOfRun(ctx, &c)
					if err == nil {
						more = true
						break
					}
				}
				if !yield(c, err) || err != nil {
					return
				}
			}
		}
	}
}

// startOfRun returns the first ID of the run that a change is in.
func (s *Store) startOfRun(ctx context.Context, c *Change) (uint64, error) {
	runs, err := s.runsBefore(ctx, c.Bulk, c.ID+1, 1)
	if err != nil {
		return 0, err
	}
	if len(runs) == 0 || runs[0].Value.Last < c.ID {
		return 0, Damagedf("change number %d is missing from its bulk change", c.ID)
	}
	return runs[0].Value.First, nil
}
