package notebook

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/secrets"
)

// Kind is a sort of item.
type Kind string

// The kinds of item.
const (
	Task    Kind = "task"
	List    Kind = "list"
	Project Kind = "project"
	Note    Kind = "note"
	Snippet Kind = "snippet"
	Command Kind = "command" // a line for the system's shell
	Script  Kind = "script"  // a file in the scripts folder
)

// Kinds lists the kinds, each after those that it may name.
var Kinds = []Kind{List, Project, Task, Note, Snippet, Command, Script}

// The list and the project of a task that names none. They always exist, and are not stored.
const (
	Inbox   = "Inbox"
	General = "General"
)

// The limits of an item, in bytes.
const (
	MaxName = 200
	MaxTask = 2000
	MaxText = 256 << 10
)

// Item is one thing in the notebook. A task is known by its Number, and any other by its Name, in any letter case.
type Item struct {
	Kind   Kind   `json:"kind,omitempty"`
	Number int64  `json:"number,omitzero"`
	Name   string `json:"name,omitempty"`
	Text   string `json:"text,omitempty"`
	// List and Project are where a task is kept, and Link the id of the decision or finding that it was made from.
	List    string    `json:"list,omitempty"`
	Project string    `json:"project,omitempty"`
	Link    string    `json:"link,omitempty"`
	Created time.Time `json:"created,omitzero"`
	// Done is zero while a task is open.
	Done time.Time `json:"done,omitzero"`
	// Path is a script's file.
	Path string `json:"-"`
}

// Handle returns what the item is known by, which Get takes.
func (it Item) Handle() string {
	if it.Kind == Task {
		return strconv.FormatInt(it.Number, 10)
	}
	return it.Name
}

// IsDefault reports whether the item is Inbox or General.
func (it Item) IsDefault() bool {
	return it.Kind == List && strings.EqualFold(it.Name, Inbox) || it.Kind == Project && strings.EqualFold(it.Name, General)
}

// clean returns the item as it would be stored, or why it cannot be.
func (it Item) clean(detector secrets.Detector) (Item, error) {
	if limit := it.Kind.maxText(); len(it.Text) > limit {
		return it, fmt.Errorf("the text of a %s has at most %d bytes, and this one has %d", it.Kind, limit, len(it.Text))
	}
	if !plain.IsText(it.Text) {
		return it, fmt.Errorf("the %s is not UTF-8 text", it.Kind)
	}
	it.Text = plain.Normalize(it.Text)
	if it.Created.IsZero() {
		it.Created = time.Now()
	}
	it.Created, it.Done = it.Created.Truncate(time.Microsecond), it.Done.Truncate(time.Microsecond)
	var err error
	switch it.Kind {
	case Task:
		var listErr, projectErr error
		it.Name, it.Text = "", detector.Redact(strings.TrimSpace(it.Text))
		it.List, listErr = cleanName(detector, List, cmp.Or(it.List, Inbox))
		it.Project, projectErr = cleanName(detector, Project, cmp.Or(it.Project, General))
		err = cmp.Or(listErr, projectErr)
	case List, Project, Note:
		it.Text = detector.Redact(it.Text)
		it.Name, err = cleanName(detector, it.Kind, it.Name)
		return it, err
	case Snippet, Command, Script:
		// These are of use only as they were written, so a secret cannot be masked.
		if found := detector.Find(it.Text); len(found) > 0 {
			return it, fmt.Errorf("the %s holds a secret (%s), and Beam stores none; take it from a variable instead", it.Kind, found[0].Rule)
		}
		it.Name, err = cleanName(detector, it.Kind, it.Name)
	default:
		return it, fmt.Errorf("%q is no kind of item", it.Kind)
	}
	if err == nil && strings.TrimSpace(it.Text) == "" {
		err = fmt.Errorf("a %s needs some text", it.Kind)
	}
	return it, err
}

func (k Kind) maxText() int {
	if k == Task {
		return MaxTask
	}
	return MaxText
}

func cleanName(detector secrets.Detector, kind Kind, name string) (string, error) {
	name = strings.TrimSpace(name)
	switch {
	case name == "":
		return "", fmt.Errorf("a %s needs a name", kind)
	case len(name) > MaxName:
		return "", fmt.Errorf("the name of a %s has at most %d bytes, and this one has %d", kind, MaxName, len(name))
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "", fmt.Errorf("the name of a %s must be one line of UTF-8 text", kind)
	case strings.Contains(name, `"`):
		return "", fmt.Errorf("the name of a %s cannot hold a double quote", kind)
	case len(detector.Find(name)) > 0:
		return "", fmt.Errorf("the name of the %s holds a secret, and Beam stores none", kind)
	case kind == Script && !isScriptName(name):
		return "", errors.New("a script's name is a file name of letters, digits, dots, dashes and underscores, such as tidy.sh")
	}
	return name, nil
}
