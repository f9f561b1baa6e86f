package store

import (
	"math/rand/v2"
	"testing"
	"time"
)

// A timeline is the state of some data, as far as its sequence goes.
type timeline struct {
	floor Floor
	last  uint64
}

// run is a process that makes some links at once. It returns the first one's number.
func (d *timeline) run(links uint64, now time.Time) (first uint64) {
	first = d.floor.Lift(Codes{Length: 6}, d.last, now) + 1
	d.last = first + links - 1
	d.floor = d.floor.Follow(d.last, now)
	return first
}

func newYear() time.Time { return time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC) }

func TestACopyStartsAboveAllThatWasLost(t *testing.T) {
	random, now := rand.New(rand.NewPCG(1, 5)), newYear()
	data := timeline{floor: Floor{Time: now}}
	for range 2000 {
		copied, lost := data, uint64(0)
		for range 1 + random.IntN(5) {
			now = now.Add(FloorTick + time.Duration(random.Int64N(int64(time.Millisecond)<<random.IntN(30))))
			links := 1 + random.Uint64N(1<<random.IntN(20))
			data.run(links, now)
			lost += links
		}
		now = now.Add(time.Duration(lost) * FloorTick) // the bound that the manual states
		if first := copied.run(1+random.Uint64N(1<<random.IntN(20)), now); first <= data.last {
			t.Fatalf("the numbers %d to %d are given out again", first, data.last)
		}
		data = copied
	}
}

func TestCodesStayShortForACentury(t *testing.T) {
	codec := must(NewCodes(6).Codec())
	for name, clock := range map[string]func(day, run int, right time.Time) time.Time{
		"a right clock": func(_, _ int, right time.Time) time.Time { return right },
		"no clock":      func(_, run int, _ time.Time) time.Time { return time.Unix(int64(run), 0) },
		"a clock that is decades off now and then": func(day, _ int, right time.Time) time.Time {
			return right.AddDate(map[int]int{100: -57, 9000: 70, 20000: 200}[day], 0, 0)
		},
	} {
		data := timeline{floor: Floor{Time: newYear()}}
		for day := range 36525 {
			for run := range 20 {
				data.run(1000, clock(day, run, newYear().AddDate(0, 0, day).Add(time.Duration(run)*time.Second)))
			}
		}
		if code := must(codec.Code(data.last)); len(code) != 6 {
			t.Errorf("%s: the sequence reaches %d", name, data.last)
		}
	}
}
