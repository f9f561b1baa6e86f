package cli

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"shorten/store"
)

// Run runs a command line, and returns its exit status.
func Run(ctx context.Context, args []string) int {
	return (&app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}).run(ctx, args)
}

func (a *app) run(ctx context.Context, args []string) int {
	root := a.root()
	root.SetArgs(args)
	root.SetOut(a.stdout)
	refuseUnknownTopics(root)
	accepted := watchAcceptance(root)
	stopProgress := a.showProgress()
	cmd, err := root.ExecuteContextC(ctx)
	stopProgress()
	switch {
	case err == nil:
		return 0
	case !*accepted:
		a.json = asksForJSON(args)
		err = store.Invalidf("%v", rewordUnknown(cmd, err))
	case ctx.Err() != nil:
		err = interruption(err)
	}
	a.fail(err, subject{})
	return 1
}

// watchAcceptance returns a flag that is set once a command starts its work. An error before
// then is a mistake in the command line, which cobra's errors do not show by their type.
func watchAcceptance(root *cobra.Command) *bool {
	accepted := new(bool)
	for _, cmd := range allCommands(root) {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				*accepted = true
				return run(cmd, args)
			}
		}
	}
	return accepted
}

// allCommands returns a command and all those below it.
func allCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, allCommands(sub)...)
	}
	return all
}

// asksForJSON finds --json in a command line that cobra has given up on, perhaps before it came to that flag.
func asksForJSON(args []string) bool {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(io.Discard)
	json := flags.Bool("json", false, "")
	_ = flags.Parse(args) // The first mistake is the one that gets reported.
	_ = fromEnvironment(flags)
	return *json
}
