package service

import (
	"sync"
	"sync/atomic"

	"shorten/internal/api"
	"shorten/internal/check"
)

// checks is what a service's checks of destinations share.
type checks struct {
	hosts     check.Hosts
	runs      atomic.Int32 // that callers have asked for
	requested requestedCheck
}

func newChecks() *checks { return &checks{requested: requestedCheck{wake: make(chan struct{}, 1)}} }

// A requestedCheck is a check of all of somebody's links that goes on after the request for it
// has been answered. A node runs one at a time, and forgets it when it stops.
type requestedCheck struct {
	wake chan struct{}

	mu     sync.Mutex
	who    Caller
	report *api.CheckReport // nil before the first request
}
