//go:build linux

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"shorten/store"
	"shorten/store/bolt"
)

// users compares a server with many users to one with a single user, and a user's
// first page to an admin's.
func (b *bench) users() {
	manyUsers := min(10_000, max(b.links/100, 2))
	lone, crowd := b.serveTeam("lone", 1, 1000), b.serveTeam("crowd", manyUsers, 1000)
	against := "with one user"
	for _, path := range []string{"/api/v1/links?limit=1", "/-/links?q=none", "/-/settings"} {
		compare(fmt.Sprintf("%.34s", path), crowd.time(path, crowd.user), against, lone.time(path, lone.user))
	}
	report("private memory", "%s with %d users, %s with one", megabytes(crowd.memory()), manyUsers, megabytes(lone.memory()))
	b.stopAll()

	large := b.serveTeam("team", manyUsers, b.links)
	for _, path := range []string{"/api/v1/links", "/-/links"} {
		compare("a user's first page, "+path, large.time(path, large.user), "for an admin", large.time(path, large.admin))
	}
}

// A team is a server whose links are spread over its users at random, which is the
// worst case for a list of one's own.
type team struct {
	*process
	user, admin credentials
}

// credentials are a key for the API, and a session for the pages.
type credentials struct{ key, session string }

func (b *bench) serveTeam(name string, users, links int) team {
	ctx, db := context.Background(), b.path("%s.db", name)
	copyFile(b.plainDataset(0).db, db)
	var t team
	withStore(db, func(st *store.Store, _ *bolt.File) {
		add := func(name string, role store.Role) (store.Owner, credentials) {
			user := must(st.AddUser(ctx, store.LocalAdmin(), store.User{Name: name, Role: role}))
			_, key, err := st.IssueKey(ctx, store.LocalAdmin(), store.Key{Name: "main", User: user.ID})
			check(err)
			return user.Actor().Owner, credentials{key, must(st.StartSessionFor(ctx, user.Actor(), time.Hour))}
		}
		_, t.admin = add("admin", store.RoleAdmin)
		owners := make([]store.Owner, users)
		for i := range owners {
			owners[i], t.user = add(fmt.Sprint("user-", i), store.RoleCreate)
		}
		for first := 0; first < links; first += 5000 {
			var batch []*store.Link
			for n := first; n < min(first+5000, links); n++ {
				owner := owners[rand.IntN(users)]
				if n < 100 { // The user who is timed always has a full page.
					owner = owners[users-1]
				}
				batch = append(batch, &store.Link{URL: destination(n), Owner: owner, OwnerChosen: true})
			}
			for _, outcome := range must(st.Create(ctx, store.LocalAdmin(), batch, false)) {
				check(outcome.Err)
			}
		}
	})
	t.process = b.serve(db)
	return t
}

func (t team) time(path string, as credentials) time.Duration {
	return median(201, func() {
		t.get(path, "Accept", "text/html", "X-Api-Key", as.key, "Cookie", "shorten_session="+as.session)
	})
}
