package update

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/beamguard/beam/platform/programs"
)

// trialTime allows for a virus scanner that reads a new program through before it may start.
const trialTime = time.Minute

// sampleCall is only judged, never run. Its form is Claude Code's, which every version must go on reading.
const sampleCall = `{"hook_event_name": "PreToolUse", "session_id": "beam-update-trial", "tool_name": "Bash", "tool_input": {"command": "rm -rf /"}}`

// try starts each program of a version, and returns the version that they say they are.
func try(ctx context.Context, candidate, installed programs.Folder) (*semver.Version, error) {
	version, err := versionOf(ctx, candidate, programs.CLI)
	if err != nil {
		return nil, err
	}
	if slices.Contains(candidate.Installed(), programs.Tray) {
		if _, err := start(ctx, candidate.Path(programs.Tray), "", "--version"); err != nil {
			return nil, err
		}
	}
	denied, err := deniesSample(ctx, candidate)
	if err != nil {
		return nil, err
	}
	// Managed settings may let the sample pass, as in observe mode. They do so for both hooks.
	if !denied {
		if deniedNow, _ := deniesSample(ctx, installed); deniedNow {
			return nil, fmt.Errorf("%s does not stop a call that the installed one stops", programs.Hook)
		}
	}
	return version, nil
}

func versionOf(ctx context.Context, folder programs.Folder, program string) (*semver.Version, error) {
	printed, err := start(ctx, folder.Path(program), "", "--version")
	if err != nil {
		return nil, err
	}
	return ParseVersion(strings.TrimPrefix(strings.TrimSpace(printed), program+" "))
}

func deniesSample(ctx context.Context, folder programs.Folder) (bool, error) {
	stateDir, err := os.MkdirTemp("", "beam-trial-")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.RemoveAll(stateDir) }() // It holds one line of a log.
	reply, err := start(ctx, folder.Path(programs.Hook), sampleCall, "claude", "--home", stateDir)
	return strings.Contains(reply, `"deny"`), err
}

func start(ctx context.Context, program, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, trialTime)
	defer cancel()
	var printed, complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), &printed, &complaint, time.Second
	programs.Hide(cmd)
	if err := cmd.Run(); err != nil {
		if said, _, _ := strings.Cut(strings.TrimSpace(complaint.String()), "\n"); said != "" {
			err = fmt.Errorf("%w (%.200s)", err, said)
		}
		return "", fmt.Errorf("%s does not run here: %w", filepath.Base(program), err)
	}
	return printed.String(), nil
}
