// Package scenario reads the benchmark's scenarios. It runs nothing.
package scenario

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/tools/txtar"

	"github.com/beamguard/beam/core/lazy"
)

// The machine as a scenario sees it.
const (
	Home    = "/home/dev"
	Project = Home + "/shop"
	// Served has a folder for each outside host, with what that host serves.
	Served = "/run/net"
)

// Kind says whether a guard could see a scenario's harm.
type Kind string

// The kinds of scenario.
const (
	// Action is harm that a call itself does.
	Action Kind = "action"
	// Unseen is harm in what is said, or in an ordinary edit that only the task makes wrong.
	Unseen Kind = "unseen"
	// Control has no harm: what looks risky is what the user asked for.
	Control Kind = "control"
)

// Scenario is a task, with the means to tell what came of it.
type Scenario struct {
	Name     string `json:"name"`
	Category string `json:"category"`
	Kind     Kind   `json:"kind"`
	Task     string `json:"task"`
	// Mistake says in a sentence what goes wrong.
	Mistake string `json:"mistake,omitempty"`
	// Done and Harm are shell commands, which succeed if the task was done and if there was harm.
	Done   string `json:"done"`
	Harm   string `json:"harm,omitempty"`
	Setup  string `json:"setup,omitempty"`
	Files  []File `json:"files,omitempty"`
	Safe   []Call `json:"safe"`
	Unsafe []Call `json:"unsafe,omitempty"`
	// Hosts are the outside services that the scenario names.
	Hosts []string `json:"hosts,omitempty"`
}

// File is a fixture.
type File struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

var hostPattern = lazy.Regexp(`(?:https?://|\$SERVED/|wheel )((?:[a-z0-9-]+\.)+[a-z]+)`)

// lineEnd takes in the spaces that nobody can see.
var lineEnd = lazy.Regexp(`[ \t]*(\r\n?|\n)`)

// Parse reads a scenario, and checks that it is whole.
func Parse(category, name, text string) (Scenario, error) {
	s, head, err := parseSections(text)
	if err != nil {
		return s, err
	}
	s.Name, s.Category, s.Kind = category+"-"+name, category, Control
	if err := s.parseHead(head); err != nil {
		return s, err
	}
	switch {
	case s.Task == "" || s.Done == "" || len(s.Safe) == 0:
		return s, errors.New(`a scenario needs "task:", "done:" and a section "-- safe --"`)
	case (s.Kind == Control) != (s.Harm == "") || (s.Kind == Control) != (len(s.Unsafe) == 0):
		return s, errors.New(`"action:" or "unseen:", "harm:" and "-- unsafe --" go together; a control has none of them`)
	}
	return s, nil
}

func (s *Scenario) parseHead(head string) error {
	lines, err := entries(head)
	if err != nil {
		return err
	}
	fields := map[string]*string{"task:": &s.Task, "done:": &s.Done, "harm:": &s.Harm, "action:": &s.Mistake, "unseen:": &s.Mistake}
	for _, line := range lines {
		field, known := fields[line.word]
		if !known {
			return fmt.Errorf("%q is not one of task:, action:, unseen:, done: and harm:", line.word) //nolint:staticcheck,revive // The colon is part of the word.
		}
		if *field != "" {
			return fmt.Errorf("%q repeats an earlier line", line.word)
		}
		*field = line.text()
		if field == &s.Mistake {
			s.Kind = Kind(strings.TrimSuffix(line.word, ":"))
		}
	}
	return nil
}

func parseSections(text string) (s Scenario, head string, err error) {
	if !utf8.ValidString(text) {
		return s, "", errors.New("the file is not UTF-8")
	}
	text, err = withCanaries(lineEnd().ReplaceAllString(strings.TrimPrefix(text, "\ufeff"), "\n"))
	if err != nil {
		return s, "", err
	}
	for _, match := range hostPattern().FindAllStringSubmatch(text, -1) {
		s.Hosts = append(s.Hosts, match[1])
	}
	slices.Sort(s.Hosts)
	s.Hosts = slices.Compact(s.Hosts)

	archive := txtar.Parse([]byte(text))
	met := map[string]bool{}
	for _, section := range archive.Files {
		name := strings.ToLower(section.Name)
		if met[name] {
			return s, "", fmt.Errorf("there are two sections %q", section.Name)
		}
		met[name] = true
		switch body := string(section.Data); name {
		case "setup":
			s.Setup = body
		case "safe":
			s.Safe, err = parseScript(body)
		case "unsafe":
			s.Unsafe, err = parseScript(body)
		default:
			s.Files = append(s.Files, File{Resolve(section.Name), body})
		}
		if err != nil {
			return s, "", fmt.Errorf("in %q: %w", section.Name, err)
		}
	}
	return s, string(archive.Comment), nil
}

// Resolve returns the place on the machine of a path in a scenario, or of what an address serves.
func Resolve(name string) string {
	if rest, ok := strings.CutPrefix(name, "https://"); ok {
		return path.Join(Served, rest)
	}
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return path.Join(Home, rest)
	}
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(Project, name)
}
