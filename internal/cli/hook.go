package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"shorten/internal/api"
)

func (a *app) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "hook",
		Short:   "Manage webhooks, which send events to a chat or a program",
		Example: "  shorten hook add https://ntfy.example.com/links --event link.dead",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.hookAddCommand(), &cobra.Command{
		Use:     "ls",
		Short:   "List the webhooks, and how the last delivery to each went",
		Example: "  shorten hook ls",
		Args:    takes(0, 0),
		RunE:    a.withClient(a.listHooks),
	}, &cobra.Command{
		Use:     "rm ID",
		Short:   "Remove a webhook, and the events that it has not been sent yet",
		Example: "  shorten hook rm 1",
		Args:    takes(1, 1),
		RunE: a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
			return onHook(ctx, client, http.MethodDelete, args[0], "", nil)
		}),
	}, &cobra.Command{
		Use:     "test ID",
		Short:   "Send a webhook a test event now, and fail unless the receiver accepts it",
		Example: "  shorten hook test 1",
		Args:    takes(1, 1),
		RunE:    a.withClient(a.testHook),
	})
	return cmd
}

func (a *app) hookAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:         "add URL",
		Short:       "Make a webhook, and print its signing secret once",
		Long:        "Make a webhook, and print its signing secret, which is never shown again.\n\nThe events are:\n  " + strings.ReplaceAll(api.JoinNames(api.EventTypes()), ", ", "\n  "),
		Example:     "  shorten hook add https://example.com/hooks/shorten\n  shorten hook add \"$SLACK_URL\" --event link.dead --event backup.failed",
		Args:        takes(1, 1),
		Annotations: map[string]string{mayCreateData: "yes"},
	}
	events := cmd.Flags().StringSlice("event", nil, "send only the events of this `name`; may be repeated")
	format := cmd.Flags().String("format", "", "the receiver's `format`: json, slack, discord or ntfy; by default, what the URL suggests")
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		request := api.NewHook{URL: args[0], Format: api.HookFormat(*format)}
		for _, name := range *events {
			request.Events = append(request.Events, api.EventType(strings.TrimSpace(name)))
		}
		var hook api.Hook
		if err := client.Do(ctx, api.Request{Method: http.MethodPost, Path: "/hooks", Body: request}, &hook); err != nil {
			return err
		}
		a.note("Webhook %d has the format %s. Try it with `shorten hook test %[1]d`.", hook.ID, hook.Format)
		return a.result(hook, hook.Secret)
	})
	return cmd
}

// onHook sends a request about one hook. An address given in place of the ID goes no further.
func onHook(ctx context.Context, client *api.Client, method, idText, below string, result any) error {
	id, err := api.ParseHookID(idText)
	if err != nil {
		return err
	}
	return client.Do(ctx, api.Request{Method: method, Path: fmt.Sprint("/hooks/", id, below)}, result)
}

func (a *app) testHook(ctx context.Context, client *api.Client, args []string) error {
	var delivery api.Delivery
	if err := onHook(ctx, client, http.MethodPost, args[0], "/test", &delivery); err != nil {
		return err
	}
	if delivery.Error == "" {
		return a.result(delivery, fmt.Sprint("Delivered: the receiver answered ", delivery.Status))
	}
	if a.json {
		if err := printJSON(a.stdout, delivery); err != nil {
			return err
		}
	}
	return errors.New(delivery.Error)
}

func (a *app) listHooks(ctx context.Context, client *api.Client, _ []string) error {
	var list api.HookList
	if err := client.Do(ctx, api.Request{Method: http.MethodGet, Path: "/hooks"}, &list); err != nil {
		return err
	}
	if a.json {
		return printJSON(a.stdout, list)
	}
	if len(list.Hooks) == 0 {
		a.note("There are no webhooks. Make one with `shorten hook add URL`.")
		return nil
	}
	rows := table{{"ID", "RECEIVER", "FORMAT", "EVENTS", "LAST DELIVERY"}}
	for _, hook := range list.Hooks {
		rows = append(rows, []string{fmt.Sprint(hook.ID), hook.Origin, string(hook.Format), hook.EventNames(), lastDelivery(hook)})
	}
	return rows.write(a.stdout, terminalWidth(a.stdout))
}

func lastDelivery(hook api.Hook) string {
	if len(hook.Deliveries) == 0 {
		return "none"
	}
	last := hook.Deliveries[0]
	outcome := " ok"
	if last.Error != "" {
		outcome = " failed: " + last.Error
	}
	return localTime(last.At) + outcome + textIf(hook.Dropped > 0, " ("+some(hook.Dropped, "event")+" never delivered)")
}
