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
		Short:   "Delete links; undo brings one back",
		Example: "  shorten rm docs\n  shorten rm --purge secret-report",
		Args:    takes(1, -1),
	}
	purge := cmd.Flags().Bool("purge", false, "also erase the destination and the history, for good")
	ref := domainFlag(cmd)
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, codes []string) (err error) {
		for i, code := range codes {
			a.progress.set("Deleting: %d of %d links", i, len(codes))
			request := ref(code).On(http.MethodDelete, "")
			request.Query.Set("purge", strconv.FormatBool(*purge))
			var link api.Link
			refusal := client.Do(ctx, request, &link)
			if refusal == nil {
				refusal = a.result(link, a.removedLine(&link, *purge))
			}
			if refusal != nil && ctx.Err() != nil {
				return refusal
			}
			if refusal != nil {
				a.fail(refusal, subject{Input: code})
				err = errReported
			}
		}
		return err
	})
	return cmd
}

// removedLine says "erased" only to a person. Scripts read the link's state there, which is "deleted".
func (a *app) removedLine(link *api.Link, purged bool) string {
	if purged && terminalWidth(a.stdout) > 0 {
		return link.ShortURL + " (erased)"
	}
	return linkLine(link)
}
