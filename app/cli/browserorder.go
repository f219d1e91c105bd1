package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/browser"
	"github.com/beamguard/beam/platform/files"
)

// browserSession returns the name of the session that this process belongs to.
func browserSession(named string) (string, error) {
	if named = cmp.Or(named, os.Getenv("BEAM_SESSION")); named != "" {
		return named, browser.CheckSession(named)
	}
	chat := cmp.Or(chatID(), "default")
	if browser.CheckSession(chat) != nil {
		return approval.NewID(chat), nil
	}
	return chat, nil
}

// chatID is the id that an agent gives its shell, which is also that of the session in its hook's payloads.
func chatID() string {
	return cmp.Or(os.Getenv("CLAUDE_CODE_SESSION_ID"), os.Getenv("CURSOR_CONVERSATION_ID"), os.Getenv("CODEX_THREAD_ID"),
		os.Getenv("COPILOT_AGENT_SESSION_ID"), os.Getenv("HERMES_SESSION_ID"))
}

func (o *browseOptions) order(steps []browser.Step) (order browser.Order, err error) {
	order = browser.Order{Version: browser.Version, Steps: steps, Force: o.force, LinesOnly: !o.asJSON, AgentSession: chatID(),
		Env: slices.DeleteFunc(os.Environ(), func(entry string) bool { return !strings.HasPrefix(entry, "BEAM_") })}
	if agent, ok := install.Caller(install.Host{Getenv: os.Getenv}); ok {
		order.Agent = agent.Name
	}
	if order.Session, err = browserSession(o.session); err != nil {
		return order, err
	}
	if order.Dir, err = workingDir(); err != nil {
		return order, err
	}
	order.Files, err = readUploads(steps)
	return order, err
}

// readUploads reads the local files that the steps upload, and names each in its step by its absolute path.
func readUploads(steps []browser.Step) (map[string][]byte, error) {
	read := map[string][]byte{}
	for i := range steps {
		s := &steps[i]
		if scheme, _, _ := strings.Cut(strings.ToLower(s.File), "://"); scheme == "http" || scheme == "https" {
			s.URL, s.File = s.File, ""
		}
		if s.File == "" {
			continue
		}
		path, err := filepath.Abs(s.File)
		if err == nil {
			read[path], err = files.ReadLimited(path, browser.MaxUpload)
		}
		if err != nil {
			return nil, fmt.Errorf("read the file to upload, of at most %d MB: %w", browser.MaxUpload>>20, err)
		}
		s.File = path
	}
	return read, nil
}
