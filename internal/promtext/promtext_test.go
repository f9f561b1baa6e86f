package promtext_test

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"shorten/internal/promtext"
)

func TestPrometheusReadsWhatIsWritten(t *testing.T) {
	var visits promtext.Counter
	visits.Inc()
	visits.Inc()
	const version = `1.0 "é" \`
	var text bytes.Buffer
	promtext.Write(&text, []promtext.Family{
		visits.Family("visits_total", "Visits."),
		promtext.Gauge("build_info", "The version.", promtext.Sample{Label: "version", LabelValue: version, Value: 1}),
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
