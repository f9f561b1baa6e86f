package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"shorten/internal/api"
	"shorten/internal/target"
)

func (a *app) addCommand() *cobra.Command {
	var fields api.Fields
	var noReuse bool
	cmd := &cobra.Command{
		Use:   "add URL...",
		Short: "Shorten URLs; - reads them from standard input",
		Example: `  shorten add https://example.com/manual --slug docs --tag work
  shorten add - < urls.txt`,
		Annotations: map[string]string{mayCreateData: "yes", setsDestinations: "yes"},
		Args: func(cmd *cobra.Command, args []string) error {
			if fields.URL.Given {
				args = append(args, fields.URL.Value)
			}
			if (fields.Slug.Given || fields.AddAliases.Given) && (len(args) > 1 || slices.Contains(args, "-")) {
				return errors.New("--slug and --alias go with one URL")
			}
			for _, arg := range args {
				if len(args) > 1 && arg != "-" && !target.IsURL(arg) {
					return fmt.Errorf("%.80q is no URL, so no link was made; to choose a link's code, use --slug", arg)
				}
			}
			return takes(1, -1)(cmd, args)
		},
	}
	linkFlags(cmd.Flags(), &fields)
	cmd.Flags().Var(fieldFlag{&fields, "domain", "host"}, "domain", "the domain, where there are several")
	cmd.Flags().BoolVar(&noReuse, "no-reuse", false, "make a new link even if the URL has one")
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		if fields.URL.Given {
			args = append(args, fields.URL.Value)
		}
		if noReuse {
			fields.Reuse = api.Set(false)
		}
		return a.add(ctx, client, fields, args)
	})
	return cmd
}

// An input is a URL to shorten, or why no more will come.
type input struct {
	url  string
	line int // of standard input; 0 for an argument
	err  error
}

func (in input) blank() bool { return in.line > 0 && strings.TrimSpace(in.url) == "" }

// add sends whatever has been read while the last batch was under way, so that
// a file goes fast and a typed line is answered at once.
func (a *app) add(ctx context.Context, client *api.Client, fields api.Fields, args []string) (err error) {
	const batchBytes = 128 << 10 // It fits a stranger's limit too.
	shared, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	tellTimes := a.timeTeller(&fields)
	inputs := make(chan input, api.MaxBatch)
	go a.readInputs(args, inputs)
	for {
		var batch []input
		for size := 0; len(batch) == 0 || len(inputs) > 0 && len(batch) < api.MaxBatch && size < batchBytes; {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case in, more := <-inputs:
				if !more {
					return err
				}
				batch, size = append(batch, in), size+len(in.url)+len(shared)
			}
		}
		readErr := batch[len(batch)-1].err
		if readErr != nil {
			batch = batch[:len(batch)-1]
		}
		if failure := a.addBatch(ctx, client, fields, batch, tellTimes); errors.Is(failure, errReported) {
			err = failure
		} else if failure != nil {
			return failure
		}
		if readErr != nil {
			return readErr
		}
	}
}

func (a *app) readInputs(args []string, inputs chan<- input) {
	defer close(inputs)
	for _, arg := range args {
		if arg != "-" {
			inputs <- input{url: arg}
			continue
		}
		lines := bufio.NewScanner(transform.NewReader(a.stdin, unicode.BOMOverride(transform.Nop)))
		line := 1
		for ; lines.Scan(); line++ {
			inputs <- input{url: lines.Text(), line: line}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			inputs <- input{err: fmt.Errorf("line %d is longer than any URL may be; the rest was not read", line)}
			return
		} else if err != nil {
			inputs <- input{err: err}
			return
		}
	}
}

// addBatch prints one line for each line of standard input, so that the two can be
// laid side by side. The line is empty where no link was made.
func (a *app) addBatch(ctx context.Context, client *api.Client, fields api.Fields, inputs []input, made func(*api.Link)) (err error) {
	outcomes, err := create(ctx, client, fields, inputs)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(a.stdout)
	for _, in := range inputs {
		if in.blank() {
			fmt.Fprintln(out)
			continue
		}
		link, problem := outcomes[0].Link, outcomes[0].Problem
		outcomes = outcomes[1:]
		switch {
		case link == nil && in.line > 0:
			fmt.Fprintln(out)
			a.warn("line %d: %v", in.line, problem)
		case link == nil:
			a.warn("%v", problem)
		case a.json:
			_ = printJSON(out, link) // Flush reports it.
		default:
			fmt.Fprintln(out, harmless(link.ShortURL))
		}
		if link == nil {
			err = errReported
		} else {
			made(link)
		}
	}
	return cmp.Or(out.Flush(), err)
}

func create(ctx context.Context, client *api.Client, fields api.Fields, inputs []input) ([]api.Outcome, error) {
	var batch api.Batch
	for _, in := range slices.DeleteFunc(slices.Clone(inputs), input.blank) {
		fields.URL = api.Set(in.url)
		batch.Links = append(batch.Links, fields)
	}
	var answer api.BatchOutcomes
	err := client.Do(ctx, api.Request{Method: http.MethodPost, Path: "/batch", Body: batch}, &answer)
	if err == nil && len(answer.Outcomes) != len(batch.Links) {
		err = errors.New("the server's answer does not fit the request")
	}
	return answer.Outcomes, err
}
