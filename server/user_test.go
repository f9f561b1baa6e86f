package server_test

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"shorten/internal/api"
	"shorten/server/servertest"
	"shorten/store"
	"shorten/store/postgres"
	"shorten/store/postgres/pgtest"
	"shorten/store/storetest"
)

// addUser returns a key, named main, that has whatever role the new user has.
func addUser(t *testing.T, s *servertest.Server, name string, role store.Role) string {
	t.Helper()
	expect(t, s.API("POST", "/users", fmt.Sprintf(`{"name":%q,"role":%q}`, name, role)), 201)
	return secretOf(t, expect(t, s.API("POST", "/keys", fmt.Sprintf(`{"name":"main","user":%q}`, name)), 201))
}

func secretOf(t *testing.T, a servertest.Answer) string {
	t.Helper()
	return servertest.JSON[api.Key](t, a).Secret
}

// as returns the API for the holder of a key.
func as(s *servertest.Server, key string) func(method, path, body string) servertest.Answer {
	return func(method, path, body string) servertest.Answer {
		return s.Do(method, "/api/v1"+path, body, "X-Api-Key", key)
	}
}

// redeem follows a sign-in link, and returns the session.
func redeem(t *testing.T, s *servertest.Server, a servertest.Answer) (string, error) {
	t.Helper()
	_, ticket, _ := strings.Cut(servertest.JSON[api.Login](t, expect(t, a, 200)).URL, "ticket=")
	return s.RedeemTicket(t.Context(), ticket)
}

func isSignedIn(t *testing.T, s *servertest.Server, session string) bool {
	t.Helper()
	_, err := s.Session(t.Context(), session)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		t.Fatal(err)
	}
	return err == nil
}

func TestUsers(t *testing.T) {
	engines := newEngines(t)
	for name, test := range map[string]func(*testing.T, *servertest.Server){
		"names":     testUserNames,
		"keys":      testUserKeys,
		"rotation":  testRotation,
		"owners":    testOwners,
		"lists":     testOwnersLists,
		"takeovers": testTakeoversByRole,
		"removal":   testRemoval,
		"export":    testOwnersInExports,
		"groups":    testRolesFromGroups,
		"tags":      testTagsOfOthers,
	} {
		engines.run(t, name, test)
	}
}

func testUserNames(t *testing.T, s *servertest.Server) {
	expect(t, s.API("POST", "/users", `{"name":"Zoë","email":"zoe@example.com"}`), 201, `"role":"member"`)
	for body, status := range map[string]int{
		`{"name":"ZOË"}`: 409, `{"name":"zoe\u0308"}`: 409, `{"name":"b","email":"ZOE@example.com"}`: 409,
		`{}`: 400, `{"name":"Admins"}`: 400, `{"name":"local"}`: 400, `{"name":"key:a"}`: 400, `{"name":"a/b"}`: 400, `{"name":".."}`: 400,
		`{"name":"b","role":"guest"}`: 400, `{"name":"b","role":"none"}`: 400, `{"name":"b","email":"B <b@example.com>"}`: 400,
	} {
		expect(t, s.API("POST", "/users", body), status)
	}
	expect(t, s.API("GET", "/users/%00", ""), 404)
	expect(t, s.API("GET", "/users?q=%00%ff", ""), 200, `"users":[]`)
	expect(t, s.API("PATCH", "/users/zoë", `{"name":"ana","email":""}`), 200, `"name":"ana"`)
	expect(t, s.API("POST", "/users", `{"name":"Zoë","email":"zoe@example.com"}`), 201)
	expect(t, s.API("POST", "/users", `{"name":"Ben"}`), 201)
	var names []string
	for cursor, more := "", true; more; more = cursor != "" {
		page := servertest.JSON[api.UserPage](t, s.API("GET", "/users?limit=1&cursor="+cursor, ""))
		names, cursor = append(names, page.Users[0].Name), page.Next
	}
	equal(t, []string{"ana", "Ben", "Zoë"}, names)
	expect(t, s.API("GET", "/users?q=be", ""), 200, `"name":"Ben"`, `"next":""`)
}

func testUserKeys(t *testing.T, s *servertest.Server) {
	ana := as(s, addUser(t, s, "ana", store.RoleEdit))
	addUser(t, s, "ben", store.RoleCreate)
	s.Add(`{"slug":"x","url":"example.com"}`)
	expect(t, ana("POST", "/keys", `{"name":"wide","role":"admin"}`), 400, "may not do")
	reader := as(s, secretOf(t, ana("POST", "/keys", `{"name":"reader","role":"read"}`)))
	editor := as(s, secretOf(t, ana("POST", "/keys", `{"name":"editor","role":"edit"}`)))
	expect(t, reader("POST", "/keys", `{"name":"wider"}`), 403)
	expect(t, reader("POST", "/keys/main/rotate", ""), 403)
	session := succeed(redeem(t, s, reader("POST", "/login", "")))
	equal(t, store.RoleRead, succeed(s.Session(t.Context(), session)).Role)

	for role, want := range map[string]string{
		"admin": "200 403 200 200 403", "member": "403 403 200 403 403", "create": "404 403 403 404 403", "backup": "403 403 403 403 403",
	} {
		expect(t, s.API("PATCH", "/users/ana", `{"role":"`+role+`"}`), 200)
		equal(t, want, fmt.Sprint(ana("PATCH", "/links/x", "title=a").Status, reader("PATCH", "/links/x", "title=b").Status,
			reader("GET", "/links/x", "").Status, editor("PATCH", "/links/x", "title=c").Status, editor("GET", "/users", "").Status))
	}
	expect(t, s.API("DELETE", "/keys/main", ""), 400, "2 users")
	expect(t, s.API("DELETE", "/keys/main?user=ben", ""), 204)
	expect(t, s.API("DELETE", "/keys/reader", ""), 204)
	equal(t, false, isSignedIn(t, s, session))
	expect(t, s.API("GET", "/audit", ""), 200, `"key":"ana/reader"`)

	id := servertest.JSON[api.User](t, s.API("GET", "/users/ana", "")).ID
	succeed(s.Store.EditUser(t.Context(), s.Owner.Actor, id, func(u *store.User) error {
		u.Role, u.Until = store.RoleRead, time.Now().Add(-time.Second)
		return nil
	}))
	expect(t, ana("GET", "/links", ""), 401)
	equal(t, true, isSignedIn(t, s, succeed(redeem(t, s, s.API("POST", "/users/ana/login", "")))))
}

func testRolesFromGroups(t *testing.T, s *servertest.Server) {
	signOn := func(role store.Role) (string, error) {
		identity := store.Identity{Issuer: "https://auth.example.com", Subject: "1"}
		return s.Store.SignOn(t.Context(), store.ExternalPerson{Identity: identity, Username: "gil", GroupRole: role})
	}
	session := succeed(signOn(store.RoleEdit))
	gil := as(s, secretOf(t, s.API("POST", "/keys", `{"name":"main","user":"gil"}`)))
	keySession := succeed(redeem(t, s, gil("POST", "/login", "")))
	expect(t, s.API("PATCH", "/users/gil", `{"role":"admin"}`), 409, "comes from their groups")
	expect(t, s.API("PATCH", "/users/gil", `{"role":"edit","name":"Gil"}`), 200, `"role_until"`)
	expect(t, gil("GET", "/links", ""), 200)

	_, err := signOn("")
	equal(t, true, errors.Is(err, store.ErrNotFound))
	expect(t, gil("GET", "/links", ""), 401)
	expect(t, s.API("GET", "/users", ""), 200, `"lapsed":true`)

	// Back in a group, the user has their keys again, but not their old sessions.
	succeed(signOn(store.RoleMember))
	expect(t, gil("GET", "/links", ""), 200)
	equal(t, []bool{false, false}, []bool{isSignedIn(t, s, session), isSignedIn(t, s, keySession)})

	var edits []api.Difference
	for _, change := range servertest.JSON[api.ChangePage](t, s.API("GET", "/audit", "")).Changes {
		edits = append(edits, change.Fields...)
	}
	equal(t, []api.Difference{
		{Field: "role", From: "edit", To: "member"}, {Field: "access", From: "active", To: "lapsed"}, {Field: "name", From: "gil", To: "Gil"},
	}, edits)
}

func testTagsOfOthers(t *testing.T, s *servertest.Server) {
	s.Add(`{"url":"example.com","tags":["work"]}`)
	expect(t, as(s, addUser(t, s, "ana", store.RoleMember))("DELETE", "/tags/work", ""), 404, "none of your links has the tag")
}

func testRotation(t *testing.T, s *servertest.Server) {
	old := as(s, s.Key("phone", store.RoleCreate))
	expect(t, old("POST", "/links", "slug=mine&url=example.com"), 201)
	session := succeed(redeem(t, s, old("POST", "/login", "")))
	rotated := as(s, secretOf(t, expect(t, s.API("POST", "/keys/phone/rotate", ""), 200, `"role":"create"`)))
	expect(t, old("GET", "/links", ""), 401)
	equal(t, false, isSignedIn(t, s, session))
	equal(t, []string{"mine"}, codes(t, rotated("GET", "/links", "")))

	secrets := []string{secretOf(t, s.API("POST", "/keys", `{"name":"blog","yourls":true}`)), secretOf(t, s.API("POST", "/keys/blog/rotate", ""))}
	for i, secret := range secrets {
		_, err := s.Store.AuthenticateSigner(t.Context(), func(stored string) bool { return stored == secret })
		equal(t, i == 1, err == nil)
	}
}

func testOwners(t *testing.T, s *servertest.Server) {
	ana, ben := as(s, addUser(t, s, "ana", store.RoleMember)), as(s, addUser(t, s, "ben", store.RoleCreate))
	expect(t, ana("POST", "/links", "slug=x&url=example.com"), 201, `"created_by":"ana"`, `"owner":"ana"`)
	expect(t, ana("PATCH", "/links/x", "owner=ben"), 403, "edit or admin")
	expect(t, ana("PATCH", "/links/x", "owner=ana&title=T"), 200)
	expect(t, s.API("PATCH", "/links/x", "owner=nobody"), 400, "no user is named")
	expect(t, s.API("PATCH", "/links/x", "owner=BEN"), 200, `"owner":"ben"`)
	expect(t, ana("PATCH", "/links/x", "title=U"), 403, "belongs to ben")
	expect(t, ben("GET", "/links/x/history", ""), 200, `{"field":"owner","from":"ana","to":"ben"}`, `"by":"ana"`)
	expect(t, ben("POST", "/links/x/undo", ""), 409, "another owner")
	expect(t, s.API("POST", "/links/x/undo", ""), 200, `"owner":"ana"`)
	expect(t, ben("GET", "/links/x", ""), 404)
	expect(t, ana("DELETE", "/links/x?purge=true", ""), 200, `"owner":"ana"`)

	expect(t, as(s, s.Key("old", store.RoleCreate))("POST", "/links", "slug=k&url=example.com"), 201)
	expect(t, s.API("DELETE", "/keys/old", ""), 204)
	s.Add(`{"slug":"a","url":"example.com"}`)
	expect(t, s.API("POST", "/links", "slug=b&url=example.com&owner=ben"), 201, `"owner":"ben"`, `"created_by":"admin"`)
	var last api.BulkReport
	for _, from := range []string{"key:old", "admins"} {
		last = servertest.JSON[api.BulkReport](t, s.API("POST", "/bulk", `{"patch":{"owner":"ben"},"filter":{"owner":"`+from+`"}}`))
		equal(t, []api.Difference{{Field: "owner", From: strings.Replace(from, "old", "old (removed)", 1), To: "ben"}}, last.Links[0].Fields)
	}
	equal(t, []string{"b", "a", "k"}, codes(t, ben("GET", "/links", "")))
	expect(t, s.API("POST", "/bulk/"+last.ID+"/undo", ""), 200, `"changed":1`)
	equal(t, []string{"b", "k"}, codes(t, ana("GET", "/links?owner=ben", "")))
	equal(t, []string{"a"}, codes(t, ana("GET", "/links?owner=admins", "")))
	expect(t, ana("GET", "/links?owner=nobody", ""), 400)
	expect(t, ana("POST", "/links", "slug=hers&url=example.com"), 201)
	expect(t, ana("POST", "/bulk", `{"patch":{"title":"T"},"codes":["b","hers"]}`), 200, `"changed":1`, `"failed":1`, "belongs to ben")
}

// testOwnersLists compares a user's list, which has an index of its own, with the whole list.
func testOwnersLists(t *testing.T, s *servertest.Server) {
	owners := []string{"ana", "ben", "cy"}
	for _, name := range owners {
		addUser(t, s, name, store.RoleCreate)
	}
	var batch []api.Fields
	for i := range 600 {
		batch = append(batch, api.Fields{URL: api.Set(fmt.Sprint("example.com/", i*7%600)), Owner: api.Set(owners[i*i%3]), Tags: api.Set([]string{fmt.Sprint(i % 2)})})
	}
	succeed(s.CreateBatch(t.Context(), s.Owner, batch))
	expect(t, s.API("POST", "/bulk", `{"patch":{"owner":"cy"},"filter":{"q":"/1"}}`), 200, `"failed":0`)
	walk := func(query string, keep func(api.Link) bool) (found []string) {
		for cursor, more := "", true; more; more = cursor != "" {
			page := servertest.JSON[api.LinkPage](t, expect(t, s.API("GET", "/links?limit=70&"+query+"&cursor="+cursor, ""), 200))
			for _, link := range slices.DeleteFunc(page.Links, func(l api.Link) bool { return !keep(l) }) {
				found = append(found, link.Code)
			}
			cursor = page.Next
		}
		return found
	}
	for _, query := range []string{"", "sort=oldest", "sort=url", "sort=-code&tag=1", "sort=clicks", "q=com/12"} {
		for _, name := range owners {
			want := walk(query, func(l api.Link) bool { return l.Owner == name })
			equal(t, want, walk(query+"&owner="+name, func(api.Link) bool { return true }))
		}
	}
}

func testTakeoversByRole(t *testing.T, s *servertest.Server) {
	ana := as(s, addUser(t, s, "ana", store.RoleMember))
	expect(t, ana("POST", "/links", "slug=Wiki&url=example.com&forward_path=true&aliases=old"), 201)
	expect(t, ana("POST", "/links", "slug=docs/page&url=example.com"), 201)
	for _, role := range []store.Role{store.RoleEdit, store.RoleMember, store.RoleCreate} {
		other, own := as(s, addUser(t, s, "u-"+string(role), role)), "by-"+string(role)
		expect(t, other("POST", "/links", "url=example.org&slug="+own), 201)
		for _, slug := range []string{"wiki", "Wiki.", "Wiki/page"} {
			expect(t, other("POST", "/links", "url=example.org&slug="+slug), 409, "taken")
			expect(t, other("PATCH", "/links/"+own, "add_aliases="+slug), 409, "taken")
			if role == store.RoleEdit {
				expect(t, other("POST", "/links", "url=example.org&owner=ana&slug="+slug), 409, "taken")
				expect(t, other("PATCH", "/links/"+own, "owner=ana&add_aliases="+slug), 409, "taken")
			}
		}
		if role == store.RoleEdit {
			expect(t, other("PATCH", "/links/Wiki", "remove_aliases=old&owner=ana"), 200)
		}
	}
	// Once a link has changed hands, its former owner may no longer shadow it.
	expect(t, ana("POST", "/links", "slug=Wiki/mine&url=example.com"), 201)
	expect(t, s.API("PATCH", "/links/Wiki", "owner=u-create"), 200)
	expect(t, ana("POST", "/links", "slug=Wiki/more&url=example.com"), 409, "taken")
	expect(t, as(s, addUser(t, s, "boss", store.RoleAdmin))("POST", "/links", "slug=Wiki/more&url=example.com"), 201, `"owner":"boss"`)
}

func testRemoval(t *testing.T, s *servertest.Server) {
	key := addUser(t, s, "ana", store.RoleMember)
	ana, ben := as(s, key), as(s, addUser(t, s, "ben", store.RoleCreate))
	underWay := succeed(s.Store.Authenticate(t.Context(), key))
	expect(t, ana("POST", "/links", "slug=x&url=example.com"), 201)
	expect(t, ana("POST", "/links", "slug=gone&url=example.com"), 201)
	expect(t, ana("DELETE", "/links/gone", ""), 200)
	sessions := []string{succeed(redeem(t, s, s.API("POST", "/users/ana/login", ""))), succeed(redeem(t, s, ana("POST", "/login", "")))}
	invitation := s.API("POST", "/users/ana/login", "")

	expect(t, s.API("DELETE", "/users/ana?to=nobody", ""), 400)
	expect(t, s.API("DELETE", "/users/ana?to=ana", ""), 400)
	equal(t, true, isSignedIn(t, s, sessions[0]))
	expect(t, s.API("DELETE", "/users/ana?to=ben", ""), 200, `{"links":2,"to":"ben"}`)
	successor := as(s, addUser(t, s, "ana", store.RoleCreate))
	expect(t, ana("GET", "/links", ""), 401)
	equal(t, []bool{false, false}, []bool{isSignedIn(t, s, sessions[0]), isSignedIn(t, s, sessions[1])})
	if _, err := redeem(t, s, invitation); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("the invitation of a removed user: %v", err)
	}
	leadsTo(t, s.Visit("/x"), 301, "https://example.com")
	expect(t, ben("GET", "/links/x/history", ""), 200, `"from":"ana (removed)","to":"ben"`)
	expect(t, s.API("POST", "/links/x/undo", ""), 200, `"owner":"ben"`)
	expect(t, ben("POST", "/links/gone/undo", ""), 200, `"owner":"ben"`, `"state":"active"`)
	equal(t, []string{}, codes(t, successor("GET", "/links?state=all", "")))

	// A link that was under way at the removal follows the rest, even past a removed heir.
	succeed(s.Store.Create(t.Context(), underWay, []*store.Link{{Code: "late", URL: "https://example.com"}}, false))
	expect(t, s.API("DELETE", "/users/ben", ""), 200, `{"links":2,"to":"admins"}`)
	succeed(0, s.Store.FinishHandovers(t.Context(), time.Now().Add(time.Second)))
	equal(t, []string{"late", "gone", "x"}, codes(t, s.API("GET", "/links?owner=admins", "")))
}

func testOwnersInExports(t *testing.T, s *servertest.Server) {
	for _, name := range []string{"ana", "ben"} {
		expect(t, as(s, addUser(t, s, name, store.RoleMember))("POST", "/links", "url=example.com&slug="+name), 201)
	}
	for _, format := range []string{"jsonl", "csv"} {
		other, file := start(t), s.API("GET", "/export?format="+format, "").Body
		ana := as(other, addUser(t, other, "ana", store.RoleCreate))
		expect(t, other.API("POST", "/import", file), 200, `"created":2`, `no user is named \"ben\"`)
		equal(t, []string{"ana"}, codes(t, ana("GET", "/links", "")))
		equal(t, []string{"ben"}, codes(t, other.API("GET", "/links?owner=admins", "")))
		ben := as(other, addUser(t, other, "ben", store.RoleCreate))
		expect(t, other.API("POST", "/import?update=true", file), 200)
		equal(t, []string{"ben"}, codes(t, ben("GET", "/links", "")))
	}
	// In a file of no known program, the column may name a stranger who shares a user's name.
	const sheet = "code,url,Owner\none,example.com/1,ana\ntwo,example.com/2,nobody\n"
	expect(t, s.API("POST", "/import", sheet), 200, `"created":2`, `"warned":1`, `Owner=owner`)
	equal(t, []string{"ana"}, codes(t, s.API("GET", "/links?owner=ana", "")))
	expect(t, s.API("POST", "/import?update=true&column=Owner%3Downer", sheet), 200, `"updated":1`)
	equal(t, []string{"one", "ana"}, codes(t, s.API("GET", "/links?owner=ana", "")))
}

func TestARemovalReachesEveryNode(t *testing.T) {
	database, log := pgtest.New(t).Database(t), slog.New(slog.DiscardHandler)
	node := func(admin string) *servertest.Server {
		engine := succeed(postgres.Open(t.Context(), database, postgres.Options{Codes: store.NewCodes(6), Serve: true, Log: log}))
		st := succeed(store.New(engine, log))
		t.Cleanup(func() { succeed(0, st.Close()) })
		storetest.RunJobs(t, st)
		return servertest.Start(t, servertest.Options{Store: st, Admin: admin})
	}
	here := node("")
	there := node(here.Admin)
	key := addUser(t, here, "ana", store.RoleMember)
	expect(t, as(there, key)("POST", "/links", "slug=x&url=example.com"), 201, `"created_by":"ana"`)
	session := succeed(redeem(t, there, here.API("POST", "/users/ana/login", "")))
	equal(t, true, isSignedIn(t, there, session))

	expect(t, here.API("DELETE", "/users/ana", ""), 200, `"links":1`)
	for deadline := time.Now().Add(30 * time.Second); isSignedIn(t, there, session); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the other node keeps the session")
		}
	}
	expect(t, as(there, key)("GET", "/links", ""), 401)
}
