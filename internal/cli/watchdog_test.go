package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// runWatched runs a command line with --json, and with a watchdog that probes at an interval.
func runWatched(t *testing.T, interval time.Duration, args ...string) outcome {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	a := &app{stdin: strings.NewReader(""), stdout: &stdout, stderr: &stderr, probeEvery: interval}
	status := a.run(ctx, append([]string{"--json"}, args...))
	return outcome{status, stdout.String(), stderr.String()}
}

func serving(t *testing.T, answer http.HandlerFunc) string {
	s := httptest.NewServer(answer)
	t.Cleanup(s.Close)
	return "--server=" + s.URL
}

func TestEveryCommandGivesUpOnAHungServer(t *testing.T) {
	// The system takes connections for a stopped process, and nobody reads them.
	db := filepath.Join(t.TempDir(), "shorten.db")
	socket, err := listenOnSocket(db)
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	port := httptest.NewUnstartedServer(nil)
	defer port.Close()
	// A proxy in front of a hung server, which has passed on the start of an answer.
	midAnswer := serving(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.URL.Path == "/-/health" {
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	for _, flag := range []string{"--db=" + db, "--server=http://" + port.Listener.Addr().String(), midAnswer} {
		var commands sync.WaitGroup
		for _, line := range clientLines(t) {
			commands.Go(func() {
				o := runWatched(t, 10*time.Millisecond, append(line, flag)...)
				if failures := o.failures(t); o.Status != 1 || len(failures) != 1 || failures[0].Kind != "unreachable" {
					t.Errorf("%q with %s should fail as unreachable: %+v", line, flag, o)
				}
			})
		}
		commands.Wait()
	}
}

func TestSilentWorkIsNotCutWhileTheServerLives(t *testing.T) {
	var probes atomic.Int32
	done := make(chan struct{})
	server := serving(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/-/health" {
			if probes.Add(1) == mostProbes+2 {
				close(done)
			}
			return
		}
		select {
		case <-done:
			fmt.Fprint(w, "{}")
		case <-r.Context().Done():
		}
	})
	if o := runWatched(t, 250*time.Millisecond, "verify", server); o.Status != 0 {
		t.Errorf("after %d probes: %+v", probes.Load(), o)
	}
}
