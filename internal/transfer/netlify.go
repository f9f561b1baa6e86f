package transfer

import (
	"hash/maphash"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// mostRefusedRules bounds the memory for rules that may hide later ones.
const mostRefusedRules = 1_000_000

var netlifyLine = regexp.MustCompile(`^\s*(/|https?://)[^\s;]*\s+(\S+=\S*\s+)*(/|\w+://|mailto:)\S*(\s+\d{3}!?(\s+\S+=\S*)*)?\s*($|#)`)

// isNetlify does not take two whole URLs alone for a rule: they could as well be a long one and its short one.
func isNetlify(s sample) bool {
	certain := func(line string) bool {
		words := ruleWords(line)
		return netlifyLine.MatchString(line) && (strings.HasPrefix(words[0], "/") || len(words) > 2)
	}
	return s.mostly(netlifyLine.MatchString) && slices.ContainsFunc(s.lines, certain)
}

// scanNetlify reads _redirects. The first rule that matches wins there, so a rule
// below a refused one for the same path is refused too: alone, it would serve
// visitors whom it never served.
func scanNetlify(s sample, chosen choices) scanner {
	return func(text io.Reader, emit func(entry) error) error {
		h := newGlossary(chosen).header("from", "to", "redirect_status", "forward_query")
		refused := refusedRules{maphash.MakeSeed(), map[uint64]int{}}
		return eachLine(text, s.eol, func(w *window, end int) (int, error) {
			words := ruleWords(string(w.ahead[:end]))
			if len(words) == 0 {
				return end, nil
			}
			from := strings.TrimSuffix(words[0], "/")
			cells, err := parseRule(words)
			if line := refused.covering(from); err == nil && line > 0 {
				err = refuse("the rule on line %d comes first for %.60q; remove one of the two", line, from)
			} else if err != nil || strings.HasPrefix(words[1], "/") { // A relative destination may yet be refused.
				if len(refused.lines) == mostRefusedRules {
					return 0, refuse("line %d: more than %d rules are no links", w.line, mostRefusedRules)
				}
				refused.lines[maphash.String(refused.seed, from)] = w.line
			}
			return end, emit(entry{line: w.line, header: h, cells: cells, err: err})
		})
	}
}

// ruleWords returns the words before a comment, as many as it takes to judge a rule.
func ruleWords(line string) (words []string) {
	for word := range strings.FieldsSeq(line) {
		if word[0] == '#' || len(words) > 3 {
			break
		}
		words = append(words, word)
	}
	return words
}

func parseRule(words []string) ([]string, error) {
	isCondition := func(word string) bool { return strings.Contains(word, "=") && !strings.Contains(word, "/") }
	switch {
	case len(words) < 2 || words[0][0] != '/' && !strings.Contains(words[0], "://"):
		return nil, refuse("%.60q starts no rule, which is a path and a destination", words[0])
	case placeholder.MatchString(words[0]):
		return nil, refuse("%.60q has a splat or a placeholder, and so is no single link", words[0])
	case len(words) > 3 || slices.ContainsFunc(words[1:], isCondition) || strings.Contains(words[0], "?"):
		return nil, refuse("the rule for %.60q has a condition, such as a query parameter, a country or a role", words[0])
	}
	if strings.HasSuffix(words[1], ";") {
		return nil, refuse("the destination %.60q ends in a semicolon, as in an nginx map", words[1])
	}
	status := ""
	if len(words) == 3 {
		status = strings.TrimSuffix(words[2], "!")
		if _, err := parseStatus(status); err != nil {
			return nil, refuse("the status %.20q %v", words[2], err)
		}
	}
	if words[1][0] != '/' && !strings.Contains(words[1], ":") {
		return nil, refuse("the destination %.60q is relative; write the whole URL", words[1])
	}
	forwardsQuery := status == "" || status == "301" || status == "302"
	return []string{words[0], words[1], status, strconv.FormatBool(forwardsQuery)}, nil
}

// refusedRules holds the line of each by the hash of its path.
type refusedRules struct {
	seed  maphash.Seed
	lines map[uint64]int
}

// covering returns the line of a rule for the path itself or a splat above it, or 0.
func (r refusedRules) covering(path string) int {
	var prefix maphash.Hash
	prefix.SetSeed(r.seed)
	for segment := range strings.SplitAfterSeq(path+"/", "/") {
		_, _ = prefix.WriteString(segment)
		splat := prefix
		_ = splat.WriteByte('*')
		if line := r.lines[splat.Sum64()]; line > 0 {
			return line
		}
	}
	return r.lines[maphash.String(r.seed, path)]
}
