// Package library is a team's shared skills, instructions, commands, subagents and rules.
//
// A share is a teammate's text that agents will obey, so nobody takes another's word for it. The sender, the workspace
// and each machine that installs it run the same checks.
package library

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/frontmatter"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/scan"
	"github.com/beamguard/beam/core/skills"
)

// The limits on one share.
const (
	MaxFiles = 100
	MaxFile  = 128 << 10
	MaxTotal = 512 << 10
	maxTitle = 64
	maxNote  = 500
)

// Kind is what a share is to an agent. All but a skill are one file.
type Kind string

// The kinds.
const (
	Skill        Kind = "skill"
	Instructions Kind = "instructions"
	Command      Kind = "command"
	Subagent     Kind = "subagent"
	Rule         Kind = "rule"
)

// Kinds lists the kinds.
var Kinds = []Kind{Skill, Instructions, Command, Subagent, Rule}

const skillFile = "SKILL.md"

// File is one text of a share. Its path is relative, with forward slashes.
type File struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Draft is what someone publishes.
type Draft struct {
	Title string `json:"title"`
	Kind  Kind   `json:"kind"`
	Note  string `json:"note,omitempty"`
	Files []File `json:"files,omitempty"`
}

// Status is how far a version has come.
type Status string

// The statuses. Only an approved version can be installed.
const (
	Approved Status = "approved"
	Pending  Status = "pending"
	Rejected Status = "rejected"
)

// Version is a draft that was published. In a list it has no files and no scan.
type Version struct {
	Name   string `json:"name"`
	Number int64  `json:"version"`
	Draft
	Description string `json:"description,omitempty"`
	Digest      string `json:"digest"`
	Status      Status `json:"status"`
	// Reason is why it was rejected.
	Reason string `json:"reason,omitempty"`
	// Owner and Publisher are emails. They differ when an admin published it.
	Owner     string      `json:"owner"`
	OwnerID   string      `json:"-"`
	Publisher string      `json:"publisher"`
	Created   time.Time   `json:"created"`
	Scan      scan.Report `json:"scan,omitzero"`
}

// Label is how a version is named to `beam share install`.
func (v Version) Label() string { return fmt.Sprintf("%s@%d", v.Name, v.Number) }

// Listing is a page of the library.
type Listing struct {
	Shares []Version `json:"shares"`
	// Next is the name after which the next page starts, if there is one.
	Next string `json:"next,omitempty"`
}

// NameOf returns the name that a title gives: its words of ASCII letters and digits, in lower case, between hyphens.
func NameOf(title string) string {
	apart := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(title), apart), "-")
}

// content is the files as they are scanned and hashed. None is ever executable.
func (d Draft) content() (content skills.Content) {
	for _, file := range d.Files {
		content = append(content, scan.File{Path: file.Path, Data: []byte(file.Text)})
	}
	return content
}

// field returns one from the top of the main file.
func (d Draft) field(name string) string {
	for _, file := range d.Files {
		if d.Kind != Skill || file.Path == skillFile {
			// An agent, too, does without fields that it cannot read.
			fields, _, _ := frontmatter.Split(strings.TrimPrefix(file.Text, "\ufeff"))
			return frontmatter.Text(fields, name)
		}
	}
	return ""
}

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
