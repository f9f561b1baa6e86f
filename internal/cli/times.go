package cli

import (
	"fmt"
	"time"

	"shorten/internal/api"
)

// timeTeller returns a function that prints when a link starts and ends, if fields set
// those times. It prints only for the first link. A user who types 3m for three months
// then sees that it means minutes.
func (a *app) timeTeller(fields *api.Fields) func(*api.Link) {
	told := false
	return func(link *api.Link) {
		if told {
			return
		}
		told = true
		if fields.StartsAt.Given && link.StartsAt != nil {
			a.note("The link starts on %s.", timeAndDistance(*link.StartsAt))
		}
		if fields.ExpiresAt.Given && link.ExpiresAt != nil {
			a.note("The link ends on %s.", timeAndDistance(*link.ExpiresAt))
		}
	}
}

func timeAndDistance(t time.Time) string {
	const day = 24 * time.Hour
	span := time.Until(t)
	unit, name := time.Second, "second"
	length := span.Abs()
	switch {
	case length >= 2*day:
		unit, name = day, "day"
	case length >= 2*time.Hour:
		unit, name = time.Hour, "hour"
	case length >= time.Minute:
		unit, name = time.Minute, "minute"
	}
	when := t.Local().Format("2006-01-02 at 15:04 MST")
	distance := some(int64(length.Round(unit)/unit), name)
	if span < 0 {
		return fmt.Sprintf("%s, %s ago", when, distance)
	}
	return fmt.Sprintf("%s, in %s", when, distance)
}
