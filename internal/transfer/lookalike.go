package transfer

import (
	"errors"
	"io"
	"regexp"
	"strings"
)

// refuseOtherFile says what a file is that is no text, if its first bytes tell.
func refuseOtherFile(file io.Reader) error {
	const unpack = "unpack it, and import what it holds"
	const saveAsCSV = "save its sheet of links as CSV"
	head := make([]byte, 512)
	n, err := io.ReadFull(file, head)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	for _, kind := range []struct {
		offset            int
		magic, name, cure string
	}{
		{0, "\x1f\x8b", "a gzip file", unpack},
		{4, "1AY&SY", "a bzip2 file", unpack},
		{0, "\xfd7zXZ", "an xz file", unpack},
		{0, "\x28\xb5\x2f\xfd", "a Zstandard file", unpack},
		{0, "7z\xbc\xaf", "a 7-Zip archive", unpack},
		{257, "ustar\x00", "a tar archive", unpack},
		{257, "ustar  \x00", "a tar archive", unpack},
		{0, "PK\x03\x04", "a workbook or a zip archive", "save the workbook's sheet of links as CSV, or unpack the archive"},
		{0, "\xd0\xcf\x11\xe0", "an Excel workbook", saveAsCSV},
		{0, "SQLite format 3\x00", "an SQLite database", "export its table of links with sqlite3 -header -csv"},
		{16, "\xed\xda\x0c\xed", "a data file or a backup", "bring it back with shorten restore, or import an export of it"},
		{0, "%PDF-", "a PDF document", "export the links as CSV or JSON"},
	} {
		if strings.HasPrefix(string(head[min(kind.offset, n):n]), kind.magic) {
			return looksLike(kind.name, kind.cure)
		}
	}
	return nil
}

var markdownLine = regexp.MustCompile(`^(\x60{3}|\|?\s*:?-{3,}:?\s*\||([-*] )?\[[^\]]+\]\(\S+\))`)

// refuseOtherText says what a text is that holds URLs but is in none of our formats, if a line tells.
func refuseOtherText(s sample) error {
	const rewrite = "write its redirects as CSV with the header code,url"
	for _, kind := range []struct{ line, name, cure string }{
		{`(?i)^(Rewrite(Engine|Rule|Cond)\s|Redirect(Match|Permanent|Temp)?\s+(\w+\s+)?"?[/^])`, "Apache's .htaccess", rewrite},
		{`^(server\s*\{|location\s.*\{|(rewrite|return)\s.*;)`, "an nginx configuration with no map", rewrite},
		{`^redir\s+\S`, "a Caddyfile", rewrite},
		{`^(\[\[[\w.]+\]\]$|[\w"/-]+\s*=\s*["'])`, "TOML", rewrite},
		{`(?i)^<(!doctype|html|\?xml|head|body|table|urlset)\b`, "a web page or XML", "download the export itself, or save the table as CSV"},
		{markdownLine.String(), "Markdown", rewrite},
		{`^(//\s|/\*|(export|const|module\.exports)\s)`, "a program, or JSON with comments", "save its links as plain JSON"},
	} {
		if s.has(regexp.MustCompile(kind.line)) {
			return looksLike(kind.name, kind.cure)
		}
	}
	return nil
}

func looksLike(name, cure string) error {
	return refuse("the file looks like %s, which cannot be imported; %s", name, cure)
}
