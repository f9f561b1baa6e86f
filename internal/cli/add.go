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

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/internal/target"
	"shorten/store"
)

func (a *app) addCommand() *cobra.Command {
	var fields api.Fields
	var noReuse, update bool
	cmd := &cobra.Command{
		Use:   "add URL...",
		Short: "Shorten URLs; - reads them from standard input",
		Long: `Shorten URLs, and print one short URL a line. With - in place of a URL, read them
from standard input. Adding a URL again with the same options gives the same link.`,
		Example: `  shorten add https://example.com/manual --slug docs --tag work
  shorten add https://example.com/v2.1.zip --slug latest --update
  shorten add - < urls.txt`,
		Annotations: map[string]string{mayCreateData: "yes", setsDestinations: "yes"},
		Args: func(cmd *cobra.Command, args []string) error {
			if fields.URL.Given {
				args = append(args, fields.URL.Value)
			}
			if (fields.Slug.Given || fields.AddAliases.Given) && (len(args) > 1 || slices.Contains(args, "-")) {
				return errors.New("--slug and --alias go with one URL")
			}
			if update && fields.Slug.Value == "" {
				return errors.New("--update needs --slug, which names the link to make or update")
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
	cmd.Flags().Var(fieldFlag{&fields, "domain", "host"}, "domain", "the host of the short URL, if the server has several domains")
	cmd.Flags().BoolVar(&noReuse, "no-reuse", false, "make a new link even if the URL has one")
	cmd.Flags().BoolVar(&update, "update", false, "if a link has the slug already, change that link")
	cmd.RunE = a.withClient(func(ctx context.Context, client *api.Client, args []string) error {
		if fields.URL.Given {
			args = append(args, fields.URL.Value)
		}
		if update {
			return a.addOrUpdate(ctx, client, fields, args[0])
		}
		if noReuse {
			fields.Reuse = api.Set(false)
		}
		return a.add(ctx, client, fields, args)
	})
	return cmd
}

// add sends whatever has been read while the last batch was under way, so that
// a file goes fast and a typed line is answered at once.
func (a *app) add(ctx context.Context, client *api.Client, fields api.Fields, args []string) error {
	shared, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	tellTimes := a.timeTeller(&fields)
	inputs := make(chan input, api.MaxBatch)
	go a.readInputs(args, inputs)
	var refused error // errReported, once a URL has been refused
	for done := int64(0); ; {
		batch, err := nextBatch(ctx, inputs, len(shared))
		if err != nil {
			return err
		}
		if len(batch) == 0 {
			return refused
		}
		readErr := batch[len(batch)-1].err
		if readErr != nil {
			batch = batch[:len(batch)-1]
		}
		err = a.addBatch(ctx, client, fields, batch, tellTimes)
		if errors.Is(err, errReported) {
			refused = err
		} else if err != nil {
			return err
		}
		if readErr != nil {
			return readErr
		}
		done += int64(len(batch))
		a.progress.set("Adding: %s", some(done, "line"))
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
		case link == nil:
			fmt.Fprint(out, textIf(in.line > 0, "\n"))
			a.fail(problem, subject{Input: in.url, Line: in.line})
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

// create sends the inputs that are not blank as one batch, and returns an outcome for
// each.
func create(ctx context.Context, client *api.Client, fields api.Fields, inputs []input) ([]api.Outcome, error) {
	var batch api.Batch
	for _, in := range slices.DeleteFunc(slices.Clone(inputs), input.blank) {
		fields.URL = api.Set(in.url)
		batch.Links = append(batch.Links, fields)
	}
	var answer api.BatchOutcomes
	err := client.Do(ctx, api.Request{Method: http.MethodPost, Path: "/batch", Body: batch}, &answer)
	if err == nil && len(answer.Outcomes) != len(batch.Links) {
		err = store.Refuse(api.ErrNoAnswer, "the server's answer does not fit the request")
	}
	return answer.Outcomes, err
}
