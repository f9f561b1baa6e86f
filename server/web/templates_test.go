package web_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// A later definition replaces an earlier one without an error, and breaks a page elsewhere.
func TestNoTemplateIsDefinedTwice(t *testing.T) {
	files, err := filepath.Glob("templates/*.html")
	must(t, err)
	definedIn := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		for _, match := range regexp.MustCompile(`define "([^"]+)"`).FindAllStringSubmatch(string(text), -1) {
			equal(t, "earlier definition of "+match[1], definedIn[match[1]], "")
			definedIn[match[1]] = file
		}
	}
}
