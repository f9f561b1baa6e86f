package shlink_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"shorten/internal/service"
	"shorten/server/servertest"
	"shorten/store"
)

// load stores links as an import would, with their dates and clicks.
func (b bed) load(links []*store.Link) {
	b.t.Helper()
	outcomes, err := b.Store.Create(b.t.Context(), b.Owner.Actor, links, false)
	if err != nil || slices.ContainsFunc(outcomes, func(o store.Outcome) bool { return !o.Created }) {
		b.t.Fatal("not all links were created:", err)
	}
}

func TestFiltersAndOrders(t *testing.T) {
	b := start(t, "http://a.example", "http://b.example")
	year := func(y int) time.Time { return time.Date(y, 1, 1, 0, 0, 0, 0, time.UTC) }
	b.load([]*store.Link{
		{Code: "b", URL: "https://example.com/3", Title: "One", Tags: []string{"x", "y"}, CreatedAt: year(2022), Imported: store.Clicks{People: 1, Bots: 9}},
		{Code: "c", URL: "https://example.com/1", Title: "two", Tags: []string{"y"}, CreatedAt: year(2020), Imported: store.Clicks{People: 5}, Options: store.Options{MaxClicks: 5}},
		{Code: "a", URL: "https://example.com/2", Title: "Zed", CreatedAt: year(2021), CreatedBy: "phone", Domain: 1, Options: store.Options{ExpiresAt: year(2023)}},
		{Code: "gone", URL: "https://example.com/4", Deleted: true},
	})
	for query, want := range map[string]string{
		"": "b a c", "orderBy=dateCreated-ASC": "c a b", "orderBy=shortCode-ASC": "a b c", "orderBy=shortCode-DESC": "c b a",
		"orderBy=longUrl": "c a b", "orderBy=title-ASC": "b c a", "orderBy=visits-DESC": "b c a", "orderBy=nonBotVisits-ASC": "a b c",
		"searchTerm=ZED": "a", "tags[]=x&tags[]=y": "b c", "tags[]=x&tags[]=y&tagsMode=all": "b",
		"excludeTags[]=x&excludeTags[]=y": "a", "excludeTags[]=x&excludeTags[]=y&excludeTagsMode=all": "a c",
		"startDate=2021-01-01T00:00:00%2B00:00": "b a", "endDate=2021-01-01T00:00:00Z": "a c",
		"excludeMaxVisitsReached=true": "b a", "excludePastValidUntil=true": "b c", "apiKeyName=phone": "a",
		"domain=DEFAULT": "b c", "domain=b.example": "a", "domain=c.example": "",
		"itemsPerPage=2&page=2": "c", "page=2147483647&itemsPerPage=2147483647": "", "itemsPerPage=-1": "b a c",
	} {
		equal(t, query, b.codes(b.Admin, query), want)
	}
	for query, want := range map[string][]string{
		"": {"x", "y"}, "orderBy=tag-DESC": {"y", "x"}, "searchTerm=Y": {"y"}, "itemsPerPage=1&page=2": {"y"},
		"orderBy=shortUrlsCount-DESC": {"y", "x"}, "orderBy=visits-DESC": {"y", "x"}, "orderBy=nonBotVisits-ASC": {"x", "y"},
	} {
		var got []string
		for _, tag := range servertest.JSON[struct {
			Tags struct{ Data []struct{ Tag string } }
		}](t, b.call(b.Admin, "GET /tags/stats?"+query, "")).Tags.Data {
			got = append(got, tag.Tag)
		}
		equal(t, "tags by "+query, got, want)
	}
}

func TestDeepPagesAreThoseOfTheSortedList(t *testing.T) {
	b, random := start(t), rand.New(rand.NewPCG(1, 2))
	const count, size = 2*service.MaxSlice + 500, 7
	links, byCode := make([]*store.Link, count), make([]string, count)
	for i, n := range random.Perm(count) {
		byCode[n] = fmt.Sprintf("c%06d", n)
		links[i] = &store.Link{Code: byCode[n], URL: "https://example.com/", CreatedAt: time.Unix(1e9, 0), Imported: store.Clicks{People: int64(count - n)}}
	}
	b.load(links)
	var byArrival []string // All dates tie.
	for _, l := range links {
		byArrival = append(byArrival, l.Code)
	}
	for order, all := range map[string][]string{"shortCode-ASC": byCode, "visits-DESC": byCode, "dateCreated-ASC": byArrival} {
		const firstDeep, last = service.MaxSlice/size + 2, count/size + 1
		for _, page := range []int{1, firstDeep - 1, firstDeep, firstDeep + random.IntN(1000), firstDeep + random.IntN(1000), last, last + 1, 9 * last} {
			query := fmt.Sprintf("orderBy=%s&itemsPerPage=%d&page=%d", order, size, page)
			equal(t, query, b.codes(b.Admin, query), strings.Join(all[min((page-1)*size, count):min(page*size, count)], " "))
		}
	}
	b.refused(b.Admin, "GET /short-urls?itemsPerPage=-1", "", 400, "invalid-data")
}
