package store

import (
	"iter"
	"strconv"
)

// Extras are the options that a record holds as tagged fields, and the place for
// every new one. The record, the API's answer, history, undo, export and import
// all follow from the struct tags; docs/architecture.md lists what does not.
// A record tag is never changed or used again.
type Extras struct {
	Split       []Split `json:"split" record:"2"`
	Template    bool    `json:"template" record:"3"` // the destinations hold {1} to {9} or {rest}
	Card        *Card   `json:"card" record:"4"`
	FallbackURL string  `json:"fallback_url" record:"5"` // for visitors whom the link cannot take to its URL
}

// A Split sends a share of the visitors whom no rule matches to another destination.
type Split struct {
	URL     string `json:"url" record:"1"`
	Percent int    `json:"percent" record:"2"`
}

// String returns the split as people type it.
func (s Split) String() string { return strconv.Itoa(s.Percent) + " " + s.URL }

// A Card is what chat apps and social sites show for a link.
type Card struct {
	Title       string `json:"title" record:"1"`
	Description string `json:"description" record:"2"`
	Image       string `json:"image" record:"3"` // a URL
}

// The limits of the Extras.
const (
	MaxSplits          = 10
	MaxCardDescription = 2000 // characters
)

// FallbackField is the name under which Destinations yields FallbackURL.
const FallbackField = "fallback_url"

// Destinations yields each address to which the link can send a visitor, with the
// name of its field: url, rules, split or fallback_url. Empty ones are left out.
// The caller may change them, if the link's lists are its own, as after Clone.
// Calling it moves a link from the stack to the heap, so a redirect must not.
func (l *Link) Destinations() iter.Seq2[string, *string] {
	return func(yield func(field string, destination *string) bool) {
		if l.URL != "" && !yield("url", &l.URL) {
			return
		}
		for i := range l.Rules {
			if l.Rules[i].URL != "" && !yield("rules", &l.Rules[i].URL) {
				return
			}
		}
		for i := range l.Split {
			if l.Split[i].URL != "" && !yield("split", &l.Split[i].URL) {
				return
			}
		}
		if l.FallbackURL != "" {
			yield(FallbackField, &l.FallbackURL)
		}
	}
}

// AnswersBelow reports whether the link also answers the paths below its codes.
func (o *Options) AnswersBelow() bool { return o.ForwardPath || o.Template }

// belowField names the option that makes the link answer the paths below its codes.
func (o *Options) belowField() string {
	if o.Template {
		return "template"
	}
	return "forward_path"
}

// SplitDestination returns where a visitor goes whose bucket, from 0 to 99, is given.
func (l *Link) SplitDestination(bucket int) string {
	for _, split := range l.Split {
		if bucket < split.Percent {
			return split.URL
		}
		bucket -= split.Percent
	}
	return l.URL
}

func (o *Options) validateExtras() error {
	if o.Template && o.ForwardPath {
		return Invalid("template", "a template cannot also forward the path; put {rest} where the path should go")
	}
	if err := validateSplit(o.Split); err != nil {
		return err
	}
	if o.Card == nil {
		return nil
	}
	if err := validateText("card_title", "the card's title", o.Card.Title, MaxTitle); err != nil {
		return err
	}
	return validateText("card_description", "the card's description", o.Card.Description, MaxCardDescription)
}

func validateSplit(splits []Split) error {
	if len(splits) > MaxSplits {
		return Invalid("split", "a link is split to at most %d other destinations", MaxSplits)
	}
	total := 0
	for i, split := range splits {
		if split.URL == "" {
			return Invalid("split", "split %d needs a url", i+1)
		}
		if split.Percent < 1 || split.Percent > 100 {
			return Invalid("split", "split %d needs a percent from 1 to 100, not %d", i+1, split.Percent)
		}
		total += split.Percent
	}
	if total > 100 {
		return Invalid("split", "the split adds up to %d percent, which is more than 100", total)
	}
	return nil
}
