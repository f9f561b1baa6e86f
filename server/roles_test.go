package server_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/server"
	"shorten/server/servertest"
	"shorten/server/shlink"
	"shorten/server/web"
	"shorten/server/yourls"
	"shorten/store"
)

// Who may use a route: a caller who has any of these traits. A caller's traits are its
// role, "user" if it acts as one, "signed-in" if it brings a session to the pages, and
// "own" if the link in question is its own.
const (
	admins      = "admin"
	editors     = admins + " edit"
	controllers = editors + " own"
	writers     = editors + " member create"
	creators    = writers + " machine"
	readers     = editors + " member read"
	viewers     = readers + " own"
	insiders    = writers + " read"
	keyHolders  = insiders + " backup"
	anybody     = keyHolders + " machine nobody"
	keyKeepers  = admins + " user"
)

// A routeRule says who may use a route, and the status that they get. All others must be
// refused, change nothing, and learn nothing of the link.
type routeRule struct {
	route, body string // with the placeholders of fixture
	may         string
	status      int
}

// routeRules has a line for every route. A route that takes a query may have several.
func routeRules() []routeRule {
	const link, shown, user = `{"url":"example.org/{code}"}`, "link={shown}&", "/-/user?name={user}"
	return []routeRule{
		{"POST /", link, creators, 201},
		{"POST /api/short", link, creators, 201},
		{"POST /newurl", link, creators, 201},
		{"POST /api/v1/links", link, creators, 201},
		{"POST /api/v1/links", `{"url":"example.org","reuse":false,"owner":"{user}"}`, editors, 201},
		{"POST /api/v1/batch", `{"links":[` + link + `]}`, creators, 200},
		{"GET /api/v1/links", "", insiders, 200},
		{"GET /api/v1/links?owner=bystander", "", readers, 200},
		{"GET /api/v1/links/{code}", "", viewers, 200},
		{"PATCH /api/v1/links/{code}", link, controllers, 200},
		{"PATCH /api/v1/links/{code}", `{"owner":"{user}"}`, editors, 200},
		{"PUT /api/v1/links/{code}", link, controllers, 200},
		{"DELETE /api/v1/links/{code}", "", controllers, 200},
		{"GET /api/v1/links/{code}/history", "", viewers, 200},
		{"POST /api/v1/links/{code}/undo", "", controllers, 200},
		{"GET /api/v1/links/{code}/stats", "", viewers, 200},
		{"GET /api/v1/links/{code}/qr.png", "", viewers, 200},
		{"GET /api/v1/links/{code}/qr.svg", "", viewers, 200},
		{"GET /api/v1/links/{code}/share", "", controllers, 200},
		{"POST /api/v1/links/{code}/share", "", controllers, 200},
		{"DELETE /api/v1/links/{code}/share", "", controllers, 204},
		{"POST /api/v1/bulk", `{"patch":{"title":"T"},"codes":["{code}"]}`, writers, 200},
		{"GET /api/v1/bulk/{id}", "", controllers, 200},
		{"POST /api/v1/bulk/{id}/undo", "", controllers, 200},
		{"POST /api/v1/checks", `{"q":"no such link"}`, writers, 200},
		{"POST /api/v1/checks/moves", "{}", writers, 200},
		{"GET /api/v1/stats", "", insiders, 200},
		{"GET /api/v1/codes", "", insiders, 200},
		{"GET /api/v1/domains", "", insiders, 200},
		{"GET /api/v1/tags", "", insiders, 200},
		{"PATCH /api/v1/tags/{code}", `{"name":"x"}`, controllers, 200},
		{"DELETE /api/v1/tags/{code}", "", controllers, 200},
		{"GET /api/v1/keys", "", keyKeepers, 200},
		{"GET /api/v1/keys?user=bystander", "", admins, 200},
		{"POST /api/v1/keys", `{"name":"{code}"}`, keyKeepers, 201},
		{"POST /api/v1/keys", `{"name":"{code}","user":"bystander"}`, admins, 201},
		{"DELETE /api/v1/keys/{key}", "", admins, 204},
		{"POST /api/v1/keys/{key}/rotate?user=bystander", "", admins, 200},
		{"GET /api/v1/users", "", admins, 200},
		{"POST /api/v1/users", `{"name":"{code}"}`, admins, 201},
		{"GET /api/v1/users/{user}", "", admins, 200},
		{"PATCH /api/v1/users/{user}", `{"role":"admin"}`, admins, 200},
		{"DELETE /api/v1/users/{user}", "", admins, 200},
		{"POST /api/v1/users/{user}/login", "", admins, 200},
		{"DELETE /api/v1/users/{user}/login", "", admins, 204},
		{"GET /api/v1/hooks", "", admins, 200},
		{"POST /api/v1/hooks", `{"url":"no address"}`, admins, 400},
		{"DELETE /api/v1/hooks/{none}", "", admins, 404},
		{"POST /api/v1/hooks/{none}/test", "", admins, 404},
		{"POST /api/v1/login", "", insiders, 200},
		{"DELETE /api/v1/login", "", insiders, 204},
		{"GET /api/v1/audit", "", admins, 200},
		{"POST /api/v1/import", "https://example.net\n", admins, 200},
		{"GET /api/v1/export", "", admins, 200},
		{"GET /api/v1/export?format=csv", "", insiders, 200},
		{"GET /api/v1/backup", "", admins + " backup", 200},
		{"POST /api/v1/verify", "", admins, 200},
		{"GET /api/v1/openapi.yaml", "", anybody, 200},
		{"GET /-/metrics", "", readers, 200},
		{"GET /-/health", "", anybody, 200},
		{"GET /-/ready", "", anybody, 200},
		{"GET /robots.txt", "", anybody, 200},

		{"GET /", "", anybody, anyStatus},
		{"GET /-/", "", anybody, anyStatus},
		{"GET /-/new", "", anybody, anyStatus},
		{"POST /-/new", "url=example.org", creators, 303},
		{"GET /-/login", "", anybody, anyStatus},
		{"POST /-/login?ticket=spent", "", anybody, 401},
		{"POST /-/login/prompt", "", anybody, anyStatus},
		{"POST /-/logout", "", anybody, 303},
		{"GET /-/oidc", "", anybody, 404},
		{"GET /-/oidc/callback", "", anybody, 404},
		{"GET /-/links", "", insiders, 200},
		{"POST /-/links", shown + "do=delete&confirmed=1", writers, 303},
		{"GET /-/replace", "", writers, 200},
		{"GET /-/bulk?id={id}", "", controllers, 200},
		{"POST /-/bulk?id={id}", "confirmed=1", controllers, 303},
		{"GET /-/link?code={code}", "", viewers, 200},
		{"POST /-/link?code={code}", shown + "do=delete", controllers, 303},
		{"GET /-/edit?code={code}", "", controllers, 200},
		{"POST /-/edit?code={code}", shown + "title=T", controllers, 303},
		{"GET /-/owner?code={code}", "", viewers, 200},
		{"POST /-/owner?code={code}", shown + "owner={user}", editors, 303},
		{"GET /-/share?code={code}", "", viewers, 200},
		{"POST /-/share?code={code}", shown + "do=share", controllers, 303},
		{"GET /-/shared?token=none", "", anybody, 404},
		{"GET /-/tags", "", insiders, 200},
		{"GET /-/qr.png?code={code}", "", viewers, 200},
		{"GET /-/qr.svg?code={code}", "", viewers, 200},
		{"GET /-/checks", "", insiders, 200},
		{"POST /-/checks", "do=follow", writers, 303},
		{"GET /-/check?code={code}", "", viewers, 200},
		{"POST /-/check?code={code}", shown, controllers, 303},
		{"GET /-/overview", "", insiders, 200},
		{"GET /-/settings", "", insiders, 200},
		{"POST /-/settings", "name={code}", admins + " signed-in", 200},
		{"GET /-/sessions", "", insiders, 200},
		{"POST /-/sessions", "", insiders, 200},
		{"GET /-/passkeys", "", insiders, 200},
		{"POST /-/passkeys", "remove=none", insiders, anyStatus},
		{"POST /-/passkeys/prompt", "", insiders, 409}, // Passkeys need a host name.
		{"GET /-/users", "", admins, 200},
		{"POST /-/users", "name={code}", admins, 303},
		{"GET " + user, "", admins, 200},
		{"POST " + user, "id={user id}&do=invite", admins, 200},
		{"POST " + user, "id={user id}&do=remove", admins, 303},
		{"GET /-/hooks", "", admins, 200},
		{"POST /-/hooks", "url=no+address", admins, 400},
		{"GET /-/export?format=csv", "", insiders, 200},
		{"GET /-/export?format=jsonl", "", admins, 200},
		{"GET /-/backup", "", admins, 200},
		{"GET /-/import", "", admins, 200},
		{"POST /-/import", "", admins, 400},
		{"GET /-/static/{none}", "", anybody, 404},
		{"GET /-/opensearch.xml", "", anybody, 200},
		{"GET /-/go?q=none", "", anybody, anyStatus},
		{"GET /favicon.ico", "", anybody, 200},

		{"GET /rest/v3/health", "", anybody, 200},
		{"GET /rest/v3/short-urls", "", insiders, 200},
		{"POST /rest/v3/short-urls", `{"longUrl":"https://example.org"}`, writers, 200},
		{"GET /rest/v3/short-urls/shorten?longUrl=https://example.org", "", writers, 200},
		{"GET /rest/v3/short-urls/{code}", "", viewers, 200},
		{"PATCH /rest/v3/short-urls/{code}", `{"title":"T"}`, controllers, 200},
		{"DELETE /rest/v3/short-urls/{code}", "", controllers, 204},
		{"GET /rest/v3/short-urls/{code}/redirect-rules", "", viewers, 200},
		{"POST /rest/v3/short-urls/{code}/redirect-rules", `{"redirectRules":[]}`, controllers, 200},
		{"PATCH /rest/v3/short-urls/{code}/redirect-rules", `{"redirectRules":[]}`, controllers, 200},
		{"GET /rest/v3/tags", "", insiders, 200},
		{"PUT /rest/v3/tags", `{"oldName":"{code}","newName":"new-{code}"}`, controllers, 204},
		{"DELETE /rest/v3/tags?tags[]={code}", "", writers, 204},
		{"GET /rest/v3/tags/stats", "", insiders, 200},
		{"GET /rest/v3/domains", "", insiders, 200},
		{"GET /rest/v3/visits", "", insiders, 200},
		// These only say that they are not supported.
		{"PATCH /rest/v3/domains/redirects", "", keyHolders, 501},
		{"GET /rest/v3/mercure-info", "", keyHolders, 501},
		{"GET /rest/v3/short-urls/{code}/visits", "", keyHolders, 501},
		{"DELETE /rest/v3/short-urls/{code}/visits", "", keyHolders, 501},
		{"GET /rest/v3/tags/{code}/visits", "", keyHolders, 501},
		{"DELETE /rest/v3/tags/{code}/visits", "", keyHolders, 501},
		{"GET /rest/v3/domains/{none}/visits", "", keyHolders, 501},
		{"DELETE /rest/v3/domains/{none}/visits", "", keyHolders, 501},
		{"GET /rest/v3/visits/orphan", "", keyHolders, 501},
		{"DELETE /rest/v3/visits/orphan", "", keyHolders, 501},
		{"GET /rest/v3/visits/non-orphan", "", keyHolders, 501},
		{"DELETE /rest/v3/visits/non-orphan", "", keyHolders, 501},

		{"POST /yourls-api.php?action=shorturl", "url=https://example.org/{code}", writers, 200},
		{"POST /yourls-api.php?action=expand", "shorturl={code}", viewers, 200},
		{"POST /yourls-api.php?action=url-stats", "shorturl={code}", viewers, 200},
		{"POST /yourls-api.php?action=stats", "limit=1000&filter=last", insiders, 200},
		{"POST /yourls-api.php?action=db-stats", "", insiders, 200},
		{"POST /yourls-api.php?action=version", "", keyHolders, 200},
		{"POST /yourls-api.php?action=delete", "shorturl={code}", controllers, 200},
	}
}

// anyStatus is for a route whose answer depends on more than rights.
const anyStatus = 0

// A roleCaller is one way to come to the server.
type roleCaller struct {
	traits []string
	key    string
	service.Caller
}

func (c roleCaller) is(traits string) bool {
	return slices.ContainsFunc(strings.Fields(traits), func(trait string) bool { return slices.Contains(c.traits, trait) })
}

// A roleSite is a server with all its parts, and with a caller of every kind.
type roleSite struct {
	*servertest.Server
	t         *testing.T
	callers   []roleCaller
	bystander service.Caller // who owns the links that are not the caller's own
	names     int
}

func startWithAllParts(t *testing.T) *servertest.Server {
	return servertest.Start(t, servertest.Options{Parts: func(srv *server.Server) server.Parts {
		return server.Parts{Pages: web.New(srv), Shlink: shlink.New(srv), YOURLS: yourls.New(srv)}
	}})
}

func startRoleSite(t *testing.T) *roleSite {
	s := &roleSite{Server: startWithAllParts(t), t: t, callers: []roleCaller{{traits: []string{"nobody"}}, {traits: []string{"machine"}}}}
	holder := func(key string) service.Caller {
		return succeed(s.Authenticate(t.Context(), service.Client{}, key))
	}
	s.bystander = holder(addUser(t, s.Server, "bystander", store.RoleCreate))
	for _, role := range store.Roles() {
		kinds := [][]string{{string(role)}, {string(role), "user"}}
		if role == store.RoleCreate || role == store.RoleMember {
			kinds = append(kinds, []string{string(role), "own"}, []string{string(role), "user", "own"})
		}
		for _, traits := range kinds {
			c := roleCaller{traits: traits}
			if c.is("user") {
				c.key = addUser(t, s.Server, s.newName(), role)
			} else {
				c.key = s.Key(s.newName(), role)
			}
			if c.is("user") && role != store.RoleBackup {
				c.traits = append(c.traits, "signed-in")
			}
			c.Caller = holder(c.key)
			s.callers = append(s.callers, c)
		}
	}
	return s
}

// succeed is for the steps that prepare a test.
func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *roleSite) newName() string {
	s.names++
	return fmt.Sprintf("n%d", s.names)
}

// A fixture is a fresh link, and whatever else a rule's placeholders stand for.
type fixture struct {
	*strings.Replacer
	secret string // a part of the link's destination
	api.Link
}

func (s *roleSite) fixture(rule routeRule, owner service.Caller) fixture {
	ctx, code := s.t.Context(), s.newName()
	needs := func(placeholder string) bool { return strings.Contains(rule.route+rule.body, placeholder) }
	f := fixture{secret: "private-" + code + "-page"}
	_, _, err := s.Create(ctx, owner, api.Fields{Slug: api.Set(code), URL: api.Set("https://example.com/" + f.secret)})
	succeed(0, err)
	bulk := succeed(s.Bulk(ctx, owner, api.BulkRequest{Codes: []string{code}, Patch: &api.Fields{Tags: api.Set([]string{code})}}, nil))
	f.Link = succeed(s.Link(ctx, owner, api.Ref{Code: code}))
	var user api.User
	if needs("{user") {
		user = succeed(s.AddUser(ctx, s.Owner, api.UserFields{Name: new("user-" + code)}))
	}
	if needs("{key}") {
		succeed(s.AddKey(ctx, s.bystander, api.NewKey{Name: "key-" + code}))
	}
	if needs("/share") {
		expect(s.t, s.API("POST", "/links/"+code+"/share", ""), 200)
	}
	shown := url.Values{"domain": {f.Domain}, "code": {code}, "id": {fmt.Sprint(f.ID)}, "version": {f.Version}}.Encode()
	f.Replacer = strings.NewReplacer("{code}", code, "{shown}", url.QueryEscape(shown), "{id}", bulk.ID,
		"{user}", user.Name, "{user id}", fmt.Sprint(user.ID), "{key}", "key-"+code, "{none}", "999")
	return f
}

// send makes a rule's request. A user comes to the pages with a session, and otherwise with a key.
func (s *roleSite) send(rule routeRule, f fixture, c roleCaller) servertest.Answer {
	method, path, _ := strings.Cut(f.Replace(rule.route), " ")
	body, header := f.Replace(rule.body), []string{"X-Api-Key", c.key}
	isPage := strings.HasPrefix(path, "/-/") && path != "/-/metrics"
	switch {
	case c.is("nobody"):
		header = []string{"X-Forwarded-For", "203.0.113.1"}
	case c.is("machine"):
		header = nil
	case strings.HasPrefix(path, "/yourls"):
		header, body = nil, body+"&format=json&signature="+c.key
	case isPage && c.is("signed-in"):
		user := succeed(s.Store.User(s.t.Context(), c.User))
		header = []string{"Cookie", "shorten_session=" + succeed(s.Store.StartSessionFor(s.t.Context(), user.Actor(), time.Hour))}
	}
	if isPage || strings.HasPrefix(path, "/yourls") {
		header = append(header, "Content-Type", "application/x-www-form-urlencoded")
	}
	return s.Do(method, path, body, header...)
}

func (s *roleSite) newestChange() api.ChangePage {
	return succeed(s.Audit(s.t.Context(), s.Owner, "", 1))
}

// isRefusal reports whether an answer turns its caller away. A link that somebody may not
// see does not exist for them, or only takes up its code.
func isRefusal(a servertest.Answer) bool {
	return slices.Contains([]int{401, 403, 404, 409}, a.Status) || a.Status == http.StatusSeeOther && strings.HasPrefix(a.Location(), "/-/login")
}

func TestEveryRouteWithEveryRole(t *testing.T) {
	// A few rules share a server, which keeps its lists short.
	for rules := range slices.Chunk(routeRules(), 15) {
		t.Run("from "+rules[0].route, func(t *testing.T) {
			t.Parallel()
			s := startRoleSite(t)
			for _, rule := range rules {
				s.checkEveryCaller(rule)
			}
		})
	}
}

func (s *roleSite) checkEveryCaller(rule routeRule) {
	var shared fixture // It serves the callers until one may have changed it.
	for _, c := range s.callers {
		if c.is("own") {
			s.check(rule, s.fixture(rule, c.Caller), c)
			continue
		}
		if shared.Replacer == nil {
			shared = s.fixture(rule, s.bystander)
		}
		s.check(rule, shared, c)
		if c.is(rule.may) && !strings.HasPrefix(rule.route, "GET") {
			shared = fixture{}
		}
	}
}

func (s *roleSite) check(rule routeRule, f fixture, c roleCaller) {
	before := toJSON(s.newestChange())
	a := s.send(rule, f, c)
	fail := func(fault string) {
		s.t.Errorf("%s %s, as %v, %s: %d %.150q", rule.route, rule.body, c.traits, fault, a.Status, cmp.Or(a.Location(), a.Body))
	}
	switch may := c.is(rule.may); {
	case may && rule.status != anyStatus && a.Status != rule.status,
		may && rule.may != anybody && rule.status == anyStatus && a.Status != http.StatusNotFound && isRefusal(a):
		fail("was not served")
	case !may && (!isRefusal(a) || a.Status == rule.status && a.Status != http.StatusSeeOther):
		fail("was not refused")
	case !may && toJSON(s.newestChange()) != before:
		fail("changed something")
	}
	isBackup := c.is("backup") && strings.HasSuffix(rule.route, "/backup")
	if !c.is(viewers) && !isBackup && strings.Contains(a.Body, f.secret) {
		fail("learned of the link")
	}
	if now, err := s.Link(s.t.Context(), s.Owner, api.Ref{Code: f.Code}); !c.is(controllers) && (err != nil || now.Version != f.Version) {
		fail("changed the link")
	}
}
