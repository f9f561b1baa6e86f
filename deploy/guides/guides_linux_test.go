package guides_test

import (
	"maps"
	"os"
	"slices"
	"testing"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
)

const (
	firstRecipe  = "A domain on a VPS"
	signOnRecipe = "A team with single sign-on"
	readmeTitle  = "shorten"
)

func TestRecipes(t *testing.T) {
	tests := map[string]func(*reader){
		readmeTitle: testReadme,
		firstRecipe: testDomain,
		"Moving in": testMovingIn,
		"A printed QR code that can change later": testPrintedCode,
		"Which flyer worked":                      testFlyers,
		"A site has moved":                        testMovedSite,
		"Dead links":                              testDeadLinks,
		"Links in git":                            testGit,
		signOnRecipe:                              testSignOn,
		"Backups off the machine":                 testBackups,
		"Upgrading":                               testUpgrading,
		"Retiring the server":                     testRetiring,
	}
	recipes := readSteps(t, "../../docs/guides.md")
	maps.Copy(recipes, readSteps(t, "../../README.md"))
	deploytest.Expect(t, "the headings that have commands", slices.Sorted(maps.Keys(recipes)), slices.Sorted(maps.Keys(tests)))

	var program testbed.Program
	if !inSandbox() {
		program = testbed.Build(t)
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if !inSandbox() {
				variables := []string{"PROGRAM=" + string(program), "CI=" + os.Getenv("CI")}
				if name == signOnRecipe { // npm needs the network, which the sandbox lacks.
					variables = append(variables, "PROVIDER="+testbed.InstallNPM(t, "../../server/web/testdata/provider"))
				}
				runInSandbox(t, variables...)
				return
			}
			r := newReader(t)
			if name != firstRecipe && name != readmeTitle {
				r.follow(recipes[firstRecipe], setUpServer)
			}
			r.follow(recipes[name], test)
		})
	}
}

// setUpServer follows the first recipe, on which the others build.
func setUpServer(r *reader) {
	for len(r.steps) > 0 {
		r.next()
	}
}
