package storetest

import (
	"strings"

	"shorten/store"
)

func testSearch(s *site) {
	owner := creator(7)
	links := []*store.Link{
		{Code: "report", URL: page + "q4", Title: "The annual Zebra report"},
		{Code: "tagged", URL: page + "q1", Title: "Annual", Tags: []string{"Finance", "Year End"}},
		{Code: "abroad", URL: page + "M%C3%BCnchen", Tags: []string{"ÄRGER", "Отчёт"}},
		{Code: "odd", URL: page, Tags: []string{"İzmir", "5 \u212Aelvin", `a\b_100%`}},
		{Code: "greek", URL: page, Title: "Οδός", Tags: []string{"ΝΟΜΟΣ"}},
		{Code: "halved", URL: page, Options: store.Options{Extras: store.Extras{Split: []store.Split{{URL: page + "Variant/K%C3%B6ln", Percent: 50}}}}},
		{Code: "gig", URL: page},
	}
	for range 600 { // They fill the block of the links above.
		links = append(links, &store.Link{URL: page})
	}
	_, err := s.store.Create(s.Context(), owner, links, false)
	s.ok(err)
	s.edit(links[0].ID, func(l *store.Link) { l.Tags = []string{"Afterthought"} })
	s.edit(links[6].ID, func(l *store.Link) { l.FallbackURL = page + "sold-out" })
	for search, want := range map[string]string{
		"annual report": "report", "REPORT  zebra\tannual": "report", "annual": "report tagged", "annual nowhere": "",
		"finance": "tagged", "NANC annual": "tagged", "end year": "tagged", "financeyear": "", "finance,year": "", "afterthought q4": "report",
		"ärger": "abroad", "münchen ОТЧЁТ": "abroad", "izmir": "odd", "kelvin": "odd", `A\B_100%`: "odd", `a\b_1%`: "",
		"variant": "halved", "köln halved": "halved", "sold-out": "gig",
		"ΟΔΌΣ": "greek", "νομος": "greek", "a e l n r t u z": "report",
	} {
		for _, sort := range []store.Sort{store.Newest, store.ByClicks} {
			var got []string
			for _, l := range s.walk(store.Query{Search: strings.ToLower(search), Owner: &owner.Owner, Sort: sort, Reverse: true, Limit: 5}) {
				got = append(got, l.Code)
			}
			s.equal("a search for "+search, strings.Join(got, " "), want)
		}
	}
}
