package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// unknownCommand is the error for a name that is none of the commands below parent.
func unknownCommand(parent *cobra.Command, name string) error {
	path := parent.CommandPath()
	meant := suggestions(parent, name)
	if len(meant) == 0 {
		return fmt.Errorf("unknown command %q; see `%s --help`", name, path)
	}
	return fmt.Errorf("unknown command %q; did you mean `%s %s`?", name, path, strings.Join(meant, "` or `"+path+" "))
}

// suggestions returns the command that other programs call by this name, or else those that are spelled like it.
func suggestions(parent *cobra.Command, name string) []string {
	ours := map[string]string{
		"delete": "rm", "del": "rm", "remove": "rm", "revoke": "rm", "list": "ls", "search": "ls",
		"create": "add", "new": "add", "update": "edit", "get": "show", "info": "show", "start": "serve",
	}[name]
	for _, cmd := range parent.Commands() {
		if cmd.Name() == ours {
			return []string{ours}
		}
	}
	parent.SuggestionsMinimumDistance = 2
	return parent.SuggestionsFor(name)
}

// rewordUnknown replaces cobra's error for an unknown command, which takes several lines
// at the root and suggests nothing below it. That error has no type of its own.
func rewordUnknown(parent *cobra.Command, err error) error {
	var name string
	if _, mismatch := fmt.Sscanf(err.Error(), "unknown command %q for", &name); mismatch != nil {
		return err
	}
	return unknownCommand(parent, name)
}

// refuseUnknownTopics makes help fail for a command that does not exist.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		if topic, rest, _ := root.Find(args); topic.HasSubCommands() && len(rest) > 0 {
			return unknownCommand(topic, rest[0])
		}
		return nil
	}
}
