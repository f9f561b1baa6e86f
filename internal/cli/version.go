package cli

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"shorten/store/bolt"
)

// release is set by the linker when a release is built.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  shorten version",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.result(map[string]any{"version": version(), "format": bolt.FormatVersion},
				fmt.Sprintf("shorten %s, data format %d", version(), bolt.FormatVersion))
		},
	}
}
