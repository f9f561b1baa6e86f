package web

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/store"
)

// was starts the name of the hidden field that holds what an input first showed.
const was = "was."

// hadPassword is the hidden field that says whether the link had a password, which no input shows.
const hadPassword = was + "has_password"

var errConflict = store.Refuse(store.ErrConflict,
	"nothing was saved, because the link has changed since this form was opened. Save again to replace what it has now")

// startFrom notes in a form's hidden fields which version of a link it edits.
func startFrom(values url.Values, link api.Link, zone *time.Location) {
	values.Set("link", shownValue(link))
	for name, shown := range inputsOf(link, zone) {
		values[was+name] = shown
	}
	values.Set(hadPassword, strconv.FormatBool(link.HasPassword))
}

// A merge compares three states of each field: what the form first showed, what
// it was sent with, and what the link has now.
type merge struct {
	link       api.Link
	stale      bool // the link has changed since the form showed it
	typed, now url.Values
	zone       *time.Location
}

func (c *call) merge(values url.Values) (merge, error) {
	if err := c.who.Need(store.RoleCreate); err != nil {
		return merge{}, err
	}
	ref, err := parseShown(values.Get("link"))
	if err != nil {
		return merge{}, err
	}
	link, err := c.srv.Link(c.r.Context(), c.who, api.Ref{Domain: ref.Domain, Code: ref.Code, ID: ref.ID})
	zone, _ := service.ParseZone(values.Get("zone")) // setField reports a bad zone, if a time needs it.
	zone = cmp.Or(zone, time.UTC)
	for _, name := range []string{"split", was + "split"} { // A browser sends each line break as CR LF.
		values.Set(name, strings.ReplaceAll(values.Get(name), "\r\n", "\n"))
	}
	return merge{link: link, stale: link.Version != ref.Version, typed: values, now: inputsOf(link, zone), zone: zone}, err
}

func (m merge) touched(name string) bool {
	return m.typed.Get(name) != m.typed.Get(was+name) || name == "password" && m.typed.Has("remove_password")
}

// changedElsewhere reports whether another change has left a field unlike the form's.
func (m merge) changedElsewhere(name string) bool {
	return m.stale && m.now.Get(name) != m.typed.Get(was+name) && m.now.Get(name) != m.typed.Get(name)
}

// keepsOtherPassword reports whether another change has set or removed the password, and the form leaves it so.
func (m merge) keepsOtherPassword() bool {
	return m.stale && !m.touched("password") && m.link.HasPassword != (m.typed.Get(hadPassword) == "true")
}

func (m merge) inConflict(name string) bool {
	switch {
	case !slices.ContainsFunc(settingNames(), m.touched):
		// Whoever saves an old form as it was wants its values back, as after the Back button.
		return m.changedElsewhere(name)
	case name == "password":
		// No page can tell whether a password is still the same.
		return m.touched(name) && m.stale && m.link.HasPassword
	case name == "tags" || name == "aliases":
		return false // They are merged item by item.
	}
	return m.touched(name) && m.changedElsewhere(name)
}

// A conflict is a field that saving would take from someone else's change.
type conflict struct{ Label, Now, Typed string }

func (m merge) conflicts() (all []conflict) {
	for _, name := range settingNames() {
		if !m.inConflict(name) {
			continue
		}
		c := conflict{Label: fieldLabel(name), Now: readableInput(m.now, name), Typed: readableInput(m.typed, name)}
		if name == "password" {
			c.Now = "set, and perhaps changed"
		}
		all = append(all, c)
	}
	return all
}

func readableInput(values url.Values, name string) string {
	text := values.Get(name)
	switch {
	case text == "":
		return "none"
	case name == "password":
		return "a new one"
	case name == "rules":
		rules, _ := api.ParseRules(text) // Only rulesText writes this value.
		return strings.Join(ruleLines(rules), "\n")
	case strings.HasSuffix(name, "_at"):
		return strings.Replace(text, "T", " ", 1)
	}
	return text
}

// rebased returns the form as if the link had been opened now, and the same had been typed.
func (m merge) rebased() url.Values {
	values := maps.Clone(m.typed)
	for _, name := range settingNames() {
		if !m.touched(name) && !m.inConflict(name) {
			values[name] = m.now[name]
		}
	}
	merged, _ := m.fields() // An error comes up again when the form is saved.
	if merged.Tags.Given {
		values.Set("tags", strings.Join(merged.Tags.Value, ", "))
	}
	if merged.Aliases.Given {
		values.Set("aliases", api.JoinAliases(merged.Aliases.Value))
	}
	startFrom(values, m.link, m.zone)
	return values
}

// fields returns only what the user touched. The rest stays as it is now, which
// may be finer or newer than the form showed.
func (m merge) fields() (fields api.Fields, err error) {
	for _, name := range settingNames() {
		if m.touched(name) {
			err = cmp.Or(err, setField(&fields, m.typed, name))
		}
	}
	if m.typed.Has("remove_password") && m.typed.Get("password") != "" {
		err = store.Invalid("password", "type a new password or remove the old one, not both")
	}
	var shown api.Fields
	err = cmp.Or(err, shown.SetText("tags", m.typed.Get(was+"tags")), shown.SetText("aliases", m.typed.Get(was+"aliases")))
	mergeList(&fields.Tags, shown.Tags.Value, m.link.Tags)
	mergeList(&fields.Aliases, shown.Aliases.Value, m.link.Aliases)
	return fields, err
}

// mergeList keeps what others have added to a list, or taken from it, since the form showed it.
func mergeList(typed *api.Field[[]string], shown, now []string) {
	if !typed.Given {
		return
	}
	removedElsewhere, addedElsewhere := without(shown, now...), without(now, shown...)
	kept := without(typed.Value, removedElsewhere...)
	*typed = api.Set(append(kept, without(addedElsewhere, kept...)...))
}

// notice names the fields that the saved link has otherwise than the form did.
func (m merge) notice(saved api.Link) notice {
	n := notice{Text: "Saved."}
	if saved.Version == m.link.Version {
		n.Text = "There was nothing to change."
	}
	var kept []string
	for _, name := range settingNames() {
		if m.changedElsewhere(name) || name == "password" && m.keepsOtherPassword() {
			kept = append(kept, fieldLabel(name))
		}
	}
	if len(kept) > 0 {
		n.Text += " What had changed since the form was opened was kept: the " + enumerate(kept) + "."
		n.Warning = true
	}
	return n
}
