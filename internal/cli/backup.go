package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/store"
	"shorten/store/bolt"
)

func (a *app) backupCommand() *cobra.Command {
	throughServer := a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		backup, err := client.Open(ctx, api.Request{Method: http.MethodGet, Path: "/backup"})
		if err != nil {
			return err
		}
		return a.saveBackup(ctx, backup, args[0])
	})
	return &cobra.Command{
		Use:     "backup FILE",
		Short:   "Write a verified copy of the data to a new file; - is standard output",
		Example: "  shorten backup shorten-$(date +%F).db",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.checkBackupPath(args[0]); err != nil {
				return err
			}
			isUnserved, err := a.readFile(cmd.Context(), func() error {
				backup, err := bolt.BackupFile(a.db)
				if err != nil {
					return err
				}
				return a.saveBackup(cmd.Context(), backup, args[0])
			})
			if isUnserved {
				return err
			}
			return throughServer(cmd, args)
		},
	}
}

func (a *app) checkBackupPath(path string) error {
	if path == "-" {
		if terminalWidth(a.stdout) > 0 {
			return errors.New("a backup is not for the terminal; name a file")
		}
		return nil
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and a backup never replaces a file; choose another name", path)
	}
	return nil
}

// saveBackup writes a backup to a new file or to standard output, and closes it.
func (a *app) saveBackup(ctx context.Context, backup io.ReadCloser, path string) error {
	defer backup.Close()
	stop := context.AfterFunc(ctx, func() { backup.Close() })
	defer stop()
	if path == "-" {
		return a.printWhole(backup)
	}
	report, err := bolt.SaveBackup(backup, path)
	if err != nil {
		return err
	}
	return a.result(report, path+": "+describe(report))
}

func describe(r store.Report) string {
	return fmt.Sprintf("%s, %s, %d KB", some(r.Links, "link"), some(r.Changes, "change"), r.Bytes/1000)
}
