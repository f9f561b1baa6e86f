package store

import (
	"time"
)

// A Day is a UTC day, counted from 1970.
type Day int32

// A Quarter is a quarter of an hour, counted from 1970. Every time zone in use
// cuts its hours and days between two of them.
type Quarter int32

const (
	quarterSeconds = 15 * 60
	quartersPerDay = 24 * 4
)

// QuarterOf returns the quarter that t is part of.
func QuarterOf(t time.Time) Quarter { return Quarter(t.Unix() / quarterSeconds) }

// Day returns the day that q is part of.
func (q Quarter) Day() Day { return Day(q / quartersPerDay) }

func (q Quarter) start() time.Time { return time.Unix(int64(q)*quarterSeconds, 0) }

func (d Day) firstQuarter() Quarter { return Quarter(d) * quartersPerDay }

func (d Day) date() string { return d.firstQuarter().start().UTC().Format(time.DateOnly) }

// An Interval is the length of one point of a series.
type Interval string

// The intervals of a series.
const (
	Hourly  Interval = "hour"
	Daily   Interval = "day"
	Monthly Interval = "month"
)

// The limits of a period.
const (
	MaxPoints = 10_000
	MaxYears  = 100
)

// A Period is the time from From up to To, cut into intervals in Zone.
type Period struct {
	From, To time.Time
	Zone     *time.Location
	Interval Interval // chosen to fit if empty
}

// series checks the period, chooses its interval, and returns its empty points.
func (p *Period) series() ([]Point, error) {
	const day = 24 * time.Hour
	switch span := p.To.Sub(p.From); {
	case span <= 0:
		return nil, Invalid("from", "from must be before to")
	case p.From.Unix() < 0 || p.From.Year() > 3000 || span > MaxYears*366*day:
		return nil, Invalid("from", "a period starts between 1970 and 3000, and lasts at most %d years", MaxYears)
	case p.Interval == "" && span <= 2*day:
		p.Interval = Hourly
	case p.Interval == "" && span <= 190*day:
		p.Interval = Daily
	case p.Interval == "":
		p.Interval = Monthly
	case p.Interval != Hourly && p.Interval != Daily && p.Interval != Monthly:
		return nil, Invalid("interval", "interval must be hour, day or month, not %.40q", p.Interval)
	}
	var series []Point
	for start := p.boundary(p.From, 0); start.Before(p.To); start = p.boundary(start, 1) {
		if len(series) == MaxPoints {
			return nil, Invalid("interval", "that is more than %d points; ask for a shorter period or a longer interval", MaxPoints)
		}
		series = append(series, Point{Start: start})
	}
	return series, nil
}

// boundary returns the start of the interval that holds t, or of the one after.
func (p *Period) boundary(t time.Time, later int) time.Time {
	t = t.In(p.Zone)
	switch year, month, day := t.Date(); p.Interval {
	case Monthly:
		return StartOfDay(year, month+time.Month(later), 1, p.Zone)
	case Daily:
		return StartOfDay(year, month, day+later, p.Zone)
	}
	sinceHour := time.Duration(t.Minute())*time.Minute + time.Duration(t.Second())*time.Second + time.Duration(t.Nanosecond())
	return t.Add(time.Duration(later)*time.Hour - sinceHour)
}

// StartOfDay returns the first moment of a day, which is not midnight where
// summer time skips that.
func StartOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if start.Hour() >= 12 || start.Day() != time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Day() {
		if _, change := start.ZoneBounds(); change.After(start) && change.Sub(start) <= 24*time.Hour {
			return change
		}
	}
	return start
}
