package transfer

import (
	"reflect"
	"strconv"

	"shorten/internal/api"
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
	}
	if err := extra.SetText(&d.Extras, cell); err != nil {
		return columnFault{fault("cannot be read: " + err.Error()), "to leave the column out"}
	}
	return nil
}
