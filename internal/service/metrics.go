package service

import (
	"context"

	"shorten/internal/promtext"
	"shorten/store"
)

// metrics are what the service keeps for Metrics.
type metrics struct {
	version                              string
	redirects, misses, creates, failures promtext.Counter
	lastBackup                           promtext.Timestamp
}

func newMetrics(version string) *metrics { return &metrics{version: version} }

// Metrics returns the metrics as they are now. None has a path or a code as a label,
// since the number of those has no bound.
func (s *Service) Metrics(ctx context.Context, who Caller) ([]promtext.Family, error) {
	if err := who.Need(store.RoleRead); err != nil {
		return nil, err
	}
	return append([]promtext.Family{
		promtext.Gauge("shorten_build_info", "The running version.", promtext.Sample{Label: "version", LabelValue: s.metrics.version, Value: 1}),
		s.metrics.redirects.Family("shorten_redirects_total", "Visits that were sent to a destination."),
		s.metrics.misses.Family("shorten_misses_total", "Visits to an unknown code."),
		s.metrics.creates.Family("shorten_links_created_total", "New links, imported ones included."),
		s.metrics.failures.Family("shorten_failures_total", "Requests that failed by the server's fault."),
		s.metrics.lastBackup.Family("shorten_last_backup_timestamp_seconds", "When the newest daily backup was written."),
	}, s.checkMetrics(ctx)...), nil
}
