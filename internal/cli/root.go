// Package cli is the command line. It alone reads the environment and wires the
// other packages together. Each command but serve is a client of the API.
package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// app is what all commands share.
type app struct {
	db, server, key string
	json            bool
	dbGiven         bool
	dryRun          bool          // of a command that would otherwise create the data file
	probeEvery      time.Duration // if set, replaces the watchdog's own interval

	stdin          io.Reader
	stdout, stderr io.Writer
	progress       progress
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "shorten",
		Short: "A URL shortener in one executable and one file",
		Long: `A URL shortener in one executable and one file.

Commands work whether the server runs or not. A CODE is the end of a short URL,
such as docs; an alias or the whole short URL works too. The flags below, and
those of serve, are also environment variables: --db is SHORTEN_DB.`,
		Example: `  shorten serve
  shorten add https://example.com/a/long/page --slug page`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Name() == cobra.ShellCompRequestCmd { // Its flags are not parsed yet.
				a.addCompletions(cmd.Root()) // cobra never forgets them, so no other command pays for them.
				return nil
			}
			return a.chooseData(cmd.Root().PersistentFlags())
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.db, "db", "shorten.db", "the data `file`, or a postgres:// address")
	flags.StringVar(&a.server, "server", "", "work on the server at this `URL` instead")
	flags.StringVar(&a.key, "key", "", "the API `key` for --server")
	flags.BoolVar(&a.json, "json", false, "print results, and failures, as JSON")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Server:", []*cobra.Command{a.serveCommand(), a.userCommand(), a.keyCommand(), a.loginCommand(), a.hookCommand()}},
		{"Links:", []*cobra.Command{a.addCommand(), a.lsCommand(), a.showCommand(), a.editCommand(),
			a.replaceCommand(), a.rmCommand(), a.undoCommand(), a.tagCommand(), a.logCommand(), a.statsCommand(), a.qrCommand(),
			a.shareCommand(), a.checkCommand()}},
		{"Data:", []*cobra.Command{a.importCommand(), a.exportCommand(), a.backupCommand(), a.restoreCommand(), a.verifyCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(a.versionCommand())
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Short = "Print a script that makes Tab complete commands, codes and tags"
	completion.Long = completion.Short + ".\nBash needs the package bash-completion for it."
	completion.Example = "  source <(shorten completion bash)"
	for _, shell := range completion.Commands() {
		shell.Example = fmt.Sprintf("  shorten completion %[1]s > shorten.%[1]s", shell.Name())
	}
	return root
}

// chooseData decides between a file and a remote server. A flag beats the environment.
func (a *app) chooseData(flags *pflag.FlagSet) error {
	dbFlag, serverFlag, keyFlag := flags.Changed("db"), flags.Changed("server"), flags.Changed("key")
	if dbFlag && serverFlag {
		return errors.New("--db and --server contradict each other; give one")
	}
	if err := fromEnvironment(flags); err != nil {
		return err
	}
	if a.dbGiven = flags.Changed("db"); dbFlag {
		a.server = ""
	}
	if keyFlag && a.server == "" {
		return errors.New("--key needs --server; on this machine, commands need no key")
	}
	if a.db == "" {
		return errors.New("--db is empty")
	}
	return nil
}

func variableOf(flag string) string {
	return "SHORTEN_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// fromEnvironment sets the flags that were not given.
func fromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		value := os.Getenv(variableOf(f.Name))
		if f.Changed || value == "" || f.Name == "help" || err != nil {
			return
		}
		if err = flags.Set(f.Name, value); err != nil {
			err = fmt.Errorf("%s: %w", variableOf(f.Name), err)
		}
	})
	return err
}

// takes checks the number of arguments. most is -1 for any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("wrong number of arguments; usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// takesFile checks that the only argument names a file.
func takesFile(cmd *cobra.Command, args []string) error {
	if err := takes(1, 1)(cmd, args); err != nil {
		return err
	}
	info, err := os.Stat(args[0])
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return fmt.Errorf("there is no file %s", args[0])
	}
	return err
}
