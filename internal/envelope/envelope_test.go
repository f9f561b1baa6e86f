package envelope_test

import (
	"testing"
	"time"

	"shorten/internal/envelope"
)

func TestOnlyAnUntouchedEnvelopeOpensAndOnlyInTime(t *testing.T) {
	key := envelope.Key{1}
	sealed := envelope.Seal(key, "sesame", time.Hour)
	if got, ok := envelope.Open[string](key, sealed); !ok || got != "sesame" {
		t.Errorf("opened %q, %v", got, ok)
	}
	for name, text := range map[string]string{
		"empty": "", "short": "AA", "not base64": "?", "cut": sealed[:len(sealed)-4], "changed": "AAAA" + sealed[4:],
		"expired": envelope.Seal(key, "sesame", -time.Second), "another key": envelope.Seal(envelope.Key{2}, "sesame", time.Hour),
	} {
		if got, ok := envelope.Open[string](key, text); ok || got != "" {
			t.Errorf("%s: opened %q", name, got)
		}
	}
}
