package cli

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"shorten/store"
	"shorten/store/postgres"
)

// interruptible returns a reader that fails when ctx ends. A plain read from a terminal
// would go on waiting.
func interruptible(ctx context.Context, r io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, r)
		writer.CloseWithError(err)
	}()
	return reader
}

func isPipe(stream any) bool {
	file, ok := fileOf(stream)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

// untanglePipes prevents a deadlock between two commands in one pipeline, where one holds
// the data file and waits on the pipe while the other waits for the file. It buffers the
// pipe in a temporary file. Input is read in full beforehand, and output is written
// afterwards, by finish.
func (a *app) untanglePipes(cmd *cobra.Command, args []string) (finish func() error, err error) {
	ctx := cmd.Context()
	stdin := a.stdin
	stdout := a.stdout
	reads := cmd.Annotations[setsDestinations] != "" && slices.Contains(args, "-")
	if reads {
		a.stdin = interruptible(ctx, stdin)
	}
	if reads && terminalWidth(stdin) > 0 {
		a.progress.turnOff()
	}
	mayDeadlock := reads && isPipe(stdin) || cmd.Annotations[feedsCommands] != "" && isPipe(stdout)
	if !mayDeadlock || a.server != "" || postgres.IsAddress(a.db) || a.serverRuns(ctx) {
		return func() error { return nil }, nil
	}
	spool, err := os.CreateTemp("", "shorten-*")
	if err != nil {
		return nil, err
	}
	os.Remove(spool.Name()) // Where the system allows this, no signal can leave the file behind.
	whole := io.NewSectionReader(spool, 0, 1<<62)
	discard := store.TempFile{File: spool}.Close
	if !reads {
		a.stdout = spool
		return func() error {
			_, err := io.Copy(stdout, whole)
			return cmp.Or(err, discard())
		}, nil
	}
	if _, err := io.Copy(spool, a.progress.metered(a.stdin, 0, "Reading standard input", "")); err != nil {
		return nil, cmp.Or(err, discard())
	}
	a.stdin = whole
	return discard, nil
}
