package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/store"
)

// bulkFlags are the flags that select the links of a bulk change.
type bulkFlags struct {
	cmd     *cobra.Command
	tagFlag string
	filter  api.BulkFilter
	dryRun  bool
}

// newBulkFlags adds --where, --where-owner, --dry-run, and a flag for tags under the given name.
func newBulkFlags(cmd *cobra.Command, tagFlag string) *bulkFlags {
	f := &bulkFlags{cmd: cmd, tagFlag: tagFlag}
	cmd.Flags().StringVar(&f.filter.Search, "where", "", "only the links that a search for this `query` finds")
	cmd.Flags().StringSliceVar((*[]string)(&f.filter.Tags), tagFlag, nil, "only the links with this `tag`")
	cmd.Flags().StringVar(&f.filter.Owner, "where-owner", "", "only the links of this `owner`: a user, admins, or key:NAME")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show each link before and after, and change nothing")
	return f
}

// filters reports whether a flag selects links.
func (f *bulkFlags) filters() bool {
	return f.cmd.Flags().Changed("where") || f.cmd.Flags().Changed("where-owner") || f.cmd.Flags().Changed(f.tagFlag)
}

// request completes a bulk change with what the flags say.
func (f *bulkFlags) request(change api.BulkRequest) (api.Request, error) {
	// A script's unset variable must not select every link.
	switch {
	case f.cmd.Flags().Changed("where") && strings.TrimSpace(f.filter.Search) == "":
		return api.Request{}, store.Invalidf("--where is empty")
	case f.cmd.Flags().Changed(f.tagFlag) && len(f.filter.Tags) == 0:
		return api.Request{}, store.Invalidf("--%s is empty", f.tagFlag)
	case f.cmd.Flags().Changed("where-owner") && f.filter.Owner == "":
		return api.Request{}, store.Invalidf("--where-owner is empty")
	case f.filters():
		change.Filter = &f.filter
	}
	change.DryRun = f.dryRun
	return bulkRequest(change), nil
}
