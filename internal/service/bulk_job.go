package service

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"shorten/internal/api"
	"shorten/store"
)

// A bulkJob is the one way to change many links. It stores their edits a step at a
// time, and keeps the report.
type bulkJob struct {
	*Service
	bulk     *store.Bulk
	progress func(api.BulkReport) // may be nil
	step     store.BulkStep
	report   api.BulkReport

	listedLinks, listedProblems, listedSkips listBudget
}

// errSkipped is the kind of refusal by which an edit leaves a link alone, without failing.
var errSkipped = fmt.Errorf("%w", store.ErrConflict)

// startBulk starts a bulk change. If progress is given, it gets a report after each
// step, with what is to be listed since the last. Those reports name every problem,
// and in a dry run every link. Otherwise only the first thousand of each are listed.
func (s *Service) startBulk(ctx context.Context, who Caller, request store.BulkRequest, progress func(api.BulkReport)) (*bulkJob, error) {
	if err := who.Need(store.RoleCreate); err != nil {
		return nil, err
	}
	bulk, err := s.store.StartBulk(ctx, who.Actor, request)
	if err != nil {
		return nil, err
	}
	report := api.BulkReport{DryRun: request.DryRun, Links: []api.BulkLink{}, Problems: []api.BulkLink{}, Skips: []api.BulkLink{}}
	return &bulkJob{Service: s, bulk: bulk, progress: progress, report: report}, nil
}

// run makes all the edits, and returns the final report. An error means that no
// link was changed. One that comes later is in the report.
func (j *bulkJob) run(ctx context.Context, edits iter.Seq2[store.BulkEdit, error]) (api.BulkReport, error) {
	err := j.applyAll(ctx, edits)
	j.report.ID = j.id()
	if err != nil {
		if j.report.ID == "" && j.report.Seen() == 0 {
			return api.BulkReport{}, err
		}
		j.report.Error = j.Problem(err).Detail
	}
	j.report.Done = true
	return j.report, nil
}

func (j *bulkJob) applyAll(ctx context.Context, edits iter.Seq2[store.BulkEdit, error]) error {
	for edit, err := range edits {
		if err == nil && j.step.Add(edit) {
			err = j.applyStep(ctx)
		}
		if err != nil {
			return err
		}
	}
	if err := j.applyStep(ctx); err != nil {
		return err
	}
	return j.finish(ctx)
}

// finish is where every bulk change ends that is not interrupted.
func (j *bulkJob) finish(ctx context.Context) error { return j.bulk.Finish(ctx) }

// id is empty for a dry run, and while nothing has been changed.
func (j *bulkJob) id() string {
	if j.report.DryRun {
		return ""
	}
	return j.bulk.ID().String()
}

func (j *bulkJob) applyStep(ctx context.Context) error {
	if err := ctx.Err(); err != nil || len(j.step.Edits) == 0 {
		return err
	}
	// A step is finished even if the caller leaves, so that the counts are true.
	if err := j.bulk.Apply(context.WithoutCancel(ctx), j.step.Edits); err != nil {
		return err
	}
	for i := range j.step.Edits {
		j.count(&j.step.Edits[i])
	}
	j.step.Reset()
	if j.progress != nil {
		j.report.ID = j.id()
		j.progress(j.report)
		j.report.Links, j.report.Problems, j.report.Skips = []api.BulkLink{}, []api.BulkLink{}, []api.BulkLink{}
	}
	return nil
}

func (j *bulkJob) count(e *store.BulkEdit) {
	streamed := j.progress != nil
	switch {
	case errors.Is(e.Err, errSkipped):
		j.report.Skipped++
		if j.listedSkips.hasRoom() {
			skip := j.bulkLink(&e.Link, nil)
			skip.Reason = e.Err.Error()
			j.report.Skips = j.listedSkips.add(j.report.Skips, skip)
		}
	case e.Err != nil:
		j.report.Failed++
		if streamed || j.listedProblems.hasRoom() {
			problem := j.bulkLink(&e.Link, nil)
			problem.Reason = j.Problem(e.Err).Detail
			j.report.Problems = j.listedProblems.add(j.report.Problems, problem)
		}
	case e.After != nil:
		j.report.Changed++
		if streamed && (j.report.DryRun || len(e.LostCodes) > 0) || j.listedLinks.hasRoom() {
			changed := j.bulkLink(&e.Link, e.After)
			changed.LostCodes = e.LostCodes
			j.report.Links = j.listedLinks.add(j.report.Links, changed)
		}
	default:
		j.report.Unchanged++
	}
}

// bulkLink names a link, and says how it differs from after, unless that is nil.
// The result keeps none of the link's memory alive.
func (s *Service) bulkLink(before, after *store.Link) api.BulkLink {
	if before.ID == 0 {
		return api.BulkLink{Code: fmt.Sprintf("%.200s", before.Code)}
	}
	if after == nil {
		return api.BulkLink{Code: strings.Clone(before.Code), ShortURL: s.config.Domains.ByID(before.Domain).ShortURL(before.Code)}
	}
	change := s.showChange(store.Change{Before: before, After: after})
	detach(&change)
	return api.BulkLink{Code: change.Code, ShortURL: change.ShortURL, Fields: change.Fields}
}

// A listBudget bounds a list of links by their number and their bytes.
type listBudget struct{ links, bytes int }

func (b *listBudget) hasRoom() bool { return b.links < api.MaxLimit && b.bytes < store.PageBytes }

func (b *listBudget) add(list []api.BulkLink, link api.BulkLink) []api.BulkLink {
	b.links++
	for _, d := range link.Fields {
		b.bytes += len(d.From) + len(d.To)
	}
	return append(list, link)
}

// An idSet holds the IDs of links, in little more than a bit each where they are close together.
type idSet map[uint64]uint64

func (s idSet) has(id uint64) bool { return s[id/64]&(1<<(id%64)) != 0 }

func (s idSet) add(id uint64) { s[id/64] |= 1 << (id % 64) }
