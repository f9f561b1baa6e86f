package transfer

import (
	"errors"
	"fmt"
	"net/http"

	"shorten/internal/api"
	"shorten/store"
)

// A fault continues a sentence that starts with a cell.
type fault string

func (f fault) Error() string { return string(f) }

// A columnFault is a fault that suggests leaving the whole column out.
type columnFault struct {
	fault
	goal string
}

// cellError says what is wrong with a cell.
func cellError(header string, f field, cell string, err error) error {
	header = oneLine(header)
	cause := fmt.Sprintf("%.40s: %.60q %v", header, cell, err)
	if column, ok := errors.AsType[columnFault](err); ok {
		return advise(cause, columnAdvice(column.goal, fmt.Sprintf("%.60s=ignore", header)))
	}
	return store.Invalid(string(f), "%s", cause)
}

// An advisedError is invalid input that an option of the import overcomes.
type advisedError struct{ *api.Problem }

func (e advisedError) Unwrap() []error { return []error{e.Problem, store.ErrInvalid} }

func advise(cause string, advice ...api.Advice) error {
	p := api.Problemf(http.StatusBadRequest, "%s", cause)
	p.Field, p.Advised = advice[0].Option, api.Advised{Cause: cause, Advice: advice}
	p.Detail = p.Reword(cause, api.AsParameter)
	return advisedError{p}
}

func columnAdvice(goal, mapping string) api.Advice {
	return api.Advice{Goal: goal, Option: "column", Value: mapping}
}

func refuse(format string, args ...any) error {
	return store.Invalidf(format, args...)
}

func rowTooLong(line int) error {
	return refuse("line %d: a row is longer than %d MiB", line, MaxRow>>20)
}

func cutShort(line int) error {
	return refuse("line %d: the file is cut short; export it again", line)
}
