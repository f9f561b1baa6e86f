package transfer

import (
	"regexp"
	"strings"
)

// relativeAddress matches a path that starts with dots, or the name of a file
// whose ending is no top-level domain.
var relativeAddress = regexp.MustCompile(`(?i)^(\.\.?/|[^/:?#]+\.(html?|php|aspx?|pdf|txt|xml|json|png|jpe?g|gif|svg|docx?)($|[?#]))`)

// isRelative reports whether a destination depends on the page that it stood in.
// With https:// put before it, cv.pdf would pass for a host.
func isRelative(destination string) bool {
	return !strings.Contains(destination, "://") && relativeAddress.MatchString(destination)
}
