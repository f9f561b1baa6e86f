package transfer

import (
	"regexp"
	"strings"
)

var (
	cloudflareSource  = regexp.MustCompile(`^(https?://)?[\pL\d.-]+\.[\pL\d-]+(/\S*)?$`)
	cloudflareOptions = regexp.MustCompile(`(?i)^(3[\d.e+]+)?(,(true|false|0|1)?)*$`)
)

// cloudflareDelimiter returns what separates the cells of a list of bulk
// redirects, which has no header, or nothing if the sample is no such list.
func cloudflareDelimiter(s sample) string {
	for delimiter := range strings.SplitSeq(delimiters, "") {
		// Two whole URLs and no more could as well be a long one and its short one.
		certain := false
		fits := s.mostly(func(line string) bool {
			cells, err := split(nil, line, delimiter)
			fits := err == nil && len(cells) > 1 && cloudflareSource.MatchString(cells[0]) && strings.Contains(cells[1], "://") &&
				cloudflareOptions.MatchString(strings.Join(cells[2:], ","))
			certain = certain || fits && (filled(cells) > 2 || strings.Contains(cells[0], "/") && !strings.Contains(cells[0], "://"))
			return fits
		})
		if fits && certain {
			return delimiter
		}
	}
	return ""
}

func isCloudflare(s sample) bool { return cloudflareDelimiter(s) != "" }

func scanCloudflare(s sample, chosen choices) scanner {
	names := []string{"source_url", "target_url", "status_code", "preserve_query_string", "include_subdomains", "subpath_matching", "preserve_path_suffix"}
	t := &table{header: newGlossary(chosen).header(names...), delimiter: cloudflareDelimiter(s), eol: s.eol}
	t.width, t.fewest, t.ragged = len(names)+1, 2, true // A row may end in a delimiter.
	if strings.HasPrefix(s.lines[0], "sep=") {          // as Excel wants it
		t.headerLine = s.numbers[0]
	}
	return t.scan
}
