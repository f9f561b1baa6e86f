package store

import (
	"slices"
)

// A Route is the way that a visit took through a link.
type Route struct {
	Domain      DomainID
	Code        string // the slug or alias that was visited; empty for the link's generated code
	Source      string // the utm_source of the visit
	Destination string // what a rule or split chose; empty if the link has neither
}

// VisitedCode returns the code that led to the link when Resolve was given
// typed, which may differ from it in case or by punctuation at its end.
func (l *Link) VisitedCode(typed string) string {
	if len(l.Aliases) == 0 {
		return l.Code
	}
	if l.Has(typed) {
		return typed
	}
	codes := l.Codes()
	for _, spelling := range trimmings(typed) {
		if l.Has(spelling) {
			return spelling
		}
		folded := Fold(spelling)
		if i := slices.IndexFunc(codes, func(code string) bool { return Fold(code) == folded }); i >= 0 {
			return codes[i]
		}
	}
	return l.Code
}
