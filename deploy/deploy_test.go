// Package deploy_test runs the program as it is deployed: with its own HTTPS,
// behind real proxies, and from the files in this folder.
package deploy_test

import (
	"os"
	"strings"
	"testing"

	"shorten/deploy/internal/deploytest"
)

func TestMain(m *testing.M) {
	os.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	m.Run()
}

// adapted returns a file of this folder with each old text replaced by the new one after it.
func adapted(t *testing.T, file string, oldNew ...string) string {
	t.Helper()
	text := deploytest.Read(t, file)
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(text, oldNew[i]) {
			t.Fatalf("%s lacks %q", file, oldNew[i])
		}
	}
	return strings.NewReplacer(oldNew...).Replace(text)
}
