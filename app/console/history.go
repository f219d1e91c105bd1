package console

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/platform/files"
)

const (
	historyHeader  = "# Beam's console history, version %d\n"
	historyVersion = 1
	mostRecalled   = 500
	longestRecall  = 4096
)

// History is the lines that the Up key brings back. Both faces share it, through a file.
type History struct {
	path     string
	lines    []string
	detector secrets.Detector
}

// History reads the lines of earlier sessions. A session on an export has none, and leaves none.
func (s *Session) History() *History {
	h := &History{detector: s.detector()}
	if s.Export == "" {
		h.path = filepath.Join(s.StateDir, HistoryFile)
		h.read()
	}
	return h
}

// HistoryFile is the history's name in the state folder.
const HistoryFile = "console-history"

func (h *History) read() {
	data, err := files.ReadLimited(h.path, (mostRecalled+1)*(longestRecall+1))
	var version int
	if _, unmarked := fmt.Sscanf(string(data), historyHeader, &version); err != nil || unmarked != nil {
		return
	}
	if version > historyVersion {
		h.path = "" // The file is left to the Beam that wrote it, and this session's lines stay in memory.
		return
	}
	h.lines = slices.DeleteFunc(strings.Split(string(data), "\n")[1:], func(line string) bool { return !worthRecalling(line) })
}

// worthRecalling leaves out answers, so that none is given by pressing Up.
func worthRecalling(line string) bool {
	_, isAnswer := parseAnswer(line)
	return line != "" && !isAnswer && len(line) <= longestRecall && plain.Line(line) == line
}

// Add remembers a line, unless it holds a secret.
func (h *History) Add(line string) {
	if line = strings.TrimSpace(line); !worthRecalling(line) || len(h.detector.Find(line)) > 0 {
		return
	}
	if h.path != "" {
		h.read()
	}
	h.lines = append(slices.DeleteFunc(h.lines, func(old string) bool { return old == line }), line)
	h.lines = h.lines[max(0, len(h.lines)-mostRecalled):]
	if h.path != "" {
		// The console works without it.
		_ = files.ReplaceUnsynced(h.path, []byte(fmt.Sprintf(historyHeader, historyVersion)+strings.Join(h.lines, "\n")+"\n"), 0o600)
	}
}

// Len returns the number of lines.
func (h *History) Len() int { return len(h.lines) }

// At returns a line. 0 is the latest.
func (h *History) At(age int) string { return h.lines[len(h.lines)-1-age] }
