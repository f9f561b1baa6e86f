package api

import "strings"

// Advice suggests an option that would fix a fault.
type Advice struct {
	Goal   string `json:"goal"`   // such as "if the day is first"
	Option string `json:"option"` // as the API names it, such as date_order
	Value  string `json:"value"`
}

// Advised holds the cause of a fault and the advice on it separately, since the API, the
// command and the pages each have their own way to give an option. Both are empty if no
// option would fix the fault.
type Advised struct {
	Cause  string   `json:"cause,omitempty"`
	Advice []Advice `json:"advice,omitempty"`
}

// A Wording tells a person how to give an option, as in "use --encoding utf-16le".
type Wording func(option, value string) string

// AsParameter is the API's own Wording.
func AsParameter(option, value string) string { return "use " + option + "=" + value }

// Reword returns the cause with its advice, or message if there is no advice.
func (a Advised) Reword(message string, wording Wording) string {
	if len(a.Advice) == 0 {
		return message
	}
	clauses := []string{a.Cause}
	for _, advice := range a.Advice {
		clauses = append(clauses, advice.Goal+", "+wording(advice.Option, advice.Value))
	}
	return strings.Join(clauses, "; ")
}
