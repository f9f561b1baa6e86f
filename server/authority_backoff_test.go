package server

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// failFor tries each minute, as autocert does under wrong DNS, and returns when validations failed.
func failFor(length time.Duration, restarting bool) (failures []time.Duration) {
	var b backoff
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	started := start.Add(-time.Second)
	for elapsed := time.Duration(0); elapsed < length; elapsed += time.Minute {
		now := start.Add(elapsed)
		if restarting {
			started = now.Add(-time.Second)
		}
		for challenge := 0; challenge < 2 && !now.Before(b.nextOrder(started)); challenge++ {
			url := fmt.Sprint("/authz/", len(failures))
			b.fail(url, now)
			b.fail(url, now)
			failures = append(failures, elapsed)
		}
	}
	return failures
}

func TestWrongDNSStaysWithinTheLimitsOfLetsEncrypt(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for _, restarting := range []bool{false, true} {
		failures := failFor(year, restarting)
		for i := 4; i < len(failures); i++ {
			if failures[i]-failures[i-4] < time.Hour {
				t.Fatalf("restarting %t: five failures within an hour: %v", restarting, failures[i-4:i+1])
			}
		}
	}
	failures := failFor(year, false)
	if len(failures) >= 1152 || year-failures[len(failures)-1] > longestBackoff {
		t.Errorf("%d failures in a year, the last after %v", len(failures), failures[len(failures)-1])
	}
	want := []time.Duration{0, 0, 5 * time.Minute, 5 * time.Minute, time.Hour, time.Hour, 80 * time.Minute, 80 * time.Minute}
	if diff := cmp.Diff(want, failures[:len(want)]); diff != "" {
		t.Error(diff)
	}
}

func TestRetryAfterInEachForm(t *testing.T) {
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "90": 90 * time.Second, "99999999999999999999": longestBackoff,
		"Fri, 01 Jan 2027 02:00:00 GMT": 2 * time.Hour, "Fri, 01 Jan 2100 00:00:00 GMT": longestBackoff,
	} {
		response := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {value}}}
		if got := requestedWait(response, now); got != want {
			t.Errorf("%q gives %v, want %v", value, got, want)
		}
	}
}
