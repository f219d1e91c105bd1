package install

import (
	"maps"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/agents"
)

// timeoutSeconds leaves a person time to answer. Some agents tie their trust to the exact entry, so it must not change.
const timeoutSeconds = 300

// entry is one thing that Beam needs in an agent's settings.
type entry struct {
	// label is what to call it: for a hook, its event.
	label string
	// at ends in a name or in end.
	at    key
	value any
}

// found is one thing of Beam's that is in an agent's settings.
type found struct {
	at key
	// command is set for a hook.
	command string
	// shared is true for a hook in a group with the user's own, and narrow if that group is only for some tools.
	shared, narrow bool
}

// registration is a hook at a site.
type registration struct {
	Site
	hook    Hook
	windows bool
}

// hooks returns an entry for each event. Only the first has a call to hold back; on the others, failing closed would
// just put the hook's errors before the model.
func (r registration) hooks(value func(event, command string, guards bool) any) []entry {
	var entries []entry
	for i, event := range agents.Events(r.Agent.Name) {
		entries = append(entries, entry{event, key{"hooks", event, end}, value(event, r.command(event), i == 0)})
	}
	return entries
}

// Claude Code's layout of hooks, which other agents share: {"hooks": {EVENT: [GROUP, ...]}}.
type (
	hookGroup struct {
		Hooks [1]hookEntry `json:"hooks"`
	}
	hookEntry struct {
		Type      string `json:"type" toml:"type"`
		Command   string `json:"command" toml:"command"`
		Timeout   int    `json:"timeout" toml:"timeout"`
		OnFailure string `json:"onFailure,omitempty" toml:"onFailure,omitempty"`
	}
)

func group(command string, timeout int, failClosed bool) hookGroup {
	hook := hookEntry{Type: "command", Command: command, Timeout: timeout}
	if failClosed {
		hook.OnFailure = "block"
	}
	return hookGroup{[1]hookEntry{hook}}
}

// findHooks lists Beam's hooks under any event, whether in groups or not, in the order of each event's list.
// A group that holds nothing else counts as one.
func findHooks(agent string, settings object) []found {
	command := func(hook any) string {
		for _, name := range []string{"command", "bash", "powershell"} {
			if text := get[string](hook, key{name}); startsHook(text, agent) {
				return text
			}
		}
		return ""
	}
	var list []found
	events := as[object](settings["hooks"])
	for _, event := range slices.Sorted(maps.Keys(events)) {
		for i, item := range as[[]any](events[event]) {
			at, members := key{"hooks", event, i}, get[[]any](item, key{"hooks"})
			if len(members) > 0 && !slices.ContainsFunc(members, func(hook any) bool { return command(hook) == "" }) {
				item = members[0]
			}
			if text := command(item); text != "" {
				list = append(list, found{at: at, command: text})
				continue
			}
			matcher := get[string](item, key{"matcher"})
			for j, hook := range members {
				if text := command(hook); text != "" {
					list = append(list, found{at.with("hooks", j), text, true, matcher != "" && matcher != "*"})
				}
			}
		}
	}
	return list
}

// Edit names the entries that were missing, and those that were not as they should be.
type Edit struct{ Added, Repaired []string }

// Changes reports whether anything has to be written.
func (e Edit) Changes() bool { return len(e.Added)+len(e.Repaired) > 0 }

func (e Edit) faults() string {
	return "missing or out of date: " + strings.Join(slices.Concat(e.Added, e.Repaired), ", ")
}

func (e *Edit) note(label string, wasThere bool) {
	if wasThere {
		e.Repaired = append(e.Repaired, label)
	} else {
		e.Added = append(e.Added, label)
	}
}

// register leaves the document with each of Beam's entries once. One that is there keeps its place if it can;
// a new one goes last, so that no other hook moves.
func (r registration) register(doc *document, was *record, edit *Edit) error {
	if _, has := doc.data["version"]; r.Agent.versioned && !has {
		if len(r.Agent.find(r.Agent.Name, doc.data)) > 0 {
			edit.note("version", true)
		}
		if err := doc.put(key{"version"}, 1); err != nil {
			return err
		}
		was.AddedVersion = true
	}
	for _, want := range r.Agent.entries(r, doc.data) {
		holder := want.at
		if holder[len(holder)-1] == any(end) {
			holder = holder.parent()
		}
		have := slices.DeleteFunc(r.Agent.find(r.Agent.Name, doc.data), func(f found) bool { return !f.at.under(holder) })
		wasThere, before := len(have) > 0, doc.text
		if i := slices.IndexFunc(have, func(f found) bool { return !f.narrow }); i >= 0 {
			if group, ok := want.value.(hookGroup); ok && have[i].shared {
				want.value = group.Hooks[0]
			}
			want.at = have[i].at
			have = slices.Delete(have, i, i+1)
		}
		if !same(get[any](doc.data, want.at), want.value) {
			if err := doc.put(want.at, want.value); err != nil {
				return err
			}
		}
		if err := cutAll(doc, have); err != nil {
			return err
		}
		if doc.text != before {
			edit.note(want.label, wasThere)
		}
	}
	return nil
}

// unregister takes out all that register put in. The version stays for as long as any hook needs it.
func (a *Agent) unregister(doc *document, was *record) error {
	if err := cutAll(doc, a.find(a.Name, doc.data)); err != nil {
		return err
	}
	if was.AddedVersion && isEmpty(withoutEmpties(doc.data["hooks"])) {
		return doc.cut(key{"version"})
	}
	return nil
}

// cutAll works from the back, so that no index that is still to be used changes.
func cutAll(doc *document, list []found) error {
	for _, f := range slices.Backward(list) {
		if err := doc.cut(f.at); err != nil {
			return err
		}
	}
	return nil
}
