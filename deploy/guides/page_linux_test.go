package guides_test

import (
	"regexp"
	"strings"
	"testing"

	"shorten/deploy/internal/deploytest"
)

// A step is a block of commands, with a part of their output if the page shows one.
type step struct{ commands, output string }

// readSteps returns the steps under each heading of a page.
func readSteps(t *testing.T, path string) map[string][]step {
	t.Helper()
	steps, heading := map[string][]step{}, ""
	inlineCommand := regexp.MustCompile("`(shorten|ssh|scp|git|go|curl|sudo|systemctl) [^`]*`")
	// The parts are prose and fenced blocks in turn.
	for i, part := range strings.Split(deploytest.Read(t, path), "```") {
		if i%2 == 0 {
			for _, match := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(part, -1) {
				heading = match[1]
			}
			for _, command := range inlineCommand.FindAllString(part, -1) {
				t.Errorf("%s has %s in a sentence, where no test runs it", path, command)
			}
			continue
		}
		language, text, _ := strings.Cut(part, "\n")
		earlier := steps[heading]
		switch {
		case language == "sh":
			steps[heading] = append(earlier, step{commands: text})
		case language == "text" && len(earlier) > 0 && earlier[len(earlier)-1].output == "":
			earlier[len(earlier)-1].output = text
		default:
			t.Fatalf("%s has a block that is neither commands nor their output:\n%s", path, part)
		}
	}
	return steps
}
