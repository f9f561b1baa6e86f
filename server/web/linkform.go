package web

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/store"
)

// A linkForm makes a link, or edits one.
type linkForm struct {
	form
	Zone      string    // in which its times are typed
	Link      *api.Link // that it edits
	Domains   []string  // to choose from
	Statuses  []string
	Conflicts []conflict
	Back      string // the page of the link that it edits
	Default   int    // the status of links that set none
}

// settingNames are the fields that both making and editing have.
func settingNames() (names []string) {
	for _, setting := range new(api.Link).Settings() {
		names = append(names, setting.Field)
	}
	return names
}

func (c *call) linkForm(values url.Values, err error) linkForm {
	names := settingNames()
	if c.who.Owner == store.Strangers {
		names = slices.DeleteFunc(names, func(name string) bool { return name == "slug" || name == "aliases" })
	}
	f := linkForm{
		form: c.form(values, err, names...), Zone: cmp.Or(values.Get("zone"), c.zone.String()),
		Default: cmp.Or(c.srv.Config().Status, store.RedirectStatuses()[0]),
	}
	for _, status := range store.RedirectStatuses() {
		f.Statuses = append(f.Statuses, strconv.Itoa(status))
	}
	return f
}

// UsesOptions reports whether the form must show more than the URL.
func (f linkForm) UsesOptions() bool {
	return f.Uses(without(settingNames(), "url")...) || f.Uses("redraw", "reuse")
}

// UTMInputs returns the inputs of the UTM builder.
func (linkForm) UTMInputs() []field {
	return []field{
		{Name: "utm_source", Label: "Source", Placeholder: "newsletter"},
		{Name: "utm_medium", Label: "Medium", Placeholder: "email"},
		{Name: "utm_campaign", Label: "Campaign", Placeholder: "spring-sale"},
		{Name: "utm_term", Label: "Term"},
		{Name: "utm_content", Label: "Content"},
	}
}

// localTime is the value of a datetime-local input.
const localTime = "2006-01-02T15:04"

// typedTime returns the time in a datetime-local input, or false if it holds none.
func typedTime(values url.Values, name string) (at moment, ok bool, err error) {
	zone, zoneErr := service.ParseZone(values.Get("zone"))
	for _, layout := range []string{localTime, localTime + ":05"} {
		t, err := time.ParseInLocation(layout, values.Get(name), cmp.Or(zone, time.UTC))
		switch {
		case err != nil:
		case zoneErr != nil:
			return moment{}, false, store.Invalid(name, "%v", zoneErr)
		default:
			return moment{t}, true, nil
		}
	}
	return moment{}, false, nil
}

// setField sets one field of a request from a form.
func setField(f *api.Fields, values url.Values, name string) error {
	text := values.Get(name)
	switch name {
	case "slug":
		text = strings.TrimSpace(text)
	case "starts_at", "expires_at":
		at, ok, err := typedTime(values, name)
		if err != nil {
			return err
		}
		if ok {
			text = at.UTC().Format(time.RFC3339)
		}
	}
	return f.SetText(name, text)
}

// inputsOf returns what the inputs of a link's form hold before anything is typed.
func inputsOf(link api.Link, zone *time.Location) url.Values {
	values := url.Values{}
	for _, setting := range link.Settings() {
		values.Set(setting.Field, setting.Text)
	}
	values.Set("password", "")
	values.Set("rules", rulesText(link.Rules))
	for name, at := range map[string]*time.Time{"starts_at": link.StartsAt, "expires_at": link.ExpiresAt} {
		if at != nil {
			values.Set(name, at.In(zone).Format(localTime))
		}
	}
	return values
}
