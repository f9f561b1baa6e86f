//go:build unix

package durability

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"shorten/internal/testbed"
	"shorten/store/bolt"
	"shorten/store/storetest"
)

// testDamage serves damaged files. The server may refuse one, or fail a request, but it
// must not crash, send a visitor elsewhere or let a revoked key in. A file that verifies must be whole.
func (l lab) testDamage(t *testing.T) {
	t.Run("this format", func(t *testing.T) {
		t.Parallel()
		l.serveDamaged(t, currentFixture().dataFile(), currentFixture().transcript("file").Exchanges)
	})
	t.Run("format 1", func(t *testing.T) {
		t.Parallel()
		first := fixture(testdata + "/first-release")
		release := decode[storetest.FirstRelease](string(first.read("file.json")))
		l.serveDamaged(t, first.dataFile(), []exchange{
			{request: apiRequest(release.Keys["lost"], "GET", "/links", ""), Status: 401},
			{request: apiRequest(release.Keys["phone"], "GET", "/keys", ""), Status: 403},
			{request: apiRequest(release.Keys["laptop"], "GET", "/links/docs", ""), Status: 200, Phrase: `"clicks":3,`},
			{request: apiRequest(release.Keys["laptop"], "GET", "/audit", ""), Status: 200, Phrase: "https://example.com/first"},
			{request: request{Path: "/docs"}, Status: 301, Location: "https://example.com/second"},
			{request: request{Path: "/" + release.Generated}, Status: 301, Location: "https://example.com/phone"},
		})
	})
}

func (l lab) serveDamaged(t *testing.T, sound []byte, exchanges []exchange) {
	s, random := l.newSite(t, fileOf(t, sound)), newRandom()
	s.holdHooks(heldHook)
	sound = sound[:must(bolt.VerifyFile(s.DB)).Bytes]
	files, noticed, refused := 14**effort, 0, 0
	for round := range files {
		content := testbed.Damage(sound, random, round)
		must(0, os.WriteFile(s.DB, content, 0o600))
		_, verdict := bolt.VerifyFile(s.DB)
		if verdict != nil {
			noticed++
		}
		logged := len(s.Log())
		if s.TryStart() {
			s.askDamaged(round, verdict, exchanges)
		} else {
			refused++
			if verdict == nil || !bytes.Equal(content, must(os.ReadFile(s.DB))) {
				t.Errorf("round %d: a refused file is changed, or verifies (%v): %s", round, verdict, s.Log()[logged:])
			}
		}
		s.Kill()
		if log := s.Log()[logged:]; strings.Contains(log, "goroutine ") {
			t.Errorf("round %d: the server takes damage for a bug: %.3000s", round, log)
		}
	}
	t.Logf("%d files, of which %d fail to verify and %d are refused", files, noticed, refused)
}

func (s *site) askDamaged(round int, verdict error, exchanges []exchange) {
	for _, e := range exchanges {
		a := s.send(e.request)
		difference := e.difference(a)
		failed := a.Status >= 400
		// A list may lack what the damage has taken.
		incomplete := !e.isVisit() && e.Status == 200 && a.Status == 200
		// Without the result of its checks, a dead link leads to its own URL again.
		revived := e.Path == "/dead" && strings.HasSuffix(a.Location, "/dead")
		if difference != "" && (verdict == nil || !failed && !incomplete && !revived) {
			s.t.Errorf("round %d, where verify says %v: %s: %.1000s", round, verdict, e.Path, difference)
		}
	}
}
