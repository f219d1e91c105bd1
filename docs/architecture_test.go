package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/beamguard/beam/platform/must"
)

func TestArchitectureNamesThePackagesThatThereAre(t *testing.T) {
	page := string(must.Get(os.ReadFile("architecture.md")))
	// These hold only tests, which the page on development describes.
	named := []string{"app/bench", "app/e2e", "app/stress"}
	for _, match := range regexp.MustCompile("`((?:app|core|platform|mdm|extension|resources)/[a-z0-9/]+)`").FindAllStringSubmatch(page, -1) {
		if _, err := os.Stat(filepath.Join(root, match[1])); err != nil {
			t.Errorf("architecture.md names %s, which is gone", match[1])
		}
		named = append(named, match[1])
	}
	for _, top := range []string{"app", "core", "platform"} {
		for _, entry := range must.Get(os.ReadDir(filepath.Join(root, top))) {
			name := top + "/" + entry.Name()
			isWithin := func(other string) bool { return strings.HasPrefix(other+"/", name+"/") }
			if entry.IsDir() && !slices.ContainsFunc(named, isWithin) {
				t.Errorf("architecture.md does not say what %s is for", name)
			}
		}
	}
}
