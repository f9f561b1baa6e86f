package api_test

import (
	"net/http"
	"strings"
	"testing"

	"shorten/internal/api"
	"shorten/server/servertest"
)

func TestAMissingRouteHintsAtAnOlderServer(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	client := api.Client{BaseURL: s.URL, Key: s.Admin, Transport: http.DefaultTransport}
	for path, wantsHint := range map[string]bool{"/of-a-later-release": true, "/links/missing": false} {
		err := client.Do(t.Context(), api.Request{Method: http.MethodGet, Path: path}, nil)
		if err == nil || strings.Contains(err.Error(), "may be older than this command") != wantsHint {
			t.Errorf("%s: the error is %v", path, err)
		}
	}
}
