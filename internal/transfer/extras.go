package transfer

import (
	"cmp"
	"reflect"
	"strconv"

	"shorten/internal/api"
	"shorten/internal/target"
	"shorten/store"
)

// extraOf returns the one of api.Extras that a field stands for, if it does.
func extraOf(f field) (api.Extra, bool) {
	for _, extra := range api.Extras() {
		if field(extra.Name) == f {
			return extra, true
		}
	}
	return api.Extra{}, false
}

// setExtra takes a cell as the field's flag would, and in the spellings of spreadsheets too.
func (d *draft) setExtra(extra api.Extra, cell string) error {
	kind := extra.Value(&d.Extras).Kind()
	switch {
	case kind == reflect.String && d.own: // Any word may be the text.
	case isNull(cell), kind != reflect.String && !isSet(cell):
		return nil
	case kind == reflect.Bool:
		on, err := parseBool(cell)
		if err != nil {
			return columnFault{"is neither true nor false", "to leave the column out"}
		}
		cell = strconv.FormatBool(on)
	case extra.Name == string(fieldCardTitle), extra.Name == string(fieldCardDescription):
		cell = oneLine(cell)
	}
	if err := extra.SetText(&d.Extras, cell); err != nil {
		return columnFault{fault("cannot be read: " + err.Error()), "to leave the column out"}
	}
	return nil
}

// dropUnfitExtras spares another program's row from failing for a part that its link works without.
func (d *draft) dropUnfitExtras() {
	switch {
	case d.FallbackURL == "":
	case d.HasPassword:
		d.FallbackURL = ""
		d.warn("the destination for after the link's end was not kept, since here no password would guard it")
	case !target.IsURL(d.FallbackURL) && !d.Template:
		d.warn("the destination for after the link's end, %.60q, is no URL, and was not kept", d.FallbackURL)
		d.FallbackURL = ""
	}
	if d.Card == nil {
		return
	}
	if _, err := target.WebSchemes().Clean(d.Card.Image); d.Card.Image != "" && err != nil {
		d.warn("the card's image, %.60q, is no web address, and was not kept", d.Card.Image)
		d.Card.Image = ""
	}
	if *d.Card == (store.Card{}) {
		d.Card = nil
	}
}

// completeCard serves programs whose cards show the link's title. They store a
// description and an image even for a link that shows no card.
func (d *draft) completeCard(shown bool) {
	if !shown {
		d.Card = nil
		return
	}
	d.Card = cmp.Or(d.Card, &store.Card{})
	if c := d.header.column(fieldTitle); c != nil && normalize(d.header.names[c.index]) == "title" { // A comment is private.
		d.Card.Title = d.Title
	}
}
