package cli

import (
	"context"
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
		return a.saveBackup(ctx, backup, backup.Size, args[0])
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
				return a.saveBackup(cmd.Context(), backup, 0, args[0])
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
			return store.Invalidf("a backup would garble the terminal; name a file, or send it to a pipe")
		}
		return nil
	}
	if _, err := os.Lstat(path); err == nil {
		return store.Refuse(store.ErrConflict, "%s exists, and a backup never replaces a file; choose another name", path)
	}
	return nil
}

// saveBackup writes a backup to a new file or to standard output, and closes it.
// size is 0 if it is not known.
func (a *app) saveBackup(ctx context.Context, backup io.ReadCloser, size int64, path string) error {
	defer backup.Close()
	stop := context.AfterFunc(ctx, func() { backup.Close() })
	defer stop()
	if path == "-" {
		return a.printWhole(a.progress.metered(backup, size, "Copying", ""))
	}
	report, err := bolt.SaveBackup(a.progress.metered(backup, size, "Copying", "Verifying the copy"), path)
	if err != nil {
		return err
	}
	return a.result(report, path+": "+describe(report))
}

func describe(r store.Report) string {
	return fmt.Sprintf("%s, %s, %d KB", some(r.Links, "link"), some(r.Changes, "change"), r.Bytes/1000)
}
