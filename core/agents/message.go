package agents

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/action"
)

// message is a payload on its way to being an event. Its methods make each kind of action, given the agent's names for
// the arguments. Names are never shared between agents, or a model could show Beam one path and its tool another.
type message struct {
	action.Event
	hook Hook
	// name is the agent's name for the event.
	name   string
	fields object
	// args are the tool's arguments.
	args object
	err  error
}

func (m *message) fail(err error) { m.err = cmp.Or(m.err, err) }

// common reads what is the same in Claude Code's payloads and those modelled on them.
func (m *message) common() {
	m.Action.Session, m.Action.CallID, m.Action.Dir = m.fields.text("session_id"), m.fields.text("tool_use_id"), m.fields.text("cwd")
	m.Model, m.Prompt, m.Transcript = m.fields.text("model"), m.fields.text("prompt"), m.fields.text("transcript_path")
}

func (m *message) root(dir string) {
	if dir != "" {
		m.Action.Roots = append(m.Action.Roots, dir)
	}
}

// tool begins the action, and reports whether the event is about a tool at all.
func (m *message) tool(name string, args object) bool {
	if m.Stage != action.BeforeTool && m.Stage != action.AfterTool {
		return false
	}
	if name == "" {
		m.fail(errors.New("the payload names no tool"))
	}
	m.Action.Tool, m.args = name, args
	return name != ""
}

// need returns an argument without which the call cannot be judged.
func (m *message) need(name string) string {
	text, ok := m.args[name].(string)
	if !ok {
		m.fail(fmt.Errorf("the %s call has no text in %q", m.Action.Tool, name))
	}
	return text
}

func (m *message) shell(dialect, command, workdir string) {
	m.Action.Kind, m.Action.Dialect = action.Shell, dialect
	m.Action.Command, m.Action.Workdir = m.need(command), m.args.text(workdir)
}

// native is the dialect of a tool that uses the system's own shell, which the form of the agent's folder gives away.
func (m *message) native() string {
	dir := cmp.Or(m.Action.Dir, cmp.Or(m.Action.Roots...), m.hook.Dir)
	if hasDrive(dir) || strings.HasPrefix(dir, `\\`) {
		return action.PowerShell
	}
	return ""
}

func hasDrive(path string) bool { return len(path) > 1 && path[0] != '/' && path[1] == ':' }

func (m *message) typed(text string) { m.Action.Kind, m.Action.Command = action.Typed, text }

func (m *message) read(path string) { m.Action.Kind, m.Action.Path = action.Read, m.need(path) }

func (m *message) write(path, content string) {
	m.Action.Kind, m.Action.Path, m.Action.Content = action.Write, m.need(path), m.args.text(content)
}

// edit reads one replacement from the arguments, and any more from their list of edits.
func (m *message) edit(path, from, to, all string) {
	m.Action.Kind, m.Action.Path = action.Edit, m.need(path)
	for _, item := range append([]any{map[string]any(m.args)}, m.args.list("edits")...) {
		if edit := asObject(item); edit.has(from) || edit.has(to) {
			m.Action.Edits = append(m.Action.Edits, action.Replacement{Old: edit.text(from), New: edit.text(to), All: edit.flag(all)})
		}
	}
}

func (m *message) patch(text string) {
	changes, err := parsePatch(text)
	m.Action.Kind, m.Action.Changes = action.Patch, changes
	m.fail(err)
}

func (m *message) search(paths, glob string, ignoreCase, showsLines bool) {
	m.Action.Kind, m.Action.Paths = action.Search, m.args.texts(paths)
	m.Action.Query = action.Query{Pattern: m.args.text("pattern"), Glob: m.args.text(glob), IgnoreCase: ignoreCase, ShowsLines: showsLines}
}

// grep reads the search tool that several agents model on Claude Code's.
func (m *message) grep(paths string) {
	mode := m.args.text("output_mode")
	m.search(paths, "glob", m.args.flag("-i"), mode != "count" && mode != "files_with_matches")
}

func (m *message) fetch(urls ...string) { m.Action.Kind, m.Action.URLs = action.Fetch, urls }

func (m *message) mcp(server, method string) {
	m.Action.Kind, m.Action.Server, m.Action.Method, m.Action.Input = action.MCP, server, method, m.args
}

// other reads a tool that is not the agent's own: an MCP tool, if it is called PREFIX SERVER SEPARATOR TOOL.
// Both names may hold the separator, so the longest of the known servers that fits comes before the first separator.
func (m *message) other(prefix, separator string, known ...string) {
	name, prefixed := strings.CutPrefix(m.Action.Tool, prefix)
	server, _, separated := strings.Cut(name, separator)
	if !prefixed || !separated {
		m.unknown()
		return
	}
	for _, candidate := range slices.Sorted(slices.Values(known)) {
		if strings.HasPrefix(name, candidate+separator) {
			server = candidate
		}
	}
	m.mcp(server, name[len(server+separator):])
}

func (m *message) unknown() { m.Action.Kind, m.Action.Input = action.Other, m.args }
