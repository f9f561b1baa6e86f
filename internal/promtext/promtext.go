// Package promtext keeps counters and gauges, and writes them in Prometheus's text format.
// Prometheus's own client would add a tenth to the size of the executable.
package promtext

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"

	process "github.com/VictoriaMetrics/metrics"

	"shorten/internal/percore"
)

// ContentType is the media type of what Write writes.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

// A Counter counts events. It is safe for concurrent use.
type Counter struct{ count percore.Counter }

// Inc counts one event.
func (c *Counter) Inc() { c.count.Add(1) }

// Family returns the count as it is now.
func (c *Counter) Family(name, help string) Family {
	return Family{Name: name, Help: help, Type: "counter", Samples: []Sample{{Value: int64(c.count.Load())}}}
}

// Gauge returns the family of a value that may rise and fall.
func Gauge(name, help string, samples ...Sample) Family {
	return Family{Name: name, Help: help, Type: "gauge", Samples: samples}
}

// A Family is the samples of one metric. Help is one line, with no backslash.
type Family struct {
	Name, Help, Type string
	Samples          []Sample
}

// A Sample is one value, with at most one label, whose value is printable.
type Sample struct {
	Label, LabelValue string
	Value             int64
}

// Write writes the families, and then the metrics of Go and of the process.
func Write(w io.Writer, families []Family) {
	for _, f := range families {
		fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", f.Name, f.Help, f.Type)
		for _, s := range f.Samples {
			labels := ""
			if s.Label != "" {
				labels = fmt.Sprintf("{%s=%q}", s.Label, s.LabelValue)
			}
			fmt.Fprintf(w, "%s%s %d\n", f.Name, labels, s.Value)
		}
	}
	process.ExposeMetadata(true)
	process.WriteProcessMetrics(w)
}

// A Timestamp is when something last happened, in Unix seconds. It is safe for concurrent use.
type Timestamp struct{ seconds atomic.Int64 }

// Set sets the time.
func (t *Timestamp) Set(seconds float64) { t.seconds.Store(int64(seconds)) }

// SetToCurrentTime notes that it has happened just now.
func (t *Timestamp) SetToCurrentTime() { t.seconds.Store(time.Now().Unix()) }

// Family returns the time as it is now, which is 0 until it is set.
func (t *Timestamp) Family(name, help string) Family {
	return Gauge(name, help, Sample{Value: t.seconds.Load()})
}
