package transfer

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const errNoDate = fault("is no date; write it as 2024-12-31 23:59:00, with an offset such as +01:00 unless it is UTC")

// parseDate returns a moment in UTC, which is also the zone of a time that names
// none. The ways to write "no date" give the zero time.
func parseDate(cell string, order dateOrder) (time.Time, error) {
	if layout := isoLayout(cell); layout != "" {
		if t, err := time.Parse(layout, cell); err == nil {
			return inRange(t)
		}
	}
	if cell == "0" || cell == "0.0" || strings.HasPrefix(cell, "0000-00-00") {
		return time.Time{}, nil
	}
	if len(cell) > 100 {
		return time.Time{}, errNoDate
	}
	if strings.Trim(cell, "0123456789.,") == "" && strings.Count(cell, ".") < 2 {
		return parseNumericDate(cell)
	}
	return parseSpelledDate(strings.ToLower(cell), order)
}

// inRange refuses what JSON cannot write.
func inRange(t time.Time) (time.Time, error) {
	if t = t.UTC(); t.Year() < 1 || t.Year() > 9999 {
		return time.Time{}, errNoDate
	}
	return t, nil
}

// isoLayout is the quick way to the spellings that programs write.
func isoLayout(cell string) string {
	switch n := len(cell); {
	case n < len(time.DateTime) || cell[4] != '-':
		return ""
	case cell[10] == ' ':
		return time.DateTime
	case cell[n-5] == '+' || cell[n-5] == '-':
		return "2006-01-02T15:04:05-0700"
	}
	return time.RFC3339
}

// parseNumericDate tells the units apart by the number of digits.
func parseNumericDate(cell string) (time.Time, error) {
	cell = strings.Replace(cell, ",", ".", 1)
	whole, _, _ := strings.Cut(cell, ".")
	n, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return time.Time{}, errNoDate
	}
	switch len(whole) {
	case 5: // a spreadsheet's days
		const unixEpoch = 25569
		if n >= unixEpoch {
			return time.Unix(int64((n-unixEpoch)*86400+0.5), 0).UTC(), nil
		}
	case 8:
		if t, err := time.Parse("20060102", cell); err == nil {
			return inRange(t)
		}
	case 9, 10:
		return time.Unix(int64(n), 0).UTC(), nil
	case 12, 13:
		return time.UnixMilli(int64(n)).UTC(), nil
	}
	return time.Time{}, errNoDate
}

var (
	clock = regexp.MustCompile(`(?:t|,?\s+(?:at\s+)?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?[\s\x{a0}\x{202f}]*(?:([ap])\.?m\.?)?` +
		`\s*(?:z|utc|gmt)?\s*(?:([+-])(\d\d?):?([0-5]\d)?(?:\s+[a-z]{3,5}|\s+\(.*\))?)?$`)
	weekday = regexp.MustCompile(`^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[,.]?\s+`)
	dayOnly = regexp.MustCompile(`^(\d{4}|\d\d?|[a-z]+)(?:st|nd|rd|th)?[-/., ]+(\d\d?|[a-z]+)(?:st|nd|rd|th)?([-/., ]+)(\d{1,4})\.?$`)
)

func parseSpelledDate(cell string, order dateOrder) (time.Time, error) {
	var sinceMidnight time.Duration
	if m := clock.FindStringSubmatch(cell); m != nil {
		hour, minute, second := number(m[1]), number(m[2]), number(m[3])
		if hour > 23 || minute > 59 || second > 59 || m[4] != "" && hour > 12 || number(m[6]) > 14 {
			return time.Time{}, errNoDate
		}
		if m[4] != "" {
			hour %= 12
		}
		if m[4] == "p" {
			hour += 12
		}
		offset := number(m[5]+"1") * (number(m[6])*60 + number(m[7]))
		sinceMidnight = time.Duration((hour*60+minute-offset)*60+second) * time.Second
		cell = strings.TrimSuffix(cell, m[0])
	}
	day, err := parseDay(weekday.ReplaceAllString(cell, ""), order)
	if err != nil {
		return time.Time{}, err
	}
	return inRange(day.Add(sinceMidnight))
}

func parseDay(text string, order dateOrder) (time.Time, error) {
	m := dayOnly.FindStringSubmatch(text)
	if m == nil {
		return time.Time{}, errNoDate
	}
	day, month, year := m[1], m[2], m[4]
	failure := errNoDate
	switch {
	case monthNamed(day) != 0:
		day, month = month, day
	case len(day) == 4:
		day, year = year, day
	case monthNamed(month) != 0:
	case len(year) == 2 && m[3] == "-": // the year could as well be first
		return time.Time{}, errNoDate
	case order == monthFirst:
		day, month, failure = month, day, "is no date with the month first"
	case order == dayFirst:
		failure = "is no date with the day first"
	case number(day) != number(month):
		return time.Time{}, errNoDate
	}
	if len(year) == 2 {
		year = "20" + year
	}
	inYear := time.Month(cmp.Or(monthNamed(month), number(month)))
	t := time.Date(number(year), inYear, number(day), 0, 0, 0, 0, time.UTC)
	if len(year) != 4 || t.Month() != inYear || t.Day() != number(day) {
		return time.Time{}, failure
	}
	return t, nil
}

// monthNamed returns the number of an English month, or 0.
func monthNamed(name string) int {
	for m := time.January; m <= time.December && len(name) >= 3; m++ {
		if full := m.String(); len(name) <= len(full) && strings.EqualFold(name, full[:len(name)]) {
			return int(m)
		}
	}
	return 0
}

// number returns 0 for a part of a pattern that is absent or a word.
func number(digits string) int {
	if digits == "" {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}
