package service

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"shorten/store"
)

// metrics are the service's Prometheus metrics. None has a path or a code as a label,
// since the number of those has no bound.
type metrics struct {
	registry                             *prometheus.Registry
	redirects, misses, creates, failures prometheus.Counter
	lastBackup                           prometheus.Gauge
}

func newMetrics(version string) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Namespace: "shorten", Name: name, Help: help})
	}
	factory.NewGauge(prometheus.GaugeOpts{
		Name: "shorten_build_info", Help: "The running version.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	return &metrics{
		registry:  registry,
		redirects: counter("redirects_total", "Visits that were sent to a destination."),
		misses:    counter("misses_total", "Visits to an unknown code."),
		creates:   counter("links_created_total", "New links, imported ones included."),
		failures:  counter("failures_total", "Requests that failed by the server's fault."),
		lastBackup: factory.NewGauge(prometheus.GaugeOpts{
			Name: "shorten_last_backup_timestamp_seconds", Help: "When the newest daily backup was written.",
		}),
	}
}

// Metrics returns the source of the metrics.
func (s *Service) Metrics(ctx context.Context, who Caller) (prometheus.Gatherer, error) {
	if err := who.Need(store.RoleRead); err != nil {
		return nil, err
	}
	return prometheus.Gatherers{s.metrics.registry, s.checkMetrics(ctx)}, nil
}
