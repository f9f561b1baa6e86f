package transfer

import (
	"strings"
	"text/template/parse"

	"shorten/internal/target"
	"shorten/store"
)

func fixGolinkDestination(d *draft) error {
	if d.URL != "" && !strings.Contains(d.URL, ":") && !strings.HasPrefix(d.URL, "/") && !strings.HasPrefix(d.URL, "{{") {
		d.URL = "/" + d.URL // A browser took it for another golink.
	}
	if !strings.Contains(d.URL, "{{") {
		return nil
	}
	withPath, bare, ok := translateGolink(d.URL)
	switch {
	case !ok:
		return store.Invalid("url", "the template %.60q does more than put the path, plain or escaped, into an address", d.URL)
	case withPath == strings.TrimSuffix(bare, "/")+"/{rest}" && !strings.ContainsAny(bare, "?#"):
		d.URL = bare // Forwarding the path does the same.
	default:
		d.URL, d.Template, d.FallbackURL = withPath, true, bare
	}
	return nil
}

// translateGolink returns one of golink's templates as ours, and the address that it
// gives a visitor who adds no path. The template is only parsed, and never run.
func translateGolink(text string) (withPath, bare string, ok bool) {
	if len(text) > target.MaxLength {
		return "", "", false
	}
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		return "", "", false
	}
	with, without := golinkWriter{hasPath: true}, golinkWriter{}
	if !with.write(tree.Root, false) || !without.write(tree.Root, false) {
		return "", "", false
	}
	withPath = with.String()
	// Beside {1}, our {rest} is no longer the whole path.
	return withPath, without.String(), strings.Contains(withPath, "{1}") != strings.Contains(withPath, "{rest}")
}

// A golinkWriter writes what a template gives for a visit with or without a path.
type golinkWriter struct {
	strings.Builder
	hasPath  bool
	pastPath bool // the query or the fragment has begun
}

// write reports false for a template that ours cannot express. Within {{with .Path}}, the dot is the path.
func (w *golinkWriter) write(list *parse.ListNode, dotIsPath bool) bool {
	if list == nil {
		return true
	}
	for _, node := range list.Nodes {
		ok := false
		switch node := node.(type) {
		case *parse.TextNode:
			w.Write(node.Text)
			w.pastPath = w.pastPath || strings.ContainsAny(string(node.Text), "?#")
			ok = !target.HasPlaceholder(string(node.Text))
		case *parse.ActionNode:
			ok = w.writePath(node.Pipe, dotIsPath)
		case *parse.IfNode:
			ok = w.writeBranch(&node.BranchNode, dotIsPath)
		case *parse.WithNode:
			ok = w.writeBranch(&node.BranchNode, dotIsPath)
		}
		if !ok {
			return false
		}
	}
	return true
}

func (w *golinkWriter) writeBranch(branch *parse.BranchNode, dotIsPath bool) bool {
	switch {
	case !namesPath(branch.Pipe.String(), dotIsPath):
		return false
	case w.hasPath:
		return w.write(branch.List, dotIsPath || branch.NodeType == parse.NodeWith)
	}
	return w.write(branch.ElseList, dotIsPath)
}

func (w *golinkWriter) writePath(pipe *parse.PipeNode, dotIsPath bool) bool {
	value, escaped := cutEscaping(pipe.String())
	switch {
	case !namesPath(value, dotIsPath):
		return false
	case !w.hasPath:
	case escaped && !w.pastPath: // It made one part of a path, where {rest} could make several.
		w.WriteString("{1}")
	default:
		w.WriteString("{rest}")
	}
	return true
}

func namesPath(value string, dotIsPath bool) bool {
	return value == ".Path" || dotIsPath && value == "."
}

// cutEscaping returns the argument of a pipeline that only escapes it.
func cutEscaping(pipeline string) (value string, escaped bool) {
	for _, function := range []string{"PathEscape", "QueryEscape", "urlquery"} {
		if value, ok := strings.CutPrefix(pipeline, function+" "); ok {
			return value, true
		}
		if value, ok := strings.CutSuffix(pipeline, " | "+function); ok {
			return value, true
		}
	}
	return pipeline, false
}
