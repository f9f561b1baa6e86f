package store

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// A flood need not invent many names, since it can combine a few at every time of day.
func TestCombinationsOfNamesTakeBoundedRoom(t *testing.T) {
	const flood = 3 * MaxLinkRows
	random := rand.New(rand.NewPCG(1, 2))
	var rollup Rollup
	for range flood {
		rollup.Count(1, &ClickKind{
			Quarter: Quarter(random.IntN(quartersPerDay)), Source: fmt.Sprint(random.IntN(MaxNames)),
			Visitor: Visitor{Referrer: fmt.Sprint(random.IntN(MaxNames)), Country: fmt.Sprint(random.IntN(3))},
		}, "", 1)
		if rollup.size() > 4*MaxLinkRows {
			t.Fatalf("the rollup has grown to %d rows in memory", rollup.size())
		}
	}
	var r rollupReader
	if err := r.openWhole(0, rollup.Records(0)[0].Data); err != nil {
		t.Fatal(err)
	}
	rows, people, countries := r.rowsBefore(1), r.linkPeople.At(0), r.appendNames(nil, DimCountry)
	if rows > MaxLinkRows || people != flood || len(countries) != 3 {
		t.Errorf("got %d rows, %d people and the countries %v", rows, people, countries)
	}
}

func TestAListIsCountedInBoundedMemory(t *testing.T) {
	const flood = 3 * maxCountedNames
	list := nameCounts{}
	list.add("real", 2)
	for i := range flood {
		list.add(fmt.Sprint(i), 1)
	}
	if len(list) > maxCountedNames+1 {
		t.Errorf("it holds %d names", len(list))
	}
	top := list.top()
	if top[0] != (Share{"real", 2}) || top[topLength] != (Share{Other, flood - topLength + 1}) {
		t.Errorf("got %v", top)
	}
}
