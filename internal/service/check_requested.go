package service

import (
	"context"
	"maps"

	"shorten/internal/api"
	"shorten/internal/worker"
	"shorten/store"
)

// StartCheck begins a check of all the links that the caller controls, and does not wait for it.
func (s *Service) StartCheck(who Caller) error {
	if err := who.Need(store.RoleCreate); err != nil {
		return err
	}
	r := &s.checks.requested
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.report != nil && !r.report.Done {
		return store.Refuse(store.ErrConflict, "a check is running already; try again when it has ended")
	}
	r.who, r.report = who, new(api.CheckReport)
	r.wake <- struct{}{} // There is room, since the job has taken the last request.
	return nil
}

// StartedCheck returns the report so far of the last check that StartCheck began on
// this node. It is nil if there is none, or if somebody else asked for it.
func (s *Service) StartedCheck(who Caller) *api.CheckReport {
	r := &s.checks.requested
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.who.Actor != who.Actor {
		return nil
	}
	return r.report
}

func (s *Service) requestedCheckJob() worker.Job {
	r := &s.checks.requested
	show := func(report api.CheckReport) {
		report.States = maps.Clone(report.States) // The run goes on counting in its own.
		r.mu.Lock()
		defer r.mu.Unlock()
		r.report = &report
	}
	return worker.Job{Name: "requested check", Wake: r.wake, Run: func(ctx context.Context) error {
		r.mu.Lock()
		who := r.who
		r.mu.Unlock()
		report, err := s.CheckLinks(ctx, who, api.CheckRequest{}, show)
		if err != nil && ctx.Err() == nil {
			report.Problem = s.Problem(err)
		}
		report.Done = true
		show(report)
		return nil
	}}
}
