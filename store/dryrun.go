package store

import (
	"context"
	"errors"
	"log/slog"
	"os"
)

// A DryRun says what Create would do, and changes nothing. It keeps the
// links that would be new in a scratch file, since they may clash with each other.
type DryRun struct {
	real    Engine
	scratch *Store
	path    string
}

// An EngineMaker makes an empty engine that keeps its data in a new file.
type EngineMaker func(path string) (Engine, error)

// StartDryRun starts a dry run, whose scratch file is opened with newEngine. The caller
// must close it.
func (s *Store) StartDryRun(newEngine EngineMaker) (*DryRun, error) {
	file, err := s.Scratch()
	if err != nil {
		return nil, err
	}
	r := &DryRun{real: s.engine, path: file.Name()}
	if err := file.Close(); err != nil {
		return nil, err
	}
	engine, err := newEngine(r.path)
	if err == nil {
		r.scratch, err = New(engine, slog.New(slog.DiscardHandler))
	}
	if err != nil {
		os.Remove(r.path)
		return nil, err
	}
	return r, nil
}

// Create is Store.Create with no effect, and with no slug reclaimed.
func (r *DryRun) Create(ctx context.Context, who Actor, links []*Link, _ bool) ([]Outcome, error) {
	for _, l := range links {
		l.begin(who, now())
	}
	clashes, err := r.real.Clashes(ctx, links)
	if err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(links))
	var fresh []*Link
	var places []int // the index in links of each fresh link
	for i, l := range links {
		if clash := clashes[i]; clash == nil || l.Validate() != nil {
			fresh = append(fresh, l)
			places = append(places, i)
		} else if clash.Code != "" {
			outcomes[i].Err = clash
		} else {
			*l = clash.Holder
		}
	}
	freshOutcomes, err := r.scratch.Create(ctx, who, fresh, false)
	for i, outcome := range freshOutcomes {
		outcomes[places[i]] = outcome
	}
	return outcomes, err
}

// Resolve is Store.Resolve as it would be after the links were created.
func (r *DryRun) Resolve(ctx context.Context, domains []DomainID, path string) (Link, string, error) {
	return resolve(ctx, twoFinders{r.real, r.scratch.engine}, domains, path)
}

// twoFinders is a finder over the links of two others. For an exact code, the first one
// wins.
type twoFinders [2]finder

func (f twoFinders) Resolve(ctx context.Context, domain DomainID, code string) (Link, error) {
	if l, err := f[0].Resolve(ctx, domain, code); !errors.Is(err, ErrNotFound) {
		return l, err
	}
	return f[1].Resolve(ctx, domain, code)
}

func (f twoFinders) Similar(ctx context.Context, domain DomainID, code string) ([]Link, error) {
	first, err := f[0].Similar(ctx, domain, code)
	if err != nil {
		return nil, err
	}
	second, err := f[1].Similar(ctx, domain, code)
	return append(first, second...), err
}

// Close removes the scratch file.
func (r *DryRun) Close() error { return errors.Join(r.scratch.Close(), os.Remove(r.path)) }
