//go:build unix

package durability

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/api"
)

// A transcript is what the program told its user while it wrote a fixture.
type transcript struct {
	AdminKey   string          `json:"admin_key"`
	Session    string          `json:"session"` // of the user ana
	Passkey    passkey         `json:"passkey"`
	HookSecret string          `json:"hook_secret"`
	Queued     []api.EventType `json:"queued"` // are among the events that wait for that hook
	Bulk       string          `json:"bulk"`   // the ID of a replacement that can be undone
	// Exchanges are repeated in order. Visits come last, since they count.
	Exchanges []exchange `json:"exchanges"`
}

// An exchange is a request, and what its answer must keep.
type exchange struct {
	request
	Status   int    `json:"status"`
	Location string `json:"location,omitempty"`
	Phrase   string `json:"phrase,omitempty"` // in a body that is no JSON
	JSON     any    `json:"json,omitempty"`
}

func (e exchange) isVisit() bool { return !strings.HasPrefix(e.Path, "/api/") }

// difference is empty if an answer keeps all that it should. It may have gained fields.
func (e exchange) difference(a answer) string {
	if a.Status != e.Status || a.Location != e.Location || !strings.Contains(a.Body, e.Phrase) {
		return fmt.Sprintf("want %d %q with %q, got %d %q: %.500s", e.Status, e.Location, e.Phrase, a.Status, a.Location, a.Body)
	}
	if e.JSON == nil {
		return ""
	}
	var got any
	if err := json.Unmarshal([]byte(a.Body), &got); err != nil {
		return err.Error()
	}
	dropNewFields(e.JSON, got)
	return cmp.Diff(e.JSON, got)
}

// dropNewFields deletes from got the fields that want does not have.
func dropNewFields(want, got any) {
	switch got := got.(type) {
	case object:
		fields, _ := want.(object)
		for name, value := range got {
			if wanted, known := fields[name]; known {
				dropNewFields(wanted, value)
			} else {
				delete(got, name)
			}
		}
	case []any:
		items, _ := want.([]any)
		for i := range min(len(items), len(got)) {
			dropNewFields(items[i], got[i])
		}
	}
}

// dropField deletes a field at every depth.
func dropField(value any, name string) {
	switch value := value.(type) {
	case object:
		delete(value, name)
		for _, inner := range value {
			dropField(inner, name)
		}
	case []any:
		for _, inner := range value {
			dropField(inner, name)
		}
	}
}
