package bolt

import (
	"os"
	"testing"
)

func addInAProcess(path string, n int) (code string) {
	s := must(open(path))
	defer s.Close()
	return s.add(2*n, 1)[0].Code
}

func TestAFileThatIsCopiedBackRepeatsNoCode(t *testing.T) {
	withLinks := func(links int) string {
		path := newFile(t.TempDir())
		s := must(open(path))
		s.add(1_000_000, links)
		return must(path, s.Close())
	}
	for name, path := range map[string]string{"empty": withLinks(0), "after an import": withLinks(3000), "format 1": copyOfFormat1(t.TempDir())} {
		copied, seen := must(os.ReadFile(path)), map[string]bool{}
		for round := range 3 {
			must(0, os.WriteFile(path, copied, 0o600))
			for n := range 3 - round {
				code := addInAProcess(path, n)
				if seen[code] || len(code) != 6 {
					t.Errorf("%s: %s is given out again, or is long", name, code)
				}
				seen[code] = true
			}
		}
		must(VerifyFile(path))
	}
}
