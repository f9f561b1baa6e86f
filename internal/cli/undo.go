package cli

import (
	"context"
	"errors"
	"net/http"

	"github.com/spf13/cobra"

	"shorten/internal/api"
)

func (a *app) undoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo CODE",
		Short: "Take back a link's last change, or a bulk change",
		Long: `Take back a link's last change; repeat to go further back. With --bulk, take back
a change of many links, apart from those that have been changed since.`,
		Example: "  shorten undo docs\n  shorten undo --bulk 4f0c9a1be273 --dry-run",
	}
	ref := domainFlag(cmd)
	bulk := cmd.Flags().String("bulk", "", "the `id` of a bulk change, as log shows it")
	dryRun := cmd.Flags().Bool("dry-run", false, "with --bulk, show each link before and after, and change nothing")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch {
		case *dryRun && !cmd.Flags().Changed("bulk"):
			return errors.New("--dry-run needs --bulk; `shorten show CODE` lists the changes of one link")
		case !cmd.Flags().Changed("bulk"):
			return takes(1, 1)(cmd, args)
		case *bulk == "" || len(args) > 0:
			return errors.New("--bulk takes the id of a bulk change, and no code")
		}
		return nil
	}
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		if *bulk != "" {
			path := "/bulk/" + api.Segment(*bulk) + "/undo"
			return a.runBulk(ctx, client, api.Request{Method: http.MethodPost, Path: path, Body: api.UndoRequest{DryRun: *dryRun}})
		}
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
