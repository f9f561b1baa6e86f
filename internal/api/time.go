package api

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"shorten/store"
)

var (
	// daysFirst matches a span that starts with a unit which time.ParseDuration lacks.
	daysFirst = regexp.MustCompile(`^(\d{1,5})(d|w|mo|y)(.*)$`)
	// yearLast matches a date such as 03/04/2027, whose order is ambiguous.
	yearLast = regexp.MustCompile(`^\d{1,2}[./-]\d{1,2}[./-]\d{2,4}\b`)
	// zoneless matches a date and time with no offset.
	zoneless = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?$`)
	// formOffset matches an offset whose plus has become a space.
	formOffset = regexp.MustCompile(`(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$`)
)

// ParseSpan reads a length of time such as 90m, 24h, 7d, 2w, 3mo, 1y or 1d12h. A
// month has 30 days, and a year 365.
func ParseSpan(text string) (time.Duration, error) {
	const day, longest = 24 * time.Hour, 100 * 366
	var days int
	rest := text
	if m := daysFirst.FindStringSubmatch(text); m != nil {
		days, _ = strconv.Atoi(m[1])
		days *= map[string]int{"d": 1, "w": 7, "mo": 30, "y": 365}[m[2]]
		rest = "0s" + m[3]
	}
	span, err := time.ParseDuration(rest)
	if err != nil || span < 0 || days+int(span/day) > longest {
		return 0, fmt.Errorf("%.40q is no span of up to 100 years, such as 24h, 7d or 3mo", text)
	}
	return span + time.Duration(days)*day, nil
}

// ParseTime reads an instant with an offset, a date, which starts in zone, or a
// span, which is passed to fromNow. It names field in its errors.
func ParseTime(field, text string, zone *time.Location, fromNow func(time.Duration) time.Time) (time.Time, error) {
	t, ok := parseTime(strings.TrimSpace(text), zone, fromNow)
	switch {
	case ok && t.Unix() >= 0 && t.UTC().Year() <= 9999:
		return t.UTC().Truncate(time.Second), nil
	case ok:
		return t, store.Invalid(field, "%s must lie between the years 1970 and 9999", field)
	case yearLast.MatchString(text):
		return t, store.Invalid(field, "%s: %.40q is ambiguous; write the year first, as in 2027-04-03", field, text)
	case zoneless.MatchString(text):
		return t, store.Invalid(field, "%s: %.40q needs an offset, such as Z or +02:00", field, text)
	}
	return t, store.Invalid(field,
		"%s: %.40q is no instant (2027-04-03T10:00:00+02:00), date (2027-04-03) or span (24h, 7d, 3mo)", field, text)
}

func parseTime(text string, zone *time.Location, fromNow func(time.Duration) time.Time) (time.Time, bool) {
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return store.StartOfDay(date.Year(), date.Month(), date.Day(), zone), true
	}
	if span, err := ParseSpan(text); err == nil && span > 0 {
		return fromNow(span), true
	}
	// A form or a query turns the plus of an offset into a space.
	text = formOffset.ReplaceAllString(text, "$1+$2")
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
