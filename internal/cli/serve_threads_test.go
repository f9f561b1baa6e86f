package cli

import (
	"net/http"
	"net/http/httptest"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestOneCoreHasASecondThreadOnlyAroundRequests(t *testing.T) {
	t.Setenv("GOMAXPROCS", "")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	synctest.Test(t, func(t *testing.T) {
		var threads []int
		noteAfter := func(pause time.Duration) {
			time.Sleep(pause)
			threads = append(threads, runtime.GOMAXPROCS(0))
		}
		handler := withSecondThread(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { noteAfter(time.Minute) }))
		noteAfter(0)
		for range 2 {
			handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
			noteAfter(secondThreadLingers / 2)
		}
		noteAfter(secondThreadLingers)
		if diff := cmp.Diff([]int{1, 2, 2, 2, 2, 1}, threads); diff != "" {
			t.Error(diff)
		}
	})
}
