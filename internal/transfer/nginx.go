package transfer

import (
	"io"
	"regexp"
	"strconv"
	"strings"
)

var (
	nginxMapStart = regexp.MustCompile(`^map\s+\S+\s+\$\w+\s*(\{|$)`)
	nginxEntry    = regexp.MustCompile(`^\s*["']?([~/]|default\b|[\w.-]+/)\S*\s+("[^"]*"|[^\s;]+)\s*;\s*($|#|["']?[~/])`)
	// A token is a comment, a mark, a quoted word or a bare one. Only a bare word's end can be a mark.
	nginxToken = regexp.MustCompile(`#.*|[;{}]|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:\$\{|\\.|[^\s;{])+`)
	// nginxOnePath matches a regular expression that stands for one path, with or without a last slash.
	nginxOnePath = regexp.MustCompile(`^~(\*?)\^((?:[\w/-]|\\[./-])+?)(?:/\?)?\$$`)
)

func isNginxMap(s sample) bool { return s.has(nginxMapStart) || s.mostly(nginxEntry.MatchString) }

// An nginxReader reads the entries of map blocks, or of a file that such a block includes.
type nginxReader struct {
	exact, caseless *header
	words           []string // of the statement so far
	line            int      // where it began
	depth           int      // of blocks
	inMap           bool     // of paths
	emit            func(entry) error
}

func scanNginx(s sample, chosen choices) scanner {
	return func(text io.Reader, emit func(entry) error) error {
		g := newGlossary(chosen)
		r := &nginxReader{exact: g.header("from", "to", "forward_query"), caseless: g.header("from", "to", "forward_query"), emit: emit}
		r.caseless.program = &program{ignoresCase: true}
		err := eachLine(text, s.eol, func(w *window, end int) (int, error) {
			return end, r.readLine(string(w.ahead[:end]), w.line)
		})
		if err == nil && (r.depth > 0 || len(r.words) > 0) {
			return cutShort(r.line)
		}
		return err
	}
}

func (r *nginxReader) readLine(line string, number int) error {
	if words := strings.Fields(line); len(r.words) == 0 && isPlainNginxEntry(words) {
		r.words, r.line = append(r.words, words[0], strings.TrimSuffix(words[1], ";")), number
		return r.take(";")
	}
	for place := nginxToken.FindStringIndex(line); place != nil; place = nginxToken.FindStringIndex(line) {
		if len(r.words) == 0 {
			r.line = number
		}
		if err := r.take(line[place[0]:place[1]]); err != nil {
			return err
		}
		line = line[place[1]:]
	}
	if len(r.words) == 2 && r.readsEntries() && r.words[0] != "server" { // The next line must not be lost with this one.
		err := r.report("the entry for %.60q does not end in a semicolon", r.words[0])
		r.words = r.words[:0]
		return err
	}
	return nil
}

// isPlainNginxEntry spares most lines the slower search for tokens.
func isPlainNginxEntry(words []string) bool {
	const special = `"'\{};#`
	return len(words) == 2 && strings.HasSuffix(words[1], ";") &&
		!strings.ContainsAny(words[0], special) && !strings.ContainsAny(words[1][:len(words[1])-1], special) && words[1] != ";"
}

func (r *nginxReader) readsEntries() bool { return r.inMap || r.depth == 0 }

func (r *nginxReader) take(token string) (err error) {
	const mostWords = 4 // enough to judge a statement
	switch {
	case token[0] == '#':
		return nil
	case token == "{":
		err = r.openBlock()
	case token == "}":
		if len(r.words) > 0 {
			err = r.report("the entry for %.60q does not end in a semicolon", r.words[0])
		}
		r.depth, r.inMap = max(r.depth-1, 0), false
	case token == ";":
		err = r.statement()
	default:
		if len(r.words) < mostWords {
			r.words = append(r.words, unquoteNginx(token))
		}
		return nil
	}
	r.words = r.words[:0]
	return err
}

func unquoteNginx(word string) string {
	if quote := word[:1]; len(word) > 1 && (quote == `"` || quote == "'") && strings.HasSuffix(word, quote) {
		return strings.ReplaceAll(word[1:len(word)-1], `\`+quote, quote)
	}
	return word
}

func (r *nginxReader) openBlock() error {
	r.depth++
	isMap := len(r.words) == 3 && r.words[0] == "map"
	r.inMap = isMap && strings.Contains(r.words[1], "uri")
	if isMap && !r.inMap {
		return r.report("the map of %.60q is no map of paths, such as that of $uri", r.words[1])
	}
	return nil
}

func (r *nginxReader) statement() error {
	if len(r.words) < 2 { // such as hostnames or volatile
		return nil
	}
	key, value := r.words[0], r.words[len(r.words)-1]
	switch {
	case key == "rewrite" || key == "return" && strings.Contains(value, "://") && !strings.Contains(value, "$"):
		return r.report("%s is a redirect outside a map; add it as a link", key)
	case !r.readsEntries() || strings.HasPrefix(key, "map_hash_"):
		return nil
	case key == "default" && (value == "" || value == "0"):
		return nil
	case key == "default":
		return r.report("the default %.60q is no link; start the server with --not-found-url", value)
	case key == "include":
		return r.report("the file %.60q is included here; import it too", value)
	case len(r.words) > 2:
		return r.report("the entry for %.60q has more than a path and a destination", key)
	}
	return r.entry(key, value)
}

func (r *nginxReader) entry(key, value string) error {
	h := r.caseless // as nginx compares strings in a map
	if strings.HasPrefix(key, "~") {
		match := nginxOnePath.FindStringSubmatch(key)
		if match == nil {
			return r.report("%.60q is a pattern, and so no single link", key)
		}
		if match[1] == "" {
			h = r.exact
		}
		key = strings.ReplaceAll(match[2], `\`, "")
	}
	host, path, isAddress := splitAddress(key, true)
	if !isAddress {
		return r.report("%.60q is no path", key)
	}
	if host != "" {
		key = "https://" + host + "/" + path
	}
	destination, forwardsQuery := strings.CutSuffix(value, "$is_args$args")
	if strings.Contains(destination, "$") {
		return r.report("the destination %.60q has a variable, and so is no fixed address", value)
	}
	return r.emit(entry{line: r.line, header: h, cells: []string{key, destination, strconv.FormatBool(forwardsQuery)}})
}

func (r *nginxReader) report(format string, args ...any) error {
	return r.emit(entry{line: r.line, err: refuse(format, args...)})
}
