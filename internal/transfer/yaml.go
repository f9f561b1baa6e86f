package transfer

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// maxYAML is the size of the largest YAML file. Unlike the other formats it is
// held in memory, since any part of it may refer to an earlier one.
const maxYAML = 16 << 20

var yamlLine = regexp.MustCompile(`^(%YAML|---\s*($|#)|\s*-(\s|$)|\s*("[^"]*"|'[^']*'|[^\s"']\S*)\s*:(\s|$))`)

func isYAMLLine(line string) bool { return yamlLine.MatchString(line) }

func isYAML(s sample) bool {
	belongs := func(line string) bool { return isYAMLLine(line) || line[0] == ' ' }
	return s.mostly(belongs) && isYAMLLine(s.statements()[0]) && !s.has(markdownLine) &&
		slices.ContainsFunc(s.statements(), func(line string) bool { return yamlValue.MatchString(line) })
}

// yamlValue matches a line with an address as its value, which tells YAML from the title of a list.
var yamlValue = regexp.MustCompile(`(:|^\s*-)\s+(&\S+\s+)?["'\[{]*(\w+:|/|www\.)|:\s*[>|]`)

// scanYAML reads YAML as the JSON that it stands for.
func scanYAML(_ sample, chosen choices) scanner {
	var once sync.Once
	var converted []byte
	var err error
	return func(text io.Reader, emit func(entry) error) error {
		once.Do(func() { converted, err = yamlToJSON(text) })
		if err != nil {
			return err
		}
		return scanJSON(chosen)(bytes.NewReader(converted), emit)
	}
}

func yamlToJSON(text io.Reader) ([]byte, error) {
	whole, err := io.ReadAll(io.LimitReader(text, maxYAML+1))
	if err != nil {
		return nil, err
	}
	if len(whole) > maxYAML {
		return nil, refuse("the YAML is larger than %d MiB; split it, or convert it to JSON", maxYAML>>20)
	}
	number := 0
	for line := range bytes.Lines(whole) {
		number++
		if err := checkUnicode(number, []string{string(line)}); err != nil {
			return nil, err
		}
	}
	w := jsonWriter{line: 1}
	for decoder := yaml.NewDecoder(bytes.NewReader(whole)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return w.text, nil
		} else if err != nil {
			return nil, refuse("the YAML is not valid: %.200v", err)
		}
		if len(document.Content) == 0 || isYAMLNull(document.Content[0]) {
			continue
		}
		if err := w.write(document.Content[0], 0); err != nil {
			return nil, err
		}
	}
}

func isYAMLNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

// A jsonWriter puts each value on the line that it had in the YAML, for the report's sake.
type jsonWriter struct {
	text []byte
	line int
}

func (w *jsonWriter) write(node *yaml.Node, depth int) error {
	const deepest = 100
	if depth > deepest || len(w.text) > 4*maxYAML {
		return refuse("line %d: the YAML is nested too deeply, or its aliases repeat too much", node.Line)
	}
	for ; w.line < node.Line; w.line++ {
		w.text = append(w.text, '\n')
	}
	switch {
	case node.Kind == yaml.AliasNode:
		return w.write(node.Alias, depth+1)
	case node.Kind == yaml.SequenceNode:
		return w.writeList(node.Content, "[]", ",,", depth)
	case node.Kind == yaml.MappingNode:
		return w.writeList(mergedMembers(node), "{}", ",:", depth)
	case isYAMLNull(node):
		w.text = append(w.text, "null"...)
	default: // Every other scalar stays text, so that the code 007 is not the number 7.
		w.text, _ = jsontext.AppendQuote(w.text, node.Value) // The file is known to be UTF-8.
	}
	return nil
}

// writeList writes nodes between two brackets, with the two separators in turn before them.
func (w *jsonWriter) writeList(nodes []*yaml.Node, brackets, separators string, depth int) error {
	w.text = append(w.text, brackets[0])
	for i, node := range nodes {
		if i > 0 {
			w.text = append(w.text, separators[i%2])
		}
		if err := w.write(node, depth+1); err != nil {
			return err
		}
	}
	w.text = append(w.text, brackets[1])
	return nil
}

// mergedMembers returns a mapping's keys and values in turn, with those that its key << brings in.
func mergedMembers(mapping *yaml.Node) []*yaml.Node {
	var members, inherited []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		if key.Value == "<<" && value.Kind == yaml.AliasNode && value.Alias.Kind == yaml.MappingNode {
			inherited = value.Alias.Content
			continue
		}
		key.Tag = "!!str" // A code may be called null.
		members = append(members, key, value)
	}
	if inherited == nil {
		return members
	}
	own := map[string]bool{}
	for pair := range slices.Chunk(members, 2) {
		own[pair[0].Value] = true
	}
	for pair := range slices.Chunk(inherited, 2) {
		if !own[pair[0].Value] {
			members = append(members, pair...)
		}
	}
	return members
}
