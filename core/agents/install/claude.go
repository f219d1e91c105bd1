package install

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/policy"
)

// Claude is Claude Code.
type Claude struct{}

// Name implements Agent.
func (Claude) Name() string { return "claude" }

// Title implements Agent.
func (Claude) Title() string { return "Claude Code" }

// Find implements Agent.
func (Claude) Find(host Host) (string, bool) {
	dir := host.Getenv("CLAUDE_CONFIG_DIR")
	if dir == "" {
		dir = filepath.Join(host.Home, ".claude")
	}
	_, programErr := host.LookPath("claude")
	_, dirErr := os.Stat(dir)
	_, stateErr := os.Stat(filepath.Join(host.Home, ".claude.json"))
	return filepath.Join(dir, "settings.json"), programErr == nil || dirErr == nil || stateErr == nil
}

// timeoutSeconds leaves a person time to answer. Some agents tie their trust to the exact entry, so it must not change.
const timeoutSeconds = 300

// Register implements Agent.
func (c Claude) Register(settings []byte, command string) (Edit, error) {
	doc, err := parseDocument(settings)
	if err != nil {
		return Edit{}, err
	}
	var edit Edit
	for _, event := range []string{"SessionStart", "PreToolUse", "PostToolUse", "PostToolUseFailure"} {
		entry := hookEntry{Type: "command", Command: command, Timeout: timeoutSeconds}
		// Only here is there a call to hold back. After a tool, "block" would just put the hook's errors before the model.
		if event == "PreToolUse" {
			entry.OnFailure = "block"
		}
		if err := registerInGroups(doc, event, c.Name(), entry, &edit); err != nil {
			return Edit{}, err
		}
	}
	if doc.root().member("disableAllHooks").is("true") {
		edit.Warnings = append(edit.Warnings, `"disableAllHooks" is true there, so no hook runs and nothing is guarded until you remove it`)
	}
	edit.Settings = doc.bytes()
	return edit, nil
}

// Payload implements Agent.
func (Claude) Payload(session, dir, command string) ([]byte, error) {
	return json.Marshal(map[string]any{
		"hook_event_name": "PreToolUse", "session_id": session, "cwd": dir,
		"tool_name": "Bash", "tool_input": map[string]string{"command": command},
	})
}

// ReadReply implements Agent.
func (Claude) ReadReply(reply []byte) (policy.Verdict, string, error) {
	if len(bytes.TrimSpace(reply)) == 0 {
		return policy.Allow, "", nil
	}
	var answer struct {
		Output struct {
			Verdict policy.Verdict `json:"permissionDecision"`
			Reason  string         `json:"permissionDecisionReason"`
		} `json:"hookSpecificOutput"`
	}
	if err := json.Unmarshal(reply, &answer); err != nil {
		return "", "", fmt.Errorf("its reply is not one that Claude Code reads: %w", err)
	}
	return answer.Output.Verdict, answer.Output.Reason, nil
}
