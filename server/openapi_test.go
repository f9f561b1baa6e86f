package server_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/legacy"

	"shorten/internal/hook/hooktest"
	"shorten/internal/testbed"
	"shorten/server/servertest"
)

func loadSpec(t *testing.T, s *servertest.Server) *openapi3.T {
	t.Helper()
	spec, err := openapi3.NewLoader().LoadFromData([]byte(s.Do("GET", "/api/v1/openapi.yaml", "").Body))
	if err == nil {
		err = spec.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func eachOperation(spec *openapi3.T, visit func(name string, operation *openapi3.Operation)) {
	for path, item := range spec.Paths.Map() {
		for method, operation := range item.Operations() {
			visit(method+" "+path, operation)
		}
	}
}

func TestRequestsAndAnswersFitOpenAPI(t *testing.T) {
	s := start(t)
	spec := loadSpec(t, s)
	spec.Servers = nil
	router, err := legacy.NewRouter(spec)
	if err != nil {
		t.Fatal(err)
	}
	var bulk struct{ ID string } // the last bulk change
	succeeded := map[*openapi3.Operation]bool{}
	for line := range strings.Lines(`POST / {"url":"example.com"}
POST /api/short {"url":"example.com"}
POST /api/short {"url":"no"}
POST /newurl {"url":"example.com","reuse":false}
POST /api/v1/links {"url":"example.com","slug":"x","aliases":["y"],"title":"T","tags":["t"],"starts_at":"2020-01-01","expires_at":"7d","max_clicks":5,"redirect_status":307,"forward_query":true,"forward_path":true,"rules":[{"os":["ios"],"deny":true}]}
POST /api/v1/links {"url":"example.com","slug":"x"}
POST /api/v1/batch {"links":[{"url":"example.org"},{"url":"no"}]}
GET /api/v1/links?q=example&tag=t&state=active&sort=-clicks&limit=1
GET /api/v1/links/x?domain=localhost
GET /api/v1/links/unknown
GET /api/v1/links/x/stats?from=7d&tz=Asia/Kolkata&interval=day
PATCH /api/v1/links/x {"password":"p","expires_at":null,"rules":null}
POST /api/v1/links/x/undo
GET /api/v1/links/x/history
POST /api/v1/links/x/share
GET /api/v1/links/x/share
DELETE /api/v1/links/x/share
GET /api/v1/links/x/qr.png
GET /api/v1/links/x/qr.svg
GET /api/v1/stats
PUT /api/v1/links/put {"url":"example.com"}
PUT /api/v1/links/put {"url":"example.com/new"}
POST /api/v1/bulk {"patch":{"title":"T"},"codes":["put","unknown"],"dry_run":true}
POST /api/v1/bulk {"replace":{"from":"example.com","to":"example.org"},"filter":{"tag":"t"}}
GET /api/v1/bulk/BULK
POST /api/v1/bulk/BULK/undo {"dry_run":true}
POST /api/v1/bulk/BULK/undo
POST /api/v1/checks {"tag":"none","check":"failing"}
POST /api/v1/checks/moves {"dry_run":true}
GET /api/v1/links?check=unchecked
GET /api/v1/codes?prefix=p&domain=localhost&state=all
GET /api/v1/domains
GET /api/v1/tags
PATCH /api/v1/tags/t {"name":"u"}
DELETE /api/v1/tags/u
DELETE /api/v1/links/x?purge=true
POST /api/v1/keys {"name":"k","role":"read"}
GET /api/v1/keys
POST /api/v1/keys/k/rotate
DELETE /api/v1/keys/k
POST /api/v1/users {"name":"ana","role":"edit"}
PATCH /api/v1/users/ana {"email":"ana@example.com"}
GET /api/v1/users?q=a
GET /api/v1/users/ana
POST /api/v1/keys {"name":"k","user":"ana"}
POST /api/v1/users/ana/login
DELETE /api/v1/users/ana/login
DELETE /api/v1/users/ana
POST /api/v1/hooks {"url":"` + hooktest.NewReceiver(t).URL + `","events":["link.dead"],"format":"json"}
POST /api/v1/hooks/1/test
GET /api/v1/hooks
DELETE /api/v1/hooks/1
POST /api/v1/login
DELETE /api/v1/login
GET /api/v1/audit?limit=5
POST /api/v1/import?dry_run=true [{"code":"i","url":"https://example.com"},{"code":"a b","url":"https://example.com"}]
GET /api/v1/export?format=csv
GET /api/v1/backup
POST /api/v1/verify
GET /api/v1/openapi.yaml`) {
		line = strings.Replace(line, "BULK", bulk.ID, 1)
		parts := append(strings.SplitN(strings.TrimSpace(line), " ", 3), "")
		request := httptest.NewRequest(parts[0], parts[1], strings.NewReader(parts[2]))
		request.Header = http.Header{"Content-Type": {"application/json"}}
		route, parameters, err := router.FindRoute(request)
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		input := &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route,
			Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}}
		if err := openapi3filter.ValidateRequest(t.Context(), input); err != nil {
			t.Errorf("%s: %v", line, err)
		}
		s.Do("GET", "/x", "", "User-Agent", testbed.BrowserAgent)
		a := s.Do(parts[0], parts[1], parts[2], "X-Api-Key", s.Admin, "Content-Type", "application/json")
		err = openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: input, Status: a.Status, Header: a.Header, Body: io.NopCloser(strings.NewReader(a.Body)),
		})
		if err != nil {
			t.Errorf("%s: %v", line, err)
		}
		if route.Operation.OperationID == "changeLinks" && json.Unmarshal([]byte(a.Body), &bulk) != nil {
			t.Errorf("%s answers no JSON", line)
		}
		succeeded[route.Operation] = succeeded[route.Operation] || a.Status < 300
	}
	eachOperation(spec, func(name string, operation *openapi3.Operation) {
		if !succeeded[operation] {
			t.Errorf("%s never succeeded", name)
		}
	})
}
