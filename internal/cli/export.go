package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/internal/static"
	"shorten/store"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write every link to standard output",
		Example: `  shorten export > links.jsonl
  shorten export --format csv --no-clicks > links.csv
  shorten export --format nginx > links.conf`,
		Args: takes(0, 0),
	}
	format := cmd.Flags().String("format", "jsonl",
		"the `format`: jsonl, which keeps every field; csv; or nginx, caddy, netlify or html, which redirect without shorten")
	noClicks := cmd.Flags().Bool("no-clicks", false, "leave out the counts of clicks, so that the output changes only when a link does")
	domain := cmd.Flags().String("domain", "", "the `host` that the redirects are for; by default the first domain")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request := api.Request{Method: http.MethodGet, Path: "/export", Query: url.Values{"format": {*format}}}
		if *noClicks {
			request.Query.Set("clicks", "false")
		}
		if *domain != "" {
			request.Query.Set("domain", *domain)
		}
		if *format == "html" && terminalWidth(a.stdout) > 0 {
			return store.Invalidf("the format html is a zip file; add > links.zip")
		}
		_, isStatic := static.Named(*format)
		if isStatic {
			// With no server running, this has the blocklist read, so that blocked links stay closed.
			cmd.Annotations = map[string]string{setsDestinations: "yes"}
		}
		return a.withClient(func(ctx context.Context, client *api.Client, _ []string) error {
			if err := a.download(ctx, client, request); err != nil || !isStatic {
				return err
			}
			return a.reportLosses(ctx, client, request)
		})(cmd, args)
	}
	return cmd
}

// reportLosses prints what a static export has left out or changed.
func (a *app) reportLosses(ctx context.Context, client *api.Client, request api.Request) error {
	a.progress.set("Looking for what the format leaves out")
	request.Query.Set("report", "true")
	body, err := client.Open(ctx, request)
	if err != nil {
		return err
	}
	defer body.Close()
	lines := bufio.NewScanner(body)
	for lines.Scan() {
		a.warn("%s", lines.Text())
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("the report is not whole: %w", err)
	}
	return nil
}

func (a *app) download(ctx context.Context, client *api.Client, request api.Request) error {
	body, err := client.Open(ctx, request)
	if err != nil {
		return err
	}
	defer body.Close()
	return a.printWhole(a.progress.metered(body, body.Size, "Writing", "Working"))
}

// printWhole copies a stream to standard output, and says if it was cut short.
func (a *app) printWhole(body io.Reader) error {
	if _, err := io.Copy(a.stdout, body); err != nil {
		return fmt.Errorf("the output is not whole: %w", err)
	}
	return nil
}
