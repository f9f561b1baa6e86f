package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"shorten/encode"
	"shorten/internal/api"
	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/postgres"
)

// completionTimeout bounds how long a press of Tab can hold up the shell.
const completionTimeout = 3 * time.Second

// addCompletions gives every argument and flag what a.completions has for it.
func (a *app) addCompletions(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	table := a.completions()
	for _, cmd := range allCommands(root) {
		path := strings.TrimPrefix(cmd.CommandPath(), root.Name()+" ")
		if complete := table[path]; complete != nil {
			cmd.ValidArgsFunction = whileArgumentsFit(complete)
		}
		add := func(flag *pflag.Flag) {
			complete, isOwn := table[path+" --"+flag.Name]
			if !isOwn {
				complete = table["--"+flag.Name]
			}
			if placeholder, _ := pflag.UnquoteUsage(flag); placeholder == "file" || placeholder == "folder" {
				complete = files
			}
			if complete != nil {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // It fails only for a flag that has one.
			}
		}
		cmd.Flags().VisitAll(add)
		cmd.PersistentFlags().VisitAll(add)
	}
}

// whileArgumentsFit offers nothing once a command has all of its arguments, and nothing twice.
func whileArgumentsFit(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if placeholders := strings.Fields(cmd.Use)[1:]; len(args) >= len(placeholders) && !strings.HasSuffix(cmd.Use, "...") {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		lines, directive := complete(cmd, args, typed)
		return slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(args, wordOf(line)) }), directive
	}
}

// wordOf returns an offer without its description.
func wordOf(line string) string {
	word, _, _ := strings.Cut(line, "\t")
	return word
}

func files(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

// oneOf offers words that the program itself knows.
func oneOf[Word any](words ...Word) cobra.CompletionFunc {
	var lines []string
	for _, word := range words {
		lines = append(lines, fmt.Sprint(word))
	}
	return fixedWords(lines).complete
}

type fixedWords []string

func (words fixedWords) complete(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	isOther := func(word string) bool { return !strings.HasPrefix(word, typed) }
	return slices.DeleteFunc(slices.Clone(words), isOther), cobra.ShellCompDirectiveNoFileComp
}

// listOf completes the last item of a flag that takes several, with commas between them.
func listOf(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		last := strings.LastIndex(typed, ",") + 1
		lines, directive := complete(cmd, args, typed[last:])
		if last == 0 {
			return lines, directive
		}
		// Cobra's script for bash matches no word that has both a comma and a description.
		for i, line := range lines {
			lines[i] = typed[:last] + wordOf(line)
		}
		return lines, directive
	}
}

// A lookup is one press of Tab, with a client to ask.
type lookup struct {
	ctx    context.Context
	client *api.Client
	cmd    *cobra.Command
	args   []string
	typed  string
	offers map[string]string // lines for the shell, by their names
}

// A source offers names from the data, or none if it cannot get them.
type source func(*lookup)

// get reads an answer of the API, and leaves answer empty if there is none.
func (l *lookup) get(path string, query url.Values, answer any) {
	_ = l.client.Do(l.ctx, api.Request{Method: http.MethodGet, Path: path, Query: query}, answer)
}

// flag returns what the line says so far for one of its command's flags.
func (l *lookup) flag(name string) string { return l.cmd.Flag(name).Value.String() }

// offer adds a name if it fits what was typed. The description may be empty.
func (l *lookup) offer(name, description string) {
	if strings.HasPrefix(name, l.typed) && isPlainWord(name) {
		l.offers[name] = strings.TrimSpace(name + "\t" + plainStart(description))
	}
}

// stored offers the names of a source.
func (a *app) stored(names source) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		return a.lookUp(names, cmd, args, typed), cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) lookUp(names source, cmd *cobra.Command, args []string, typed string) []string {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	client, disconnect, err := a.connectToRead(ctx, cmd)
	if err != nil {
		return nil
	}
	l := &lookup{ctx: ctx, client: client, cmd: cmd, args: args, typed: typed, offers: map[string]string{}}
	names(l)
	_ = disconnect() // Nothing was written.
	return slices.Sorted(maps.Values(l.offers))
}

// isSpecial reports whether a shell or a terminal could take a character for more than text.
// Bash puts the common start of several offers on the line unquoted, and cobra's script
// evaluates that line at the next Tab. So another user's tag could run a command.
func isSpecial(r rune) bool {
	if r <= unicode.MaxASCII {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" -_./:@+,%", r)
	}
	return !unicode.IsPrint(r)
}

func isPlainWord(name string) bool {
	return name != "" && !strings.ContainsFunc(name, isSpecial) && name[0] != '-' && !strings.Contains(name, " -")
}

// plainStart cuts a description at its first special character, or else to fit a line.
func plainStart(text string) string {
	const longest = 60
	for count, r := range []rune(text) {
		if count == longest || isSpecial(r) {
			return string([]rune(text)[:count]) + "…"
		}
	}
	return text
}

// connectToRead is connect for a completion. It waits for nobody, says nothing, and
// never creates, migrates or changes any data.
func (a *app) connectToRead(ctx context.Context, cmd *cobra.Command) (client *api.Client, disconnect func() error, err error) {
	if err := a.chooseData(cmd.Root().PersistentFlags()); err != nil {
		return nil, nil, err
	}
	if client, err := a.runningServer(ctx); client != nil || err != nil {
		return client, func() error { return nil }, err
	}
	log := slog.New(slog.DiscardHandler)
	var engine store.Engine
	switch {
	case !postgres.IsAddress(a.db):
		engine, err = bolt.OpenToRead(a.db, log)
	case postgres.IsCurrent(ctx, a.db):
		engine, err = postgres.Open(ctx, a.db, postgres.Options{Codes: store.NewCodes(encode.MinLength), Log: log})
	default:
		err = errors.New("the database is not ready")
	}
	if err != nil {
		return nil, nil, err
	}
	st, err := store.New(engine, log)
	if err != nil {
		return nil, nil, err
	}
	return serveInProcess(ctx, st, st.Close, log, false)
}
