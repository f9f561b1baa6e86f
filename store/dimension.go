package store

import (
	"slices"
	"strconv"
	"strings"
)

// A Dimension is one thing that is known of a click, apart from its link and its
// time. Rollups store the dimensions in this order.
type Dimension int

// The dimensions. Those up to DimDestination are recorded for people only.
const (
	DimReferrer Dimension = iota
	DimCountry
	DimBrowser
	DimSystem
	DimDevice
	DimSource
	DimDestination
	DimCode
	DimDomain
	dimensions
)

// The names in a list that stand for no single value.
const (
	// Other stands for the names that a list has no room for.
	Other = "(other)"
	// NotRecorded stands for what format 1 did not store.
	NotRecorded = "(not recorded)"
)

// A Filter selects the clicks that have all of these names.
type Filter map[Dimension]string

// matches ignores case where the stored names have one spelling each, so that de finds DE.
func (f Filter) matches(d Dimension, name string) bool {
	return f[d] == name || d <= DimDevice && strings.EqualFold(f[d], name)
}

// admitsBots reports whether all that the filter asks is known of bots.
func (f Filter) admitsBots() bool {
	for d := range f {
		if d <= DimDestination {
			return false
		}
	}
	return true
}

// Name returns the domain's name in DimDomain.
func (id DomainID) Name() string { return strconv.FormatUint(uint64(id), 10) }

// names returns a kind's name in every dimension but DimCode.
func (k *ClickKind) names() [dimensions]string {
	if k.Bot {
		return [dimensions]string{DimDomain: k.Domain.Name()}
	}
	return [dimensions]string{
		DimReferrer: k.Referrer, DimCountry: k.Country, DimBrowser: k.Browser, DimSystem: k.System, DimDevice: k.Device,
		DimSource: k.Source, DimDestination: k.Destination, DimDomain: k.Domain.Name(),
	}
}

// A LinkSet is the IDs of some links, in rising order. The nil set has every link.
type LinkSet []uint64

// Next returns the first member that is not below id.
func (s LinkSet) Next(id uint64) (member uint64, found bool) {
	if s == nil {
		return id, true
	}
	i, _ := slices.BinarySearch(s, id)
	if i == len(s) {
		return 0, false
	}
	return s[i], true
}

// Has reports whether id is a member.
func (s LinkSet) Has(id uint64) bool {
	member, found := s.Next(id)
	return found && member == id
}
