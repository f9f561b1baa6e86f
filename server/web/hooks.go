package web

import (
	"net/url"
	"slices"

	"shorten/internal/api"
)

// A hooksView is the data of the page of webhooks. NewHook is set only in the answer to
// the form that made the hook.
type hooksView struct {
	form
	Hooks           []hookRow
	NewHook         api.Hook
	Events, Formats []choice
}

type hookRow struct {
	api.Hook
	Failing moment
	Rows    []deliveryRow
}

type deliveryRow struct {
	api.Delivery
	When moment
}

func (c *call) hooks() error { return c.showHooks(nil, nil) }

func (c *call) showHooks(values url.Values, problem error) error {
	return c.renderHooks(values, api.Hook{}, problem)
}

func (c *call) renderHooks(values url.Values, made api.Hook, problem error) error {
	hooks, err := c.srv.Hooks(c.r.Context(), c.who)
	if err != nil {
		return err
	}
	view := hooksView{
		form:    c.form(values, problem, "url", "format"),
		NewHook: made,
		Formats: choices(values.Get("format"), "", "As the address suggests", "json", "JSON", "slack", "Slack", "discord", "Discord", "ntfy", "ntfy"),
	}
	for _, t := range api.EventTypes() {
		name := string(t)
		view.Events = append(view.Events, choice{Value: name, Label: name, Chosen: slices.Contains(values["event"], name)})
	}
	for _, hook := range hooks {
		row := hookRow{Hook: hook, Failing: c.moment(hook.FailingSince)}
		for _, delivery := range hook.Deliveries {
			row.Rows = append(row.Rows, deliveryRow{delivery, c.moment(&delivery.At)})
		}
		view.Hooks = append(view.Hooks, row)
	}
	c.render(view.status(), "hooks", "Webhooks", view)
	return nil
}

func (c *call) changeHooks(values url.Values) (outcome, error) {
	switch {
	case values.Has("remove"):
		return c.removeHook(values.Get("remove"))
	case values.Has("test"):
		return c.testHook(values.Get("test"))
	}
	request := api.NewHook{URL: values.Get("url"), Format: api.HookFormat(values.Get("format"))}
	for _, name := range values["event"] {
		request.Events = append(request.Events, api.EventType(name))
	}
	hook, err := c.srv.AddHook(c.r.Context(), c.who, request)
	return outcome{Hook: &hook}, err
}

func (c *call) removeHook(idText string) (outcome, error) {
	id, err := api.ParseHookID(idText)
	if err != nil {
		return outcome{}, errMalformedForm
	}
	err = c.srv.RemoveHook(c.r.Context(), c.who, id)
	return c.goTo("/-/hooks", nil, notice{Text: "The webhook was removed."}), err
}

func (c *call) testHook(idText string) (outcome, error) {
	id, err := api.ParseHookID(idText)
	if err != nil {
		return outcome{}, errMalformedForm
	}
	delivery, err := c.srv.TestHook(c.r.Context(), c.who, id)
	n := notice{Text: "The test was delivered."}
	if delivery.Error != "" {
		n = notice{Text: "The test failed. " + sentence(delivery.Error) + ".", Warning: true}
	}
	return c.goTo("/-/hooks", nil, n), err
}
