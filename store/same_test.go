package store

import (
	"testing"
	"time"
)

func TestServesAndLacks(t *testing.T) {
	now := time.Now()
	for name, c := range map[string]struct {
		change func(*Link)
		serves bool
		lacked string // by a plain link, if this one is the row
	}{
		"a title":     {func(l *Link) { l.Title = "t" }, true, ""},
		"a card":      {func(l *Link) { l.Card = &Card{Title: "t"} }, true, ""},
		"an expiry":   {func(l *Link) { l.ExpiresAt = now.Add(time.Hour) }, true, "expiry"},
		"a start":     {func(l *Link) { l.StartsAt = now.Add(time.Hour) }, false, "start"},
		"another URL": {func(l *Link) { l.URL += "x" }, false, "destination"},
		"a password":  {func(l *Link) { l.PasswordHash = Locked }, false, "password"},
		"a limit":     {func(l *Link) { l.MaxClicks = 3 }, false, "limit of clicks"},
		"a split":     {func(l *Link) { l.Split = []Split{{l.URL + "b", 5}} }, false, "split"},
		"a template":  {func(l *Link) { l.Template = true }, false, "template"},
	} {
		t.Run(name, func(t *testing.T) {
			plain, l := sampleLink(), sampleLink()
			c.change(&l)
			equal(t, c.serves, l.Serves(&Wanted{URL: plain.URL}, now))
			equal(t, c.lacked, plain.Lacks(&l))
			equal(t, "", l.Lacks(&l))
		})
	}
}
