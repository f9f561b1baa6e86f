package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"shorten/internal/api"
)

// A fieldFlag sets a field of a link, as a form would.
type fieldFlag struct {
	fields     *api.Fields
	name, kind string
}

func (f fieldFlag) Set(text string) error { return f.fields.SetText(f.name, text) }
func (f fieldFlag) String() string        { return "" }
func (f fieldFlag) Type() string          { return f.kind }

func linkFlags(flags *pflag.FlagSet, fields *api.Fields) {
	flags.SortFlags = false
	for _, f := range []struct{ flag, field, kind, usage string }{
		{"url", "url", "URL", "the destination"},
		{"slug", "slug", "code", "a code of your own choice; after a rename, the old code stays as an alias"},
		{"alias", "add_aliases", "code", "one more code; repeat for more"},
		{"title", "title", "text", "a title"},
		{"tag", "tags", "tag", "a tag; repeat for more"},
		{"owner", "owner", "user", "the name of the user who owns it, or admins"},
		{"starts", "starts_at", "time", "when it starts to work: 2027-04-03T10:00:00+02:00, 2027-04-03, 24h, 7d or 3mo"},
		{"expires", "expires_at", "time", "when it stops working, written like --starts"},
		{"max-clicks", "max_clicks", "number", "how many clicks it allows; then it is used up"},
		{"password", "password", "text", "ask visitors for this password"},
		{"status", "redirect_status", "status", "the HTTP status of the redirect: 301, 302, 307 or 308"},
		{"forward-query", "forward_query", "bool", "add the ?query of the short URL to the destination"},
		{"forward-path", "forward_path", "bool", "add any path after the code to the destination"},
		{"rule", "rules", "rule", "send some visitors elsewhere or refuse them, such as 'os=ios url=https://example.com/app' or 'country=DE,AT deny'; repeat for more"},
		{"split", "split", "share", "a percent of visitors and where they go, such as '30 https://example.com/b'; repeat for more"},
		{"template", "template", "bool", "fill {1} to {9} and {rest} in the URL from the path after the code"},
		{"fallback", "fallback_url", "URL", "where visitors go before the start, after the expiry, or once the link is used up"},
		{"card-title", "card_title", "text", "the title that chat apps show"},
		{"card-description", "card_description", "text", "the text that chat apps show"},
		{"card-image", "card_image", "URL", "the image that chat apps show"},
	} {
		if flag := flags.VarPF(fieldFlag{fields, f.field, f.kind}, f.flag, "", f.usage); f.kind == "bool" {
			flag.NoOptDefVal = "true"
		}
	}
}

// domainFlag adds --domain, and returns a function that names a link with it.
func domainFlag(cmd *cobra.Command) func(code string) api.Ref {
	domain := cmd.Flags().String("domain", "", "the link's `host`, if the server has several domains")
	return func(code string) api.Ref { return api.Ref{Domain: *domain, Code: code} }
}
