package metrics_test

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"shorten/internal/metrics"
)

func TestPrometheusReadsWhatIsWritten(t *testing.T) {
	var visits metrics.Counter
	visits.Inc()
	visits.Inc()
	const version = `1.0 "é" \`
	var text bytes.Buffer
	metrics.Write(&text, []metrics.Family{
		visits.Family("visits_total", "Visits."),
		metrics.Gauge("build_info", "The version.", metrics.Sample{Label: "version", LabelValue: version, Value: 1}),
	})
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(&text)
	if err != nil {
		t.Fatal(err)
	}
	got := []any{
		families["visits_total"].GetMetric()[0].GetCounter().GetValue(),
		families["build_info"].GetMetric()[0].GetLabel()[0].GetValue(),
		families["go_goroutines"].GetMetric()[0].GetGauge().GetValue() > 0,
		families["process_cpu_seconds_total"] != nil,
	}
	if diff := cmp.Diff([]any{2.0, version, true, true}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
