package guard

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/session"
	"github.com/beamguard/beam/platform/files"
)

// Finish records that a call has run. If its output holds secrets, they are masked in place and the output is returned.
func (g *Gate) Finish(event action.Event) (masked any, err error) {
	v := g.visit(event.Action)
	defer v.close()
	v.markRan()
	e := v.entry(journal.Result)
	e.Subject, e.Outcome = v.recordable(subject(v.action), maxName), journal.Ran
	if event.Failed {
		e.Outcome = journal.Failed
	}

	hides, hidden := v.masking(), map[string]bool{}
	var texts []string
	holdsKey := false
	output := mapTexts(event.Output, func(text string) string {
		e.Bytes, texts = e.Bytes+int64(len(text)), append(texts, text)
		var out strings.Builder
		done := 0
		for _, match := range v.Policy.FindSecrets(text) {
			holdsKey = holdsKey || match.Certain
			if value := text[match.Start:match.End]; event.Heeded && hides(value, match.Certain) {
				out.WriteString(text[done:match.Start] + match.Marker())
				done, hidden[value] = match.End, true
			}
		}
		return out.String() + text[done:]
	})
	if e.Masked = int64(len(hidden)); e.Masked > 0 {
		masked = output
	}
	records, err := v.settle(event.Failed, holdsKey || e.Masked > 0)
	records = slices.Concat(records, v.screen(texts), session.Finished(v.callID(), time.Now(), event.Took, createdFiles(event.Created)))
	return masked, errors.Join(err, v.keep(records, e))
}

const (
	// minKnownSecret leaves out the likes of "postgres", which is as often a word in the project's files.
	minKnownSecret = 12
	maxEnvFile     = 256 << 10
)

// masking returns the test of whether a secret in the call's output is masked. One that is only a guess from the words
// around it, as in password = "hunter2", may be code that the agent has to edit, so it takes more than that.
func (v *visit) masking() func(value string, certain bool) bool {
	own := sync.OnceValue(func() string {
		var file []byte
		if v.project != "" {
			file, _ = files.ReadStart(filepath.Join(v.project, ".env"), maxEnvFile)
		}
		return string(file) + "\n" + strings.Join(v.scene.Env, "\n")
	})
	asked := sync.OnceValue(func() session.Output { return v.scene.Memory.Output(v.callID()) })
	return func(value string, certain bool) bool {
		if v.MaskOutput && (certain || len(value) >= minKnownSecret && strings.Contains(own(), value)) {
			return asked() != session.Approved
		}
		return asked() == session.AllMasked
	}
}

// mapTexts changes each string in decoded JSON, and nothing else.
func mapTexts(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		for i, item := range value {
			value[i] = mapTexts(item, change)
		}
	case map[string]any:
		for name, member := range value {
			value[name] = mapTexts(member, change)
		}
	}
	return value
}

func createdFiles(paths []string) []session.File {
	var created []session.File
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			created = append(created, session.File{Path: files.RealPath(path), Modified: info.ModTime()})
		}
	}
	return created
}
