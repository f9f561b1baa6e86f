package storetest

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"shorten/store"
)

// FirstReleaseDir has data that the first release wrote, as an engine's tests see it.
const FirstReleaseDir = "../testdata/first-release/"

// FirstRelease is what the first release told its user while it wrote that data.
type FirstRelease struct {
	Keys, Sessions  map[string]string // secrets, by the name of their holder
	Generated       string
	Certificate     string
	CertificateName string `json:"certificate_name"`
	Made            time.Time
}

// ReadFirstRelease reads a JSON file of FirstReleaseDir.
func ReadFirstRelease(t *testing.T, name string) (r FirstRelease) {
	t.Helper()
	data, err := os.ReadFile(FirstReleaseDir + name)
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// CheckReads checks that a store has all of the data. It needs no room on the disk.
func (r FirstRelease) CheckReads(t *testing.T, st *store.Store) {
	s, ctx := &site{T: t, store: st}, t.Context()
	docs := s.get("docs")
	s.equal("the edited link", []any{s.visit("docs").URL, docs.Total.People}, []any{page + "second", int64(3)})
	s.equal("its history", actions(s.history("docs")), []store.Action{"edit", "create"})
	stats, err := st.Stats(ctx, docs.ID, store.Period{From: r.Made.AddDate(0, 0, -2), To: r.Made.AddDate(0, 0, 2), Zone: time.UTC})
	s.ok(err)
	s.equal("the clicks of that day", stats.Clicks, int64(3))

	// A bubble's clock stands in the year 2000, when these sessions had not expired.
	signedIn := map[string]store.Actor{}
	synctest.Test(t, func(t *testing.T) {
		for _, name := range []string{"local", "phone"} {
			if signedIn[name], err = st.Session(t.Context(), r.Sessions[name]); err != nil {
				t.Errorf("the session of %s: %v", name, err)
			}
		}
	})
	phone, err := st.Authenticate(ctx, r.Keys["phone"])
	s.ok(err)
	s.equal("who is signed in", signedIn, map[string]store.Actor{"local": store.LocalAdmin(), "phone": phone})
	own := s.visit(r.Generated)
	s.equal("a key's link", []any{own.URL, phone.Controls(&own), phone.Controls(&docs)}, []any{page + "phone", true, false})
	laptop, err := st.Authenticate(ctx, r.Keys["laptop"])
	s.ok(err)
	s.equal("the admin's key", laptop, store.Actor{Name: "laptop", Role: store.RoleAdmin, Key: 1})
	_, err = st.Authenticate(ctx, r.Keys["lost"])
	s.fails("the revoked key", err, store.ErrNotFound)
	_, err = st.Session(ctx, r.Sessions["lost"])
	s.fails("its session", err, store.ErrNotFound)

	certificate, err := st.Certificate(ctx, r.CertificateName)
	s.ok(err)
	s.equal("the certificate is kept", strings.Contains(string(certificate), r.Certificate), true)
	settings, err := st.Remember(ctx, func(*store.Settings) {})
	s.ok(err)
	s.equal("the remembered address", settings.Domains[0].BaseURL, "http://s.example.com")
}

// CheckWrites checks that a store goes on from where the first release stopped.
func (r FirstRelease) CheckWrites(t *testing.T, st *store.Store) {
	s := &site{T: t, store: st}
	s.equal("the link after an undo", s.must(s.undo("docs")).URL, page+"first")
	s.equal("a code is given twice", s.add(store.Link{URL: page}).Code == r.Generated, false)
	next, _ := s.addKey("lost", store.RoleCreate)
	s.equal("the next key's ID", next.Key, uint64(4))
	s.ok(st.RevokeKey(t.Context(), admin(), "phone"))
	_, err := st.Authenticate(t.Context(), r.Keys["phone"])
	s.fails("an old key that is revoked now", err, store.ErrNotFound)
}
