package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/store"
	"shorten/store/bolt"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "backup FILE",
		Short:   "Write a verified copy of the data to a new file; - is standard output",
		Example: "  shorten backup shorten-$(date +%F).db",
		Args:    takes(1, 1),
		RunE: a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
			request := api.Request{Method: http.MethodGet, Path: "/backup"}
			path := args[0]
			if path == "-" {
				if terminalWidth(a.stdout) > 0 {
					return errors.New("a backup is not for the terminal; name a file")
				}
				return a.download(ctx, client, request)
			}
			if _, err := os.Lstat(path); err == nil {
				return fmt.Errorf("%s exists, and a backup never replaces a file; choose another name", path)
			}
			body, err := client.Open(ctx, request)
			if err != nil {
				return err
			}
			defer body.Close()
			report, err := bolt.SaveBackup(body, path)
			if err != nil {
				return err
			}
			return a.result(report, path+": "+describe(report))
		}),
	}
}

func describe(r store.Report) string {
	return fmt.Sprintf("%s, %s, %d KB", some(r.Links, "link"), some(r.Changes, "change"), r.Bytes/1000)
}
