//go:build linux

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"shorten/store"
)

const realisticTags = 10_000

// An alphabet is the letters that words are made of.
type alphabet []rune

// A vocabulary invents words, of which a few are common and most are rare.
type vocabulary struct {
	*rand.Rand
	alphabet alphabet
}

// alphabetOf returns the Latin script for most numbers, and one of six others for the rest.
func alphabetOf(n int) alphabet {
	others := [...]string{
		"eeennriistadhulcgmoäöüßb", "ооееааиинтсрвлкмдпуяы", "ααοοιιεετσνηυρπκμλω",
		"のにはをたがでてとしれさ東京大学会社日本語新聞", "االلييممووننرتبةعدسف", "ककररननससततममललपयहवद",
	}
	if n%16 < len(others) {
		return alphabet(others[n%16])
	}
	return alphabet("eeettaaooiinnsshrrdlcumwfgypbvk")
}

// word returns the same word whenever it is given the same rank.
func (s alphabet) word(rank int) string {
	r := rand.New(rand.NewPCG(uint64(rank), 1))
	letters := make([]rune, 3+r.IntN(7))
	for i := range letters {
		letters[i] = s[r.IntN(len(s))]
	}
	return string(letters)
}

// rank picks one of count things, and the nth about 1/n as often as the first.
func (v vocabulary) rank(count int) int { return int(math.Pow(float64(count+1), v.Float64())) - 1 }

func (v vocabulary) words(fewest, most int, separator string) string {
	words := make([]string, fewest+v.IntN(most-fewest+1))
	for i := range words {
		words[i] = v.alphabet.word(v.rank(50_000))
	}
	return strings.Join(words, separator)
}

func (v vocabulary) percent(share int) bool { return v.IntN(100) < share }

// realisticTag returns a tag. The first is the most used.
func realisticTag(rank int) string {
	return alphabetOf(rank+7).word(rank) + "-" + strconv.FormatInt(int64(rank), 36)
}

// realisticLink returns a link such as people keep. Nothing about it follows the order of n.
func realisticLink(n int) *store.Link {
	r := rand.New(rand.NewPCG(uint64(n), 0))
	native, latin := vocabulary{r, alphabetOf(r.Int())}, vocabulary{r, alphabetOf(15)}
	unique := strconv.FormatUint(uint64(uint32(n)*2654435761), 36)
	l := &store.Link{URL: realisticURL(native, latin, unique)}
	if native.percent(85) {
		title := []rune(native.words(2, 9, " "))
		title[0] = unicode.ToUpper(title[0])
		l.Title = string(title)
	}
	if native.percent(40) {
		l.Code = native.words(1, 2, "-") + "-" + unique
	}
	for native.percent(60) && len(l.Tags) < 5 {
		l.Tags = append(l.Tags, realisticTag(native.rank(realisticTags)))
	}
	if native.percent(50) {
		l.CreatedAt = time.Unix(1.4e9+r.Int64N(3.5e8), 0).UTC()
		l.Imported.People = int64(1/(r.Float64()+1e-6)) - 1
	}
	if native.percent(2) {
		l.ExpiresAt = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return l
}

func realisticURL(native, latin vocabulary, unique string) string {
	site := latin.rank(30_000)
	address := fmt.Sprintf("https://%s%s.example.%s/%s/", [...]string{"www.", "", "blog."}[site%3], latin.alphabet.word(site),
		[...]string{"com", "org"}[site%2], latin.words(1, 3, "/"))
	if native.percent(25) {
		address += url.PathEscape(native.words(1, 4, "_"))
	} else {
		address += latin.words(1, 6, "-")
	}
	address += "-" + unique
	if native.percent(30) {
		address += "?utm_source=" + latin.words(1, 1, "") + "&utm_campaign=" + latin.words(1, 3, "_")
		// A tenth of these carry a long token, as links out of newsletters and shared documents do.
		if native.percent(10) {
			address += "&token="
			for range 20 + native.IntN(100) {
				address += strconv.FormatUint(native.Uint64(), 36)
			}
		}
	}
	return address
}

// realisticDataset returns realistic links, with as many clicks in the last 30 days.
func (b *bench) realisticDataset(count int) dataset {
	return b.datasetWith("realistic", count, realisticLink, func(db string) {
		popularity := vocabulary{Rand: rand.New(rand.NewPCG(1, 1))}
		click(db, count, func(int) uint64 { return 1 + uint64(popularity.rank(count))*2654435761%uint64(count) })
	})
}
