package install

import (
	"slices"

	"github.com/go-json-experiment/json"
)

// Claude Code's layout of hooks, which other agents share: {"hooks": {EVENT: [GROUP, ...]}}.
type (
	hookGroup struct {
		Hooks []hookEntry `json:"hooks"`
	}
	hookEntry struct {
		Type      string `json:"type"`
		Command   string `json:"command"`
		Timeout   int    `json:"timeout"`
		OnFailure string `json:"onFailure,omitempty"`
	}
)

// registerInGroups leaves the event with one entry of Beam's, which runs for every tool, and notes what that took.
// An entry that is there keeps its place if it can; a new one goes last, so that no other hook moves.
func registerInGroups(doc *document, event, agent string, want hookEntry, edit *Edit) error {
	events, err := doc.root().ensure("hooks", map[string]any{})
	if err != nil {
		return err
	}
	groups, err := events.ensure(event, []any{})
	if err != nil {
		return err
	}
	isOurs := func(hook node) bool { return startsHook(hook.member("command").text(), agent) }
	isOthers := func(hook node) bool { return !isOurs(hook) }

	var placed, repaired bool
	for _, group := range groups.elements() {
		entries := group.member("hooks").elements()
		if !slices.ContainsFunc(entries, isOurs) {
			continue
		}
		shared := slices.ContainsFunc(entries, isOthers)
		matcher := group.member("matcher")
		narrow := matcher.exists() && !matcher.is(`""`) && !matcher.is(`"*"`)
		if !shared && placed {
			group.remove()
			repaired = true
			continue
		}
		if !shared && narrow {
			for ; matcher.exists(); matcher = group.member("matcher") {
				matcher.remove()
			}
			narrow, repaired = false, true
		}
		for _, hook := range slices.DeleteFunc(entries, isOthers) {
			if placed || narrow {
				hook.remove()
				repaired = true
				continue
			}
			placed = true
			var have hookEntry
			if json.Unmarshal(hook.raw(), &have, json.RejectUnknownMembers(true)) != nil || have != want {
				if err := hook.set(want); err != nil {
					return err
				}
				repaired = true
			}
		}
	}

	if repaired {
		edit.Repaired = append(edit.Repaired, event)
	} else if !placed {
		edit.Added = append(edit.Added, event)
	}
	if placed {
		return nil
	}
	return groups.append(hookGroup{Hooks: []hookEntry{want}})
}
