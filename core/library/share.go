// Package library is a team's shared skills, instructions, commands, subagents and rules.
//
// A share is a teammate's text that agents will obey, so nobody takes another's word for it. The sender, the workspace
// and each machine that installs it run the same checks.
package library

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/beamguard/beam/core/frontmatter"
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
