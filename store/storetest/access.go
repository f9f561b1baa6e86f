package storetest

import (
	"fmt"
	"slices"
	"time"

	"shorten/store"
)

func (s *site) addKey(name string, role store.Role) (store.Actor, string) {
	s.Helper()
	_, secret, err := s.store.AddKey(s.Context(), admin(), name, role)
	s.ok(err)
	who, err := s.store.Authenticate(s.Context(), secret)
	s.ok(err)
	return who, secret
}

func testKeys(s *site) {
	first, secret := s.addKey("laptop", store.RoleCreate)
	s.equal("the holder", []any{first.Name, first.Role}, []any{"laptop", store.RoleCreate})
	_, _, err := s.store.AddKey(s.Context(), admin(), "laptop", store.RoleRead)
	s.fails("a second key of that name", err, store.ErrConflict)
	s.ok(s.store.RevokeKey(s.Context(), admin(), "laptop"))
	_, err = s.store.Authenticate(s.Context(), secret)
	s.fails("a revoked key", err, store.ErrNotFound)
	s.fails("revoking it again", s.store.RevokeKey(s.Context(), admin(), "laptop"), store.ErrNotFound)
	second, _ := s.addKey("laptop", store.RoleCreate)
	s.equal("a new key inherits links", second.Owner == first.Owner, false)
	s.equal("the audit list", actions(s.audit(10)), []store.Action{"add_key", "revoke_key", "add_key"})

	together(16, func(i int) error {
		_, _, err := s.store.AddKey(s.Context(), admin(), fmt.Sprint("key", i), store.RoleRead)
		return err
	})
	keys, err := s.store.Keys(s.Context())
	s.ok(err)
	s.equal("keys added at once", len(keys), 17)
	s.equal("never used", []bool{keys[0].LastUsedAt.IsZero(), keys[1].LastUsedAt.IsZero()}, []bool{false, true})
	checkSigningKeys(s)
}

func checkSigningKeys(s *site) {
	signer := func(secret string) (store.Actor, error) {
		return s.store.AuthenticateSigner(s.Context(), func(kept string) bool { return kept == secret })
	}
	secrets := map[string]string{}
	for _, name := range []string{"blog", "shop", "wiki"} {
		_, secret, err := s.store.IssueKey(s.Context(), admin(), store.Key{Name: name, Role: store.RoleCreate, Signing: true})
		s.ok(err)
		secrets[name] = secret
	}
	for name, secret := range secrets {
		who, err := signer(secret)
		s.ok(err)
		s.equal("the signer", who.Name, name)
	}
	s.ok(s.store.RevokeKey(s.Context(), admin(), "blog"))
	_, err := signer(secrets["blog"])
	s.fails("a revoked signer", err, store.ErrNotFound)
}

func testLogins(s *site) {
	ticket, err := s.store.IssueTicket(s.Context(), admin())
	s.ok(err)
	_, err = s.store.Session(s.Context(), ticket)
	s.fails("a ticket as a session", err, store.ErrNotFound)
	sessions := together(8, func(int) string {
		session, _ := s.store.RedeemTicket(s.Context(), ticket)
		return session
	})
	s.equal("refusals of a used ticket", sessions[""], 7)
	delete(sessions, "")
	for session := range sessions {
		who, err := s.store.Session(s.Context(), session)
		s.ok(err)
		s.equal("who is signed in", who, admin())
		s.ok(s.store.EndSession(s.Context(), session))
		_, err = s.store.Session(s.Context(), session)
		s.fails("an ended session", err, store.ErrNotFound)
	}

	holder, _ := s.addKey("phone", store.RoleRead)
	session, err := s.store.StartSession(s.Context(), holder)
	s.ok(err)
	who, err := s.store.Session(s.Context(), session)
	s.ok(err)
	s.equal("the key's holder", who, holder)
	s.ok(s.store.RevokeKey(s.Context(), admin(), "phone"))
	_, err = s.store.Session(s.Context(), session)
	s.fails("the session of a revoked key", err, store.ErrNotFound)
}

func testSettings(s *site) {
	want := store.Settings{}
	for range 3 {
		got, err := s.store.Settings(s.Context())
		s.ok(err)
		s.equal("settings", got, want)
		want, err = s.store.Remember(s.Context(), func(settings *store.Settings) {
			settings.DefaultTTL, settings.Domains = time.Hour, store.Domains{{Host: "s.example.com", Served: true}}
		})
		s.ok(err)
		s.reopen()
	}
	for _, data := range [][]byte{{0, 1, 255}, nil} {
		s.ok(s.store.SetCertificate(s.Context(), "host", data))
		got, err := s.store.Certificate(s.Context(), "host")
		s.ok(err)
		s.equal("the certificate", got, data)
	}
}

func testReopen(s *site) {
	codes := s.store.Codes()
	_, secret := s.addKey("laptop", store.RoleAdmin)
	reused, renamed := s.add(store.Link{URL: page, Reusable: true}), s.add(store.Link{URL: page})
	s.equal("the length of a code", len(reused.Code), 6)
	renamed = s.edit(renamed.ID, func(l *store.Link) { l.Rename("docs") })
	seen := map[string]bool{reused.Code: true, renamed.Generated: true}
	for range 3 {
		s.store.Click(reused.ID, time.Now(), store.Visitor{})
		reused.Total.People++
		s.reopen()
		s.equal("the codes", s.store.Codes(), codes)
		s.equal("the reused link", s.add(store.Link{URL: page, Reusable: true}), reused)
		s.equal("the renamed link", s.visit("DOCS"), renamed)
		s.equal("its history", actions(s.history("docs")), []store.Action{"edit", "create"})
		_, err := s.store.Authenticate(s.Context(), secret)
		s.ok(err)
		code := s.add(store.Link{URL: page}).Code
		s.equal("a code is given twice", seen[code], false)
		seen[code] = true
	}
}

func testLoginLimit(s *site) {
	holder, _ := s.addKey("phone", store.RoleRead)
	other, _ := s.addKey("tablet", store.RoleRead)
	var sessions []string
	for _, who := range append([]store.Actor{other}, slices.Repeat([]store.Actor{holder}, 22)...) {
		session, err := s.store.StartSession(s.Context(), who)
		s.ok(err)
		sessions = append(sessions, session)
	}
	live := func() []string {
		return slices.DeleteFunc(slices.Clone(sessions), func(session string) bool {
			_, err := s.store.Session(s.Context(), session)
			return err != nil
		})
	}
	s.equal("the other key's session and the newest twenty", live(), slices.Concat(sessions[:1], sessions[3:]))
	s.ok(s.store.EndSessions(s.Context(), holder))
	s.equal("after one key signs out everywhere", live(), sessions[:1])
	s.ok(s.store.EndSessions(s.Context(), admin()))
	s.equal("after an admin does", len(live()), 0)
}
