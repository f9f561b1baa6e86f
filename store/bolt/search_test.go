package bolt

import (
	"errors"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"shorten/store"
	"shorten/store/internal/record"
)

// checkShortCuts fails if the prefilter or a Bloom filter rules out a link that matches.
func checkShortCuts(t *testing.T, l store.Link, q store.Query) (matches bool) {
	filter := newBloomFilter(len(l.Title) * 10_000)
	filter.include(&l)
	prefilter, bloom := newPrefilter(&q), newBloomQuery(q)
	if q.Matches(&l) && (!prefilter.passes(l.AppendRecord(nil)) || !bloom.mayBeIn(filter) || !bloom.mayBeIn(format1Filter(l))) {
		t.Fatalf("%+v misses %+v", q, l)
	}
	return q.Matches(&l)
}

// format1Filter returns a filter as format 1 has it: tags are among its marks, but not in its text.
func format1Filter(links ...store.Link) bloomFilter {
	filter := make(bloomFilter, bloomUnit)
	visit := bloomHasher(filter.set)
	for _, l := range links {
		visit.marks(&l.Owner, l.Tags, len(l.Tags) > 0, l.Deleted, l.Guarded())
		l.Tags = nil
		visit.text(l.SearchText())
	}
	return filter
}

const awkwardURL = "https://www.xn--bcher-kva.example/A[b]%20M%C3%BCnchen"

// The prefilter and the Bloom filter are only short cuts: whatever matches must pass them.
func FuzzSearch(f *testing.F) {
	f.Add("İstanbul \u212A", "Ab", "x", "k")
	f.Add("Äpfel", "x", "x", "äPF")
	f.Add("www.b", "x", "x", "cher.example")
	f.Add("[b] münchen", "x", "x", "https://www.bücher.example/a")
	f.Add("The annual report", "x", "İzmir", "izmir report annual")
	f.Add("οδός", "x", "ΝΟΜΟΣ", "νομος ΟΔΌΣ")
	f.Fuzz(func(t *testing.T, title, slug, tag, search string) {
		l := store.Link{Code: slug, URL: awkwardURL, Title: title, Tags: []string{tag}}
		for _, search := range []string{search, title, tag, tag + " " + slug} {
			checkShortCuts(t, l, store.Query{Search: strings.ToLower(search)})
		}
		checkShortCuts(t, l, store.Query{Tags: l.Tags})
	})
}

func TestAnyPiecesOfALinkFindIt(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 5))
	letters := []rune("aAbZiIkK019 -%İ\u212AäÄσςΣ語ßẞωΩ\u2126рРаАǆǅǄ")
	text := func() string {
		runes := make([]rune, random.IntN(12))
		for i := range runes {
			runes[i] = letters[random.IntN(len(letters))]
		}
		return string(runes)
	}
	anyCase := func(text string) string {
		return []string{text, strings.ToLower(text)}[random.IntN(2)]
	}
	for range 20_000 {
		path := strings.NewReplacer("%", "", "-", "").Replace(text())
		l := store.Link{Code: text(), URL: awkwardURL + anyCase(url.PathEscape(path)), Title: text(), Aliases: []string{text()}, Tags: []string{text(), text()}[:random.IntN(3)]}
		sources := append([]string{l.Code, l.URL, l.Title, l.Aliases[0], "www.bücher.example", path}, l.Tags...)
		var words []string
		for range 1 + random.IntN(8) {
			source := []rune(sources[random.IntN(len(sources))])
			source = source[random.IntN(len(source)+1):]
			words = append(words, string(source[:random.IntN(len(source)+1)]))
		}
		search := strings.ToUpper(strings.Join(words, " "))
		if !checkShortCuts(t, l, store.Query{Search: strings.ToLower(search)}) {
			t.Fatalf("%q does not match %+v", search, l)
		}
	}
}

func TestFiltersOfFormat1MissNoTag(t *testing.T) {
	s := must(open(newFile(t.TempDir())))
	defer s.Close()
	links := s.add(0, 3*blockLinks)
	tag := func(l *store.Link) {
		must(s.Edit(t.Context(), admin(), l.ID, func(l *store.Link) error { l.Tags = []string{"Zeppelin"}; return nil }))
	}
	tag(links[0])
	blocks := map[uint64][]store.Link{}
	for l, err := range s.All(t.Context(), store.Query{}) {
		blocks[must(l, err).ID/blockLinks] = append(blocks[l.ID/blockLinks], *l)
	}
	delete(blocks, links[len(links)-1].ID/blockLinks) // It is not full.
	must(0, s.file.write(func(t *txn) error {
		for block, links := range blocks {
			t.put(bucket(t.tx, bucketBloom), key(block), record.AppendChecksum(format1Filter(links...), 0, block))
		}
		return errors.Join(t.tx.DeleteBucket([]byte(bucketZones)), t.tx.DeleteBucket([]byte(bucketPostings)))
	}))
	blocksToRead := func(search string) (count int) {
		must(0, s.file.read(func(v *view) error {
			for block := range blocks {
				if mayHold(bucket(v.tx, bucketBloom), block, newBloomQuery(store.Query{Search: search})) {
					count++
				}
			}
			return nil
		}))
		return count
	}
	found := func() int { return len(must(s.List(t.Context(), store.Query{Search: "zeppelin", Limit: 5}))) }
	equal(t, 1, found())
	tag(links[blockLinks])
	equal(t, 2, found())
	must(0, s.file.renewBlockIndexes(t.Context()))
	equal(t, []int{2, 2, 0}, []int{found(), blocksToRead("zeppelin"), blocksToRead("nowhere")})
	must(s.file.Verify())
}
