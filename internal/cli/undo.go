package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"shorten/internal/api"
)

func (a *app) undoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "undo CODE",
		Short:   "Take back a link's last change; repeat to go further back",
		Example: "  shorten undo docs",
		Args:    takes(1, 1),
	}
	ref := domainFlag(cmd)
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		var undone api.Undone
		if err := client.Do(ctx, ref(args[0]).On(http.MethodPost, "/undo"), &undone); err != nil {
			return err
		}
		for _, code := range undone.LostCodes {
			a.note("The code %s could not return, since another link uses it now. The rest is undone.", code)
		}
		return a.result(undone, linkLine(&undone.Link))
	})
	return cmd
}
