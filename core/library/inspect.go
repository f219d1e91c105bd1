package library

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/scan"
	"github.com/beamguard/beam/core/skills"
)

// Inspect checks a draft against the limits, and scans it. One that holds a credential is an error, which names the
// file and the line and never the value.
func (d Draft) Inspect(detector scan.Detector) (scan.Report, error) {
	if err := d.check(); err != nil {
		return scan.Report{}, err
	}
	words := []string{d.Title, d.Note}
	for _, file := range d.Files {
		words = append(words, file.Path)
	}
	if len(detector.FindSecrets(strings.Join(words, "\n"))) > 0 {
		return scan.Report{}, fleet.Problem("the name, the note or a file's name holds a credential; take it out")
	}
	report, err := scan.Files(d.content(), detector)
	var places []string
	for _, f := range report.Findings {
		if strings.HasPrefix(f.Rule, "secret.") && f.Severity.AtLeast(finding.Medium) {
			places = append(places, fmt.Sprintf("%s line %d", f.File, f.Line))
		}
	}
	if len(places) > 0 {
		return scan.Report{}, fleet.Problemf("there is a credential in %s; take it out, since a share may hold none", plain.Shorten(strings.Join(places, ", "), 500))
	}
	return report, err
}

func (d Draft) check() error {
	switch name := NameOf(d.Title); {
	case !slices.Contains(Kinds, d.Kind):
		return fleet.Problemf("the kind is one of %v", Kinds)
	case name == "" || len(name) > maxTitle || !isLine(d.Title, maxTitle):
		return fleet.Problemf("a name is one line of at most %d characters, with a letter from a to z or a digit", maxTitle)
	case skills.Content{{Path: name}}.Check() != nil:
		return fleet.Problemf("Windows cannot have a file called %s; choose another name", name)
	case slices.Contains(skills.Bundled(), name):
		return fleet.Problemf("%s is one of Beam's own skills; choose another name", name)
	case !isLine(d.Note, maxNote):
		return fleet.Problemf("a note is one line of at most %d characters", maxNote)
	case len(d.Files) > MaxFiles:
		return errTooManyFiles
	case d.Kind == Skill && !slices.ContainsFunc(d.Files, func(file File) bool { return file.Path == skillFile }):
		return fleet.Problem("a skill needs a " + skillFile + " at its top")
	case d.Kind != Skill && (len(d.Files) != 1 || !isMarkdown(d.Files[0].Path)):
		return fleet.Problemf("a share of the kind %s is one Markdown file", d.Kind)
	}
	return d.checkFiles()
}

var errTooManyFiles = fleet.Problemf("a share holds at most %d files", MaxFiles)

func tooLarge(name string) error { return fleet.Problemf("%s is larger than %d KB", name, MaxFile>>10) }

func (d Draft) checkFiles() error {
	if err := d.content().Check(); err != nil {
		return fleet.Problem(err.Error())
	}
	total := 0
	for _, file := range d.Files {
		switch total += len(file.Text); {
		case !plain.IsText(file.Path) || !plain.IsText(file.Text):
			return fleet.Problemf("%q is not text in UTF-8", file.Path)
		case slices.ContainsFunc(strings.Split(file.Path, "/"), func(name string) bool { return whyLeftOut(name) != "" }):
			return fleet.Problemf("%s is hidden or in node_modules, and such files are not shared", file.Path)
		case slices.ContainsFunc(d.Files, func(other File) bool {
			return strings.HasPrefix(strings.ToLower(other.Path), strings.ToLower(file.Path)+"/")
		}):
			return fleet.Problemf("%s is both a file and a folder", file.Path)
		case len(file.Text) > MaxFile:
			return tooLarge(file.Path)
		case total > MaxTotal:
			return fleet.Problemf("the files come to more than %d KB", MaxTotal>>10)
		}
	}
	return nil
}

func isLine(text string, limit int) bool {
	return utf8.RuneCountInString(text) <= limit && plain.Line(text) == text
}

func isMarkdown(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return !strings.Contains(name, "/") && (extension == ".md" || extension == ".mdc")
}
