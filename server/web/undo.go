package web

import (
	"errors"
	"slices"

	"shorten/internal/api"
	"shorten/store"
)

// An undoView says what Undo would do, before it is pressed.
type undoView struct {
	Fields    []api.Difference
	LostCodes string // the codes that would stop working
}

// nextUndo returns nil if there is nothing that the user could undo.
func (c *call) nextUndo(link api.Link) (*undoView, error) {
	if !c.who.ControlsLinksOf(link.OwnerID) || link.State == store.Deleted {
		return nil, nil
	}
	next, err := c.srv.NextUndo(c.r.Context(), c.who, refTo(link))
	switch {
	case errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrStale) || errors.Is(err, store.ErrInvalid):
		return nil, nil
	case err != nil:
		return nil, err
	}
	remaining := link.Aliases
	if i := slices.IndexFunc(next.Fields, func(d api.Difference) bool { return d.Field == "aliases" }); i >= 0 {
		var after api.Fields
		if err := after.SetText("aliases", next.Fields[i].To); err != nil {
			return nil, err
		}
		remaining = after.Aliases.Value
	}
	codesNow := slices.Concat([]string{link.Code}, link.Aliases)
	codesAfter := slices.Concat([]string{next.Code}, remaining)
	lost := without(codesNow, codesAfter...)
	return &undoView{Fields: c.change(next).Fields, LostCodes: enumerate(asPaths(lost))}, nil
}
