package docs_test

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/beamguard/beam/docs/docstest"
)

// root is the repository's.
const root = ".."

var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

// anchor is the one that GitHub gives a heading.
func anchor(heading string) string {
	return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func TestLinksResolve(t *testing.T) {
	pages := docstest.Pages(t, root)
	anchors, linked := map[string][]string{}, map[string]bool{}
	for _, page := range pages {
		for _, heading := range page.Headings {
			anchors[page.Path] = append(anchors[page.Path], anchor(heading))
		}
	}
	for _, page := range pages {
		for _, link := range page.Links {
			if strings.HasPrefix(link, "https://") {
				continue
			}
			file, fragment, _ := strings.Cut(link, "#")
			target := page.Path
			if file != "" {
				target = path.Join(path.Dir(page.Path), file)
			}
			if _, err := os.Stat(path.Join(root, target)); err != nil {
				t.Errorf("%s links to %s: %v", page.Path, link, err)
			} else if fragment != "" && !slices.Contains(anchors[target], fragment) {
				t.Errorf("%s links to %s, but that page's anchors are %v", page.Path, link, anchors[target])
			}
			linked[target] = linked[target] || page.Path != target
		}
	}
	for _, page := range pages {
		if path.Dir(page.Path) == "docs" && !linked[page.Path] {
			t.Errorf("no page links to %s; add it to the table in README.md", page.Path)
		}
	}
}

var pathInRepository = regexp.MustCompile(`^(app|cmd|core|extension|installer|mdm|platform|resources)/[\w./-]*$`)

func TestNamedSourceFilesExist(t *testing.T) {
	for _, page := range docstest.Pages(t, root) {
		for _, span := range page.Spans {
			if _, err := os.Stat(path.Join(root, span)); err != nil && pathInRepository.MatchString(span) {
				t.Errorf("%s names %s, which is not in the repository", page.Path, span)
			}
		}
	}
}
