package target

import "strings"

// ValuesPath turns the words that were typed after a template's code into the path
// that fills it. A space or a slash ends each value but the last, which keeps its own.
func ValuesPath(template, words string) string {
	highest, hasRest := 0, false
	for p := range placeholders(template) {
		highest, hasRest = max(highest, p.number), hasRest || p.number == 0
	}
	count := highest
	if hasRest {
		count++
	}
	var values []string
	for len(values) < count-1 {
		end := strings.IndexAny(words, " /")
		if end < 0 {
			break
		}
		values = append(values, words[:end])
		words = strings.TrimLeft(words[end+1:], " ")
	}
	return strings.Join(append(values, words), "/")
}
