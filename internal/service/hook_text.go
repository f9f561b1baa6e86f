package service

import (
	"fmt"
	"strings"

	"shorten/internal/api"
)

// eventText returns an event as a line for people. No punctuation touches a URL in it,
// since a chat would take that for a part of the URL.
func eventText(e *api.Event, site string) string {
	d := &e.Data
	switch {
	case d.Link != nil:
		return linkEventText(e.Type, d)
	case d.Clicks != nil:
		return clicksText(d.Clicks)
	case d.Bulk != nil:
		return bulkText(e.Type, d, site)
	case e.Type == api.BackupFailed:
		return fmt.Sprintf("The daily backup of %s failed: %s", site, d.Error)
	}
	return fmt.Sprintf("%s sent this test from %s", d.By, site)
}

func linkEventText(t api.EventType, d *api.EventData) string {
	link := d.Link.ShortURL
	// A chat has more readers than a locked or limited link is meant for.
	destination := ""
	if !d.Purged && !d.Link.HasPassword && d.Link.MaxClicks == nil {
		destination = " → " + d.Link.URL
	}
	switch t {
	case api.LinkCreated:
		return d.By + " created " + link + destination
	case api.LinkDeleted:
		return d.By + " deleted " + link
	case api.LinkExpired:
		return link + " has expired"
	case api.LinkUsedUp:
		return link + " has used up its clicks"
	case api.LinkDead:
		return "The destination is dead: " + link + destination
	case api.LinkAlive:
		return "The destination is no longer dead: " + link + destination
	}
	var fields []string
	for _, difference := range d.Fields {
		fields = append(fields, difference.Field)
	}
	if len(fields) == 0 {
		return d.By + " changed " + link + destination
	}
	return d.By + " changed " + strings.Join(fields, ", ") + " of " + link + destination
}

func clicksText(c *api.ClickCounts) string {
	const namedLinks = 3
	text := counted(c.Clicks, "click")
	if c.BotClicks > 0 {
		text += fmt.Sprintf(" (and %d by bots)", c.BotClicks)
	}
	separator := ": "
	for _, l := range c.Links[:min(len(c.Links), namedLinks)] {
		text += fmt.Sprintf("%s%s (%d)", separator, l.ShortURL, l.Clicks)
		separator = ", "
	}
	if len(c.Links) > namedLinks {
		text += " and others"
	}
	return text
}

func bulkText(t api.EventType, d *api.EventData, site string) string {
	var text string
	switch b := d.Bulk; {
	case t == api.BulkChanged:
		text = fmt.Sprintf("%s changed %s on %s in the bulk change %s", d.By, counted(b.Changed, "link"), site, b.ID)
	case b.Created == nil:
		text = fmt.Sprintf("%s imported links to %s", d.By, site)
	case b.Changed > 0:
		text = fmt.Sprintf("%s imported %s to %s and changed %d", d.By, counted(*b.Created, "link"), site, b.Changed)
	default:
		text = fmt.Sprintf("%s imported %s to %s", d.By, counted(*b.Created, "link"), site)
	}
	if !d.Bulk.Done {
		text += " (interrupted)"
	}
	return text
}

func counted(n int64, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
