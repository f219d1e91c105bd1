package lockfile

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/osv-scalibr/extractor"
	"github.com/google/osv-scalibr/extractor/filesystem/language/java/gradlelockfile"

	"github.com/beamguard/beam/core/lazy"
)

func readGradle(r *reading) error {
	if len(bytes.TrimSpace(r.text)) == 0 {
		return errOtherFormat
	}
	// Before Gradle 7 no = and configurations followed an entry, and scalibr needs the sign.
	text := bytes.ReplaceAll(append(slices.Clip(r.text), '\n'), []byte("\n"), []byte("=\n"))
	own := r.gradleOwners()
	return extractLines(gradlelockfile.New, text, func(lines []string, p *extractor.Package) bool {
		if p == nil {
			return hasPrefix(strings.TrimSpace(lines[0]), "=", "empty=")
		}
		if hasPrefix(strings.Replace(p.Name, ":", ".", 1), own...) {
			r.add(p.Name, strings.TrimSpace(p.Version), ownRegistry)
		} else {
			r.add(p.Name, strings.TrimSpace(p.Version), "")
		}
		return true
	})
}

// gradleGroup matches the owner's part of a project's group: com.acme of com.acme.shop, and io.github.acme whole.
var gradleGroup = lazy.Regexp(`(?m)^\s*group\s*[= ]\s*["']?((?:\w+\.git(?:hub|lab)|\w+\.(?:co|com|org|gov|ac)|\w+)\.[\w-]+)`)

// gradleOwners returns how the names of the project's own organisation start, since the lockfile names no repository.
func (r *reading) gradleOwners() (prefixes []string) {
	for dir := filepath.Dir(r.path); ; dir = filepath.Dir(dir) {
		for _, name := range []string{"build.gradle", "build.gradle.kts", "gradle.properties"} {
			text, _ := ReadText(filepath.Join(dir, name)) // Most of these are not there.
			if match := gradleGroup().FindSubmatch(text); match != nil {
				prefixes = append(prefixes, string(match[1])+".")
			}
		}
		if len(dir) <= len(r.root) {
			return prefixes
		}
	}
}
