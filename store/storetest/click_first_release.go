package storetest

import (
	"testing"
	"time"

	"shorten/store"
)

// CheckClicks checks that the first release's clicks keep all that they have, before
// and after a compaction, and are marked where a filter cannot apply.
func (r FirstRelease) CheckClicks(t *testing.T, st *store.Store, engine store.Engine) {
	s := &site{T: t, store: st, engine: engine}
	period := store.Period{From: r.Made.AddDate(0, 0, -2), To: r.Made.AddDate(0, 0, 2), Zone: time.UTC}
	three := func(name string) []store.Share { return []store.Share{{Name: name, Clicks: 3}} }
	for range 2 {
		for _, links := range []store.LinkSet{nil, {s.get("docs").ID}} {
			stats, err := st.QueryStats(t.Context(), store.StatsQuery{Period: period, Links: links})
			s.ok(err)
			s.equal("the lists", [][]store.Share{stats.Links, stats.Referrers, stats.Sources},
				[][]store.Share{three("docs"), three("news.example.org"), three(store.NotRecorded)})
			stats, err = st.QueryStats(t.Context(), store.StatsQuery{Period: period, Links: links, Filter: store.Filter{store.DimSource: "flyer"}})
			s.ok(err)
			s.equal("the skipped days", stats.SkippedDays, []string{r.Made.UTC().Format(time.DateOnly)})
		}
		s.compact()
	}
}
