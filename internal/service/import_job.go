package service

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"shorten/internal/api"
	"shorten/internal/transfer"
	"shorten/store"
)

// An importTarget is the store or, for a dry run, a stand-in that leaves the store as it is.
type importTarget interface {
	Create(ctx context.Context, who store.Actor, links []*store.Link, reclaim bool) ([]store.Outcome, error)
	Resolve(ctx context.Context, domains []store.DomainID, path string) (store.Link, string, error)
}

type importJob struct {
	*Service
	who      Caller
	target   importTarget
	origins  origins
	owners   importedOwners
	updates  *importUpdates // nil unless rows may change links
	copies   []store.Link   // of the links on offer, since the store changes what it is given
	progress func(api.ImportReport)
	report   api.ImportReport
}

// A step ends at either limit, which keeps its transaction and its memory small.
const (
	stepRows  = 5000
	stepBytes = 8 << 20
)

// heldSteps is how many steps' worth of rows may wait for the links that they lead to.
const heldSteps = 10

// A batch is rows that wait to be stored.
type batch struct {
	rows  []importRow
	bytes int
}

func (b *batch) add(row importRow) {
	b.rows = append(b.rows, row)
	b.bytes += row.link.Size()
}

func (b *batch) fills(steps int) bool {
	return len(b.rows) >= steps*stepRows || b.bytes >= steps*stepBytes
}

func (j *importJob) run(ctx context.Context, source *transfer.Source) error {
	if source.Updates() {
		return j.runUpdating(ctx, source)
	}
	return j.readAndStore(ctx, source)
}

// readAndStore reads the next step while the last one is stored. A row that leads to
// another of our links is held back, since that link may come later in the file.
func (j *importJob) readAndStore(ctx context.Context, source *transfer.Source) error {
	var storing errgroup.Group // of one step at a time; it keeps the first error
	var next, last, held batch
	step := func() error {
		if err := storing.Wait(); err != nil {
			return err
		}
		next, last = batch{rows: last.rows[:0]}, next
		rows := last.rows
		storing.Go(func() error { return j.storeRows(ctx, rows) })
		return nil
	}
	storeAll := func() error {
		_ = step() // Wait returns its error too.
		if err := storing.Wait(); err != nil {
			return err
		}
		rows := held.rows
		held = batch{}
		return j.storeChains(ctx, rows)
	}
	for read, readErr := range source.Rows() {
		if readErr != nil {
			return errors.Join(storeAll(), readErr)
		}
		if row := j.prepare(&read); row.leadsHere() {
			held.add(row)
		} else {
			next.add(row)
		}
		var err error
		if held.fills(heldSteps) {
			err = storeAll()
		} else if next.fills(1) {
			err = step()
		}
		if err != nil {
			return err
		}
	}
	return storeAll()
}

func (j *importJob) storeRows(ctx context.Context, rows []importRow) error {
	if err := ctx.Err(); err != nil || len(rows) == 0 {
		return err
	}
	waiting := make([]*importRow, 0, len(rows))
	for i := range rows {
		if rows[i].err == nil {
			waiting = append(waiting, &rows[i])
		}
	}
	waiting, err := j.updateExisting(ctx, waiting)
	if err != nil {
		return err
	}
	for len(waiting) > 0 {
		if waiting, err = j.offer(ctx, waiting); err != nil {
			return err
		}
	}
	for i := range rows {
		j.count(&rows[i])
	}
	if j.progress != nil {
		j.progress(j.report)
		j.report.Problems, j.report.Warnings = []api.RowProblem{}, []api.RowProblem{}
		j.report.Links = nil
	}
	return nil
}

// offer tries to create the rows' links, and returns the rows that are worth another try.
func (j *importJob) offer(ctx context.Context, rows []*importRow) (again []*importRow, err error) {
	j.copies = slices.Grow(j.copies[:0], len(rows))
	links := make([]*store.Link, len(rows))
	for i, row := range rows {
		j.copies = append(j.copies, row.link)
		links[i] = &j.copies[i]
		if len(row.spellings) > 0 {
			links[i].Aliases = slices.Concat(row.link.Aliases, row.spellings)
		}
	}
	outcomes, err := j.target.Create(ctx, j.who.Actor, links, false)
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		if !row.accept(outcomes[i], links[i]) {
			again = append(again, row)
		}
	}
	return again, nil
}

func (j *importJob) count(row *importRow) {
	switch {
	case row.err != nil:
		j.report.Failed++
		problem := api.RowProblem{Reason: row.err.Error()}
		if p, ok := errors.AsType[*api.Problem](row.err); ok {
			problem.Advised = p.Advised
		}
		j.list(&j.report.Problems, row, problem)
		return
	case row.created:
		j.report.Created++
		if !j.report.DryRun {
			j.metrics.creates.Inc()
		}
	case row.updated:
		j.report.Updated++
	default:
		j.report.Unchanged++
	}
	for _, warning := range row.warnings {
		j.report.Warned++
		j.list(&j.report.Warnings, row, api.RowProblem{Reason: warning})
	}
}

func (j *importJob) list(list *[]api.RowProblem, row *importRow, problem api.RowProblem) {
	if j.progress != nil || len(*list) < maxReportedProblems {
		problem.Line, problem.Code = row.line, fmt.Sprintf("%.200s", row.link.Code)
		*list = append(*list, problem)
	}
}
