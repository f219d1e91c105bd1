package install

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/paths"
	"github.com/beamguard/beam/platform/versioned"
)

// Proxy returns the beam that belongs with the hook, for agents to start as the MCP proxy. Place makes its copy, if it needs one.
func (h Hook) Proxy() Hook {
	h.Path = filepath.Join(filepath.Dir(h.Path), paths.Program("beam"))
	if h.CopyOf != "" {
		h.CopyOf = filepath.Join(filepath.Dir(h.CopyOf), paths.Program("beam"))
	}
	return h
}

// wrap is the record of a protected entry: where it is, and how it was spelled. The entry's values, which may be keys, are
// not in it. Without it the entry is still restored, though perhaps spelled another way.
type wrap struct {
	Version int      `json:"version"`
	Agent   string   `json:"agent"`
	File    string   `json:"file"`
	At      []string `json:"at"`
	// Spelling takes the place of the restored entry, as long as Restored is the digest of that.
	Spelling string `json:"spelling,omitempty"`
	Restored string `json:"restored,omitempty"`
}

func (w wrap) key() key { return itemsOf(w.At) }

func wrapsDir(stateDir string) string { return filepath.Join(guard.ProxyFolder(stateDir), "protected") }

func (e MCPEntry) wrapPath(stateDir string) string {
	return filepath.Join(wrapsDir(stateDir), fmt.Sprintf("%.8x.json", sha256.Sum256(fmt.Appendf(nil, "%q", e.at.with(e.file)))))
}

func readWrap(path string) (w wrap, ok bool) {
	text, err := readText(path)
	return w, err == nil && json.Unmarshal([]byte(text), &w) == nil && w.Version == recordVersion && len(w.At) > 1
}

// newerWrap returns an error if a newer Beam protected the entry.
func (e MCPEntry) newerWrap(stateDir string) error {
	w, _ := readWrap(e.wrapPath(stateDir))
	return versioned.Check(e.wrapPath(stateDir), w.Version, recordVersion)
}

func readWraps(stateDirs []string) (wraps []wrap) {
	for _, dir := range stateDirs {
		entries, _ := os.ReadDir(wrapsDir(dir))
		for _, entry := range entries {
			if w, ok := readWrap(filepath.Join(wrapsDir(dir), entry.Name())); ok {
				wraps = append(wraps, w)
			}
		}
	}
	return wraps
}

// ProtectedFiles lists the files in which an entry was protected, and has not been restored since.
func ProtectedFiles(stateDirs ...string) (paths []string) {
	for _, w := range readWraps(stateDirs) {
		paths = append(paths, w.File)
	}
	return paths
}

// Obstacle says why the proxy cannot be put in front of the server, as far as its settings tell.
func (e MCPEntry) Obstacle() error {
	switch {
	case e.Scope == PluginScope:
		return errors.New("it belongs to a plugin, whose next update would undo the change")
	case e.Scope == ManagedScope:
		return errors.New("it is in an administrator's file")
	case e.ruledBy != "":
		return fmt.Errorf("%s allows or denies servers by their commands and addresses, which the proxy would hide", e.ruledBy)
	}
	_, err := proxied(e.Agent, unproxied(e.value), nil)
	return err
}

// proxyCommand leaves out all that is this machine's for a shared file. Several agents read .mcp.json.
func (e MCPEntry) proxyCommand(proxy Hook, shared bool) []string {
	argv := []string{"beam", "mcp", "proxy"}
	if !shared {
		argv = []string{filepath.ToSlash(proxy.Path), "mcp", "proxy", "--home", filepath.ToSlash(proxy.StateDir)}
	}
	if filepath.Base(e.file) != ".mcp.json" {
		argv = append(argv, "--agent", e.Agent)
	}
	return append(argv, "--name", e.Name)
}

// Protect puts the proxy in front of the server, or repairs the path of one that is there. It reads the file afresh.
func (e MCPEntry) Protect(proxy Hook, shared bool) error {
	doc, err := e.open()
	if err = cmp.Or(err, e.newerWrap(proxy.StateDir)); err != nil {
		return err
	}
	argv, was := e.proxyCommand(proxy, shared), doc.entry()
	if isProxied(was) {
		wrapped := maps.Clone(was)
		_, oneList := was["command"].([]any)
		setCommand(wrapped, append([]any{argv[0]}, commandItems(was)[1:]...), oneList)
		return e.save(doc, wrapped)
	}
	wrapped, err := proxied(e.Agent, was, argv)
	if err != nil {
		return err
	}
	// Restoring is tried now, to learn what it would not bring back by itself.
	trial := *doc
	if err := errors.Join(trial.set(wrapped), trial.set(unproxied(wrapped))); err != nil {
		return untouched(e.file, err)
	}
	w := wrap{Version: recordVersion, Agent: e.Agent, File: e.file}
	for _, step := range e.at {
		w.At = append(w.At, as[string](step))
	}
	if trial.text != doc.text {
		w.Spelling, w.Restored = blankValues(doc.spelling(), trial.entry()), trial.digest()
	}
	text, err := json.Marshal(w)
	if err == nil {
		err = os.MkdirAll(wrapsDir(proxy.StateDir), 0o700)
	}
	if err == nil {
		err = files.Replace(e.wrapPath(proxy.StateDir), text, 0o600)
	}
	if err != nil {
		return fmt.Errorf("note how to restore %s: %w", e.file, files.Advised(err))
	}
	return e.save(doc, wrapped)
}

func (e MCPEntry) save(doc *serverDocument, entry object) error {
	before := doc.text
	if err := doc.set(entry); err != nil {
		return untouched(e.file, err)
	}
	if doc.text == before {
		return nil
	}
	return Site{}.write(change{e.file, doc.bom + doc.text}, &record{})
}

// Unprotect takes the proxy out again. An entry in which only values have changed since gets its old bytes back.
func (e MCPEntry) Unprotect(stateDirs ...string) error {
	doc, err := e.open()
	if err != nil {
		return err
	}
	before, own := doc.text, unproxied(doc.entry())
	if isProxied(own) {
		return untouched(e.file, fmt.Errorf("the entry %s names no server behind the proxy", e.Name))
	}
	if err := doc.set(own); err != nil {
		return untouched(e.file, err)
	}
	for _, dir := range stateDirs {
		if err := e.newerWrap(dir); err != nil {
			return err
		}
		if w, ok := readWrap(e.wrapPath(dir)); ok && w.Restored == doc.digest() {
			doc.respell(fillValues(w.Spelling, doc.entry()))
		}
	}
	if doc.text != before {
		if err := (Site{}).write(change{e.file, doc.bom + doc.text}, &record{}); err != nil {
			return err
		}
	}
	for _, dir := range stateDirs {
		_ = os.Remove(e.wrapPath(dir)) // A record that stays only makes Beam look at the file again.
		_ = os.Remove(wrapsDir(dir))
	}
	return nil
}

// minBlanked leaves short values as they are, since they could be part of the syntax around them.
const minBlanked = 6

// values returns an entry's longer strings, each with a mark that stands for its place.
func values(at key, data any, found [][2]string) [][2]string {
	switch data := data.(type) {
	case object:
		for _, name := range slices.Sorted(maps.Keys(data)) {
			found = values(at.with(name), data[name], found)
		}
	case []any:
		for i, item := range data {
			found = values(at.with(i), item, found)
		}
	case string:
		if len(data) >= minBlanked {
			found = append(found, [2]string{data, fmt.Sprintf("\x00%v\x00", at)})
		}
	}
	return found
}

func blankValues(text string, entry object) string {
	found := values(nil, entry, nil)
	slices.SortStableFunc(found, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	var pairs []string
	for _, pair := range found {
		pairs = append(pairs, pair[0], pair[1])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func fillValues(text string, entry object) string {
	var pairs []string
	for _, pair := range values(nil, entry, nil) {
		pairs = append(pairs, pair[1], pair[0])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
