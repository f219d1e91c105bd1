package lockfile

import (
	"bytes"
	"net/url"
	"strings"

	"github.com/google/osv-scalibr/extractor"
	"github.com/google/osv-scalibr/extractor/filesystem/language/javascript/yarnlock"

	"github.com/beamguard/beam/core/lazy"
	"github.com/beamguard/beam/core/packages/names"
)

// longKey matches the form that YAML gives a key of over 1,024 characters, which scalibr does not know.
var longKey = lazy.Regexp(`(?m)^\? (.*)\n:(?: |$)`)

// readYarn reads the format of Yarn 1 and the YAML of later ones.
func readYarn(r *reading) error {
	text := r.text
	if r.hasLine("? ") {
		text = longKey().ReplaceAll(text, []byte("$1:\n  "))
	}
	known := bytes.Contains(text, []byte("yarn lockfile"))
	err := extractLines(yarnlock.New, text, func(lines []string, p *extractor.Package) bool {
		if indentOf(lines[0]) > 0 {
			return true
		}
		if known = true; p == nil || p.Version == "" {
			return p == nil && (lines[0] == "__metadata:" || strings.HasSuffix(lines[0], `@workspace:.":`))
		}
		r.addYarn(p, lines)
		return true
	})
	if err == nil && !known {
		return errOtherFormat
	}
	return err
}

// addYarn takes the lines from an entry's header on.
func (r *reading) addYarn(p *extractor.Package, lines []string) {
	var fields []string
	for _, line := range lines[1:] {
		if indent := indentOf(line); indent == 2 {
			fields = append(fields, line)
		} else if indent == 0 && line != "" {
			break
		}
	}
	if resolution := field(fields, "resolution"); resolution != "" {
		r.addBerry(resolution, p.Version)
		return
	}
	header, _, _ := strings.Cut(lines[0], ",")
	_, wanted := names.SplitVersion(strings.Trim(header, `"': `))
	if target, aliased := strings.CutPrefix(wanted, "npm:"); aliased { // scalibr follows only an alias that has a range.
		p.Name, _ = names.SplitVersion(target)
	}
	if !isLocalFolder(wanted) {
		r.addNPM(p.Name, p.Version, field(fields, "resolved"))
	}
}

func (r *reading) addBerry(resolution, version string) {
	switch name, source := names.SplitVersion(resolution); {
	case strings.HasPrefix(source, "npm:"):
		_, options, _ := strings.Cut(source, "::")
		values, _ := url.ParseQuery(options) // Without an address, the settings give the registry.
		r.add(name, version, values.Get("__archiveUrl"))
	case strings.HasPrefix(source, "patch:"), isLocalFolder(source): // What is patched has an entry of its own.
	default:
		r.skipForeign(name, source)
	}
}
