package server_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// eachNode visits the syntax of the files that match a pattern, apart from tests.
func eachNode(pattern string, visit func(ast.Node)) {
	for _, file := range succeed(filepath.Glob(pattern)) {
		if !strings.HasSuffix(file, "_test.go") {
			for node := range ast.Preorder(succeed(parser.ParseFile(token.NewFileSet(), file, nil, 0))) {
				visit(node)
			}
		}
	}
}

func stringOf(node ast.Node) string {
	if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
		return succeed(strconv.Unquote(literal.Value))
	}
	return ""
}

// stringsIn returns the strings in some source files that match an expression.
func stringsIn(pattern, expression string) (found []string) {
	wanted := regexp.MustCompile(expression)
	eachNode(pattern, func(node ast.Node) {
		if text := stringOf(node); wanted.MatchString(text) {
			found = append(found, text)
		}
	})
	return found
}

var placeholder = regexp.MustCompile(`\{[^}]*\}`)

// routeShape makes routes comparable, whatever their placeholders are called.
func routeShape(route string) string {
	if !strings.Contains(route, "?action=") {
		route, _, _ = strings.Cut(route, "?")
	}
	return placeholder.ReplaceAllString(strings.TrimSuffix(route, "{$}"), "x")
}

// A ServeMux cannot list its routes. So this test finds their paths in the source, and
// asks a server which methods each one takes.
func TestEveryRouteHasARule(t *testing.T) {
	s := startWithAllParts(t)
	methodsOf := func(path string) string {
		return s.Do(http.MethodTrace, routeShape(path), "").Header.Get("Allow")
	}
	const withMethod, bare = `^(GET|POST|PUT|PATCH|DELETE) /`, `^/\S*$`
	routes := slices.Concat(stringsIn("*.go", withMethod), stringsIn("web/*.go", withMethod))
	var paths []string
	for _, path := range stringsIn("routes.go", bare) {
		paths = append(paths, "/api/v1"+path, path)
	}
	const shlinkLink = "/rest/v3/short-urls/{code}"
	for _, path := range stringsIn("shlink/shlink.go", bare) {
		paths = append(paths, "/rest/v3"+path)
		if strings.Count(path, "/") == 1 && methodsOf(shlinkLink+path) != methodsOf(shlinkLink) {
			paths = append(paths, shlinkLink+path)
		}
	}
	for _, path := range paths {
		for method := range strings.SplitSeq(methodsOf(path), ", ") {
			// The routes of YOURLS are its actions, and a path that no route has is a link's.
			if path != "/yourls-api.php" && methodsOf(path) != methodsOf("/no-route") && method != "" && method != http.MethodHead {
				routes = append(routes, method+" "+path)
			}
		}
	}
	eachNode("yourls/yourls.go", func(node ast.Node) {
		if entry, ok := node.(*ast.KeyValueExpr); ok && stringOf(entry.Key) != "" {
			routes = append(routes, "POST /yourls-api.php?action="+stringOf(entry.Key))
		}
	})

	// These are registered in ways of their own.
	routes = append(routes, "POST /newurl", "GET /rest/v3/health", "GET /rest/v3/short-urls/shorten", "GET /-/oidc", "GET /-/oidc/callback")
	found := map[string]bool{}
	for _, route := range routes {
		found[routeShape(route)] = true
	}
	ruled := map[string]bool{}
	for _, rule := range routeRules() {
		ruled[routeShape(rule.route)] = true
		if !found[routeShape(rule.route)] {
			t.Errorf("%s has a line in routeRules, but this test cannot find the route", rule.route)
		}
	}
	for route := range found {
		if !ruled[route] {
			t.Errorf("%s needs a line in routeRules", route)
		}
	}
}
