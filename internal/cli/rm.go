package cli

import (
	"context"
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"shorten/internal/api"
)

func (a *app) rmCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rm CODE...",
		Short:   "Delete links, which undo can take back",
		Example: "  shorten rm docs\n  shorten rm --purge secret-report",
		Args:    takes(1, -1),
	}
	purge := cmd.Flags().Bool("purge", false, "also erase the destination and the history, for good")
	ref := domainFlag(cmd)
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, codes []string) (err error) {
		for _, code := range codes {
			request := ref(code).On(http.MethodDelete, "")
			request.Query.Set("purge", strconv.FormatBool(*purge))
			var link api.Link
			failure := client.Do(ctx, request, &link)
			if failure == nil {
				failure = a.result(link, linkLine(&link))
			}
			if failure != nil {
				a.warn("%v", failure)
				err = errReported
			}
		}
		return err
	})
	return cmd
}
