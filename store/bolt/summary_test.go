package bolt

import (
	"encoding/binary"
	"testing"
	"time"

	"shorten/store"
	"shorten/store/internal/record"
)

// logFormat1 appends one click to the log as format 1 did, with its row for AllLinks.
func logFormat1(s *site, link uint64, at time.Time, country string) {
	kind := record.AppendNumbers([]byte{0}, int64(store.QuarterOf(at)))
	for _, name := range []string{"news.example", country, "Firefox", "Linux", "desktop"} {
		kind = record.AppendText(kind, name)
	}
	data := binary.BigEndian.AppendUint32(nil, 2)
	for _, id := range []uint64{store.AllLinks, link} {
		data = binary.BigEndian.AppendUint64(appendID(data, id), 1) // The kind's offset is 0, and the count 1.
	}
	data = record.AppendChecksum(record.AppendText(data, string(kind)), 0, 0)
	must(0, s.file.write(func(t *txn) error {
		log := bucket(t.tx, bucketClickLog)
		t.put(log, key(t.next(log)), data)
		return nil
	}))
}

func TestDaysOfFormat1KeepAllAndAreMarked(t *testing.T) {
	s := must(open(newFile(t.TempDir())))
	defer s.Close()
	link := s.add(0, 40)[35]
	day := time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
	hour := func(n time.Duration) time.Time { return day.Add(n * time.Hour) }
	logFormat1(s, link.ID, hour(2), "DE")
	logFormat1(s, link.ID, hour(20), "JP")
	s.ClickVia(link.ID, hour(21), store.Visitor{Country: "DE"}, store.Route{Code: link.Code})

	type answer struct {
		Clicks           int64
		Countries, Codes []store.Share
		Cut, Skipped     []string
	}
	date := []string{"2026-05-01"}
	share := func(name string, clicks int64) store.Share { return store.Share{Name: name, Clicks: clicks} }
	for _, when := range []string{"in the log", "compacted"} {
		for name, c := range map[string]struct {
			from     time.Time
			interval store.Interval
			filter   store.Filter
			want     answer
		}{
			"the whole day": {day, store.Hourly, nil,
				answer{3, []store.Share{share("DE", 2), share("JP", 1)}, []store.Share{share(store.NotRecorded, 2), share(link.Code, 1)}, nil, nil}},
			"a cut day": {hour(12), store.Hourly, nil,
				answer{2, []store.Share{share("DE", 2), share("JP", 1)}, []store.Share{share(store.NotRecorded, 1), share(link.Code, 1)}, date, nil}},
			"a cut with none of its clicks": {hour(21), store.Hourly, nil,
				answer{1, []store.Share{share("DE", 1)}, []store.Share{share(link.Code, 1)}, nil, nil}},
			"a filter that it can answer": {day, store.Daily, store.Filter{store.DimCountry: "jp"},
				answer{1, []store.Share{share("JP", 1)}, []store.Share{share(store.NotRecorded, 1)}, nil, nil}},
			"a filter by the hour": {day, store.Hourly, store.Filter{store.DimCountry: "DE"},
				answer{1, []store.Share{share("DE", 1)}, []store.Share{share(link.Code, 1)}, nil, date}},
			"a filter that it lacks": {day, store.Daily, store.Filter{store.DimSource: "flyer"},
				answer{0, []store.Share{}, []store.Share{}, nil, date}},
			"a name that it does not have": {day, store.Hourly, store.Filter{store.DimCountry: "FR"},
				answer{0, []store.Share{}, []store.Share{}, nil, nil}},
		} {
			t.Run(name+", "+when, func(t *testing.T) {
				for _, links := range []store.LinkSet{nil, {link.ID}} {
					period := store.Period{From: c.from, To: hour(24), Zone: time.UTC, Interval: c.interval}
					got := must(s.QueryStats(t.Context(), store.StatsQuery{Period: period, Links: links, Filter: c.filter}))
					equal(t, c.want, answer{got.Clicks, got.Countries, got.Codes, got.CutDays, got.SkippedDays})
					if got.Clicks > 0 {
						equal(t, []store.Share{share(link.Code, got.Clicks)}, got.Links)
					}
				}
			})
		}
		must(0, s.file.Compact(t.Context()))
	}
	must(s.file.Verify())
}
