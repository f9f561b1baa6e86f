// Package docs_test checks the manual's links. The tests that run its commands are in deploy/guides.
package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// prose returns a page without its blocks of code.
func prose(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile("(?s)```.*?```").ReplaceAllString(string(text), "")
}

// anchors returns the names that GitHub gives to the headings of a page.
func anchors(text string) (names []string) {
	dropped := regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
	seen := map[string]int{}
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		name := strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
		if seen[name] == 0 {
			names = append(names, name)
		} else {
			names = append(names, fmt.Sprint(name, "-", seen[name]))
		}
		seen[name]++
	}
	return names
}

// targets returns where the links and images of a page lead, apart from those to other sites.
func targets(text string) (relative []string) {
	text = regexp.MustCompile("`[^`]*`").ReplaceAllString(text, "")
	for _, link := range regexp.MustCompile(`(?m)(?:\]\(|^\[.+\]: |(?:src|href)=")([^)"\s]+)`).FindAllStringSubmatch(text, -1) {
		if !strings.Contains(link[1], ":") {
			relative = append(relative, link[1])
		}
	}
	return relative
}

func TestLinks(t *testing.T) {
	const readme = "../README.md"
	pages, _ := filepath.Glob("../docs/*.md")
	pictures, _ := filepath.Glob("../docs/*.png")
	linkedFrom := map[string][]string{}
	for _, page := range append(pages, readme) {
		for _, target := range targets(prose(t, page)) {
			file, anchor, hasAnchor := strings.Cut(target, "#")
			path := page
			if file != "" {
				path = filepath.Join(filepath.Dir(page), file)
			}
			linkedFrom[path] = append(linkedFrom[path], page)
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, target)
			} else if hasAnchor && !slices.Contains(anchors(prose(t, path)), anchor) {
				t.Errorf("%s links to %s, but that page has no such heading", page, target)
			}
		}
	}
	for _, page := range pages {
		if !slices.Contains(linkedFrom[page], readme) {
			t.Errorf("the README does not list %s", page)
		}
	}
	for _, picture := range pictures {
		if linkedFrom[picture] == nil {
			t.Errorf("no page shows %s", picture)
		}
	}
}
