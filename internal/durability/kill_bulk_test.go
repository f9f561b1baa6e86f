//go:build unix

package durability

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"shorten/internal/api"
	"shorten/internal/hook/hooktest"
	"shorten/internal/testbed"
	"shorten/store"
)

// bulkLinks makes a bulk change take several commits.
const bulkLinks = 3000

// A look is what all links have in common between two bulk changes.
type look struct{ Folder, Tag, Title, Card, Owner string }

// sheet returns every link with this look, as CSV.
func (k look) sheet() string {
	rows := []byte("code,url,split,fallback_url,tags,title,card_title,owner_name\n")
	for n := range bulkLinks {
		rows = fmt.Appendf(rows, "s%d,https://%s/%[1]d,30 https://%[2]s/%[1]d/b,https://%[2]s/%[1]d/c,%[3]s,%s,%s,%s\n", n, k.Folder, k.Tag, k.Title, k.Card, k.Owner)
	}
	return string(rows)
}

type bulkTest struct {
	*site
	random  *rand.Rand
	key     string
	look    look
	changes int // that every link has had
	midway  int // kills that left some links changed and some not

	unannounced map[string]bool // the IDs of bulk changes whose events have not come
}

// testKilledBulkChanges kills each kind of bulk change. Every link must be wholly as
// before or as after, and doing it again must change just the rest, under the same ID.
func (l lab) testKilledBulkChanges(t *testing.T) {
	l.onBothEngines(t, func(t *testing.T, db string) {
		// Each round takes one folder away, and a link that was changed twice would lose two.
		first := look{"example.com" + strings.Repeat("/old", *effort+1), "first", "first", "first", "first"}
		b := &bulkTest{site: l.newSite(t, db), random: newRandom(), look: first}
		b.unannounced = map[string]bool{}
		b.Start()
		b.key = b.Run("key", "add", "test", "--role", "admin")
		b.Run("user", "add", b.look.Owner)
		b.expect(200, apiRequest(b.key, "POST", "/import", b.look.sheet()))
		secret := b.Run("hook", "add", hookOrigin, "--event", string(api.BulkChanged))
		for round := range *effort {
			b.killEachKind(fmt.Sprint("r", round))
		}
		b.checkAnnounced(secret)
		t.Logf("%d kills, of which %d fell between two commits of a change", b.changes, b.midway)
	})
}

func (b *bulkTest) killEachKind(name string) {
	post := func(path, format string, args ...any) request {
		return apiRequest(b.key, "POST", path, fmt.Sprintf(format, args...))
	}
	next := b.look
	next.Folder = strings.TrimSuffix(next.Folder, "/old")
	b.killAndRepeat(next, post("/bulk", `{"replace": {"from": "example.com/old", "to": "example.com"}}`))

	next.Tag = name
	b.killAndRepeat(next, post("/bulk", `{"rename_tag": {"from": %q, "to": %q}}`, b.look.Tag, next.Tag))

	next.Title = name
	b.killAndRepeat(next, post("/import?update=true", "%s", next.sheet()))

	patched := next
	patched.Card, patched.Tag = name, "patched"
	b.killAndRepeat(patched, post("/bulk", `{"patch": {"card_title": %q, "tags": ["patched"]}, "filter": {"tag": %q}}`, name, next.Tag))
	b.killAndRepeat(next, post("/bulk/"+b.newestBulk().ID+"/undo", ""))

	next.Owner = name
	b.Run("user", "add", name)
	b.killRemoval(next)
}

// newestBulk is zero unless the newest entry of the audit list is a bulk change.
func (b *bulkTest) newestBulk() api.BulkSummary {
	audit := decode[api.ChangePage](b.expect(200, apiRequest(b.key, "GET", "/audit?limit=1", "")).Body)
	if newest := audit.Changes[0]; newest.Bulk != nil {
		return *newest.Bulk
	}
	return api.BulkSummary{}
}

// kill kills the server soon after a request has changed some links, and checks what is left.
func (b *bulkTest) kill(next look, r request) {
	last, ended := b.newestBulk().ID, make(chan answer, 1)
	go func() { ended <- b.send(r) }()
	enough := []int64{0, 1, 1, bulkLinks / 2}[b.random.IntN(4)]
	testbed.Eventually(b.t, r.Path+" is under way", func() bool {
		newest := b.newestBulk()
		return newest.ID != "" && newest.ID != last && newest.Changed >= enough || len(ended) > 0
	})
	time.Sleep(time.Duration(b.random.Int64N(int64(15 * time.Millisecond))))
	b.Kill()
	answered := <-ended
	b.verify()
	b.Start()
	changed := b.countChanged(next)
	if answered.Status != 0 {
		equal(b.t, "the links changed by "+r.Path+", which answered "+answered.Body[:min(len(answered.Body), 300)], bulkLinks, changed)
	}
	if changed > 0 && changed < bulkLinks {
		b.midway++
	}
}

func (b *bulkTest) killAndRepeat(next look, r request) {
	b.kill(next, r)
	killed := b.newestBulk()
	if !killed.Done {
		b.expect(200, r)
	}
	b.checkDone(next)
	ended := b.newestBulk()
	equal(b.t, "the ID, state and count of the change", []any{killed.ID, true, int64(bulkLinks)}, []any{ended.ID, ended.Done, ended.Changed})
	// The event of an interrupted import waits for a minute.
	if !strings.Contains(r.Path, "/import") {
		b.unannounced[ended.ID] = true
	}
}

// killRemoval leaves the rest to the job that would run within two minutes, since the user is gone.
func (b *bulkTest) killRemoval(next look) {
	user := "/users/" + b.look.Owner
	b.look.Owner = "" // Until a link has passed on, no user owns it.
	b.kill(next, apiRequest(b.key, "DELETE", user+"?to="+next.Owner, ""))
	b.expect(404, apiRequest(b.key, "GET", user, ""))
	b.Stop()
	finishHandovers(b.t, b.DB)
	b.Start()
	b.checkDone(next)
}

// countChanged returns how many links have the next look. The others must have the present one.
func (b *bulkTest) countChanged(next look) (changed int) {
	links := 0
	for line := range strings.Lines(b.expect(200, apiRequest(b.key, "GET", "/export?clicks=false", "")).Body) {
		l := decode[api.Link](line)
		folder, own := strings.CutSuffix(strings.TrimPrefix(l.URL, "https://"), "/"+strings.TrimPrefix(l.Code, "s"))
		whole := own && len(l.Split) == 1 && l.Split[0].URL == l.URL+"/b" && l.FallbackURL == l.URL+"/c" && l.Card != nil
		if !whole {
			b.t.Fatalf("a link is bent: %s", line)
		}
		if got := (look{folder, strings.Join(l.Tags, ","), l.Title, l.Card.Title, l.Owner}); got == next {
			changed++
		} else if got != b.look {
			b.t.Fatalf("a link is neither %v nor %v: %s", b.look, next, line)
		}
		links++
	}
	equal(b.t, "the number of links", bulkLinks, links)
	return changed
}

func (b *bulkTest) checkDone(next look) {
	equal(b.t, fmt.Sprint("the links that are ", next), bulkLinks, b.countChanged(next))
	b.look = next
	b.changes++
	// A list has indexes and filters of its own, which an export does not ask.
	listed := b.Run("ls", "--all", "--tag", next.Tag, "--owner", next.Owner, next.Folder)
	equal(b.t, "the links that a list finds", bulkLinks, strings.Count(listed, firstHost))
	for range 10 {
		path := fmt.Sprintf("/links/s%d/history", b.random.IntN(bulkLinks))
		history := decode[api.ChangePage](b.expect(200, apiRequest(b.key, "GET", path, "")).Body)
		equal(b.t, "the entries of "+path, 1+b.changes, len(history.Changes))
	}
}

func (b *bulkTest) checkAnnounced(secret string) {
	testbed.Eventually(b.t, "each bulk change is announced", func() bool {
		for _, e := range hooktest.Events(b.t, secret, b.receiver.Requests()) {
			delete(b.unannounced, e.Data.Bulk.ID)
		}
		return len(b.unannounced) == 0
	})
}

func finishHandovers(t *testing.T, db string) {
	withStore(t, db, func(st *store.Store, _ store.Engine) {
		must(0, st.FinishHandovers(t.Context(), time.Now().Add(time.Minute)))
	})
}
