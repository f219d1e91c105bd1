package install

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/platform/files"
)

// change is a file's new content.
type change struct{ path, content string }

func (s Site) pluginFiles(argv []string) map[string]string {
	contents := map[string]string{}
	if s.Agent.plugin != nil {
		for name, content := range s.Agent.plugin(argv) {
			contents[filepath.Join(s.Dir, name)] = string(content)
		}
	}
	return contents
}

func (s Site) open(was *record) (*document, error) {
	content, err := readText(s.File)
	if err != nil {
		return nil, err
	}
	return parseDocument(s.Agent.editor, content, was.Empties)
}

func untouched(path string, err error) error {
	return fmt.Errorf("%s was left as it is: %w. Correct that and try again", path, err)
}

// plan lists the plugin's files before the settings that switch it on.
func (r registration) plan(was *record) (edit Edit, changes []change, err error) {
	plugin, wasThere := r.pluginFiles(r.hook.argv(r.Agent.Name)), false
	for _, path := range slices.Sorted(maps.Keys(plugin)) {
		content, err := readText(path)
		if err != nil {
			return Edit{}, nil, untouched(path, err)
		}
		if wasThere = wasThere || content != ""; content != plugin[path] {
			changes = append(changes, change{path, plugin[path]})
		}
	}
	if len(changes) > 0 {
		edit.note("the plugin", wasThere)
	}
	if r.File == "" {
		return edit, changes, nil
	}

	doc, err := r.open(was)
	if err != nil {
		return Edit{}, nil, untouched(r.File, err)
	}
	before := doc.text
	if err = r.register(doc, was, &edit); err == nil {
		err = r.pin(doc, was, &edit)
	}
	if err != nil {
		return Edit{}, nil, untouched(r.File, err)
	}
	if doc.text != before {
		changes = append(changes, change{r.File, doc.content()})
	}
	return edit, changes, nil
}

// Plan works out what Install would change. It writes nothing.
func (s Site) Plan(host Host, hook Hook) (Edit, error) {
	hook, yields := s.hookFor(host, hook)
	if yields {
		return s.planYield(host), nil
	}
	edit, _, err := registration{s, hook, host.Windows}.plan(s.newRecord())
	return edit, err
}

// Install registers the hook. It plans afresh, because the agent may have saved its settings since a Plan was shown.
// Where a system hook guards the agent, it sees to it that only that one fires.
func (s Site) Install(host Host, hook Hook) (Edit, error) {
	hook, yields := s.hookFor(host, hook)
	if yields {
		edit := s.planYield(host)
		if !edit.Changes() {
			return edit, nil
		}
		_, err := s.Remove(host, hook.StateDir)
		return edit, err
	}
	earlier, ok := s.Registered(host)
	if !ok {
		earlier = hook
	}
	was, err := s.loadRecord(earlier.StateDir)
	if err != nil {
		return Edit{}, err
	}
	edit, changes, err := registration{s, hook, host.Windows}.plan(was)
	if err != nil || len(changes) == 0 {
		return edit, err
	}
	if !s.System {
		// If Beam is killed amid the changes, this is how uninstalling finds the hook. The last save reports a failure.
		_ = s.saveRecord(hook.StateDir, was)
	}
	for _, c := range changes {
		if err = s.write(c, was); err != nil {
			break
		}
	}
	if earlier.StateDir != hook.StateDir {
		s.dropRecord(earlier.StateDir)
	}
	return edit, errors.Join(err, s.saveRecord(hook.StateDir, was))
}

// write also notes the file and the folders that it had to make.
func (s Site) write(c change, was *record) error {
	folderMode, fileMode := os.FileMode(0o700), os.FileMode(0o600)
	if s.System {
		folderMode, fileMode = 0o755, 0o644
	}
	var missing []string
	for path := c.path; !files.Exists(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		missing = append(missing, path)
	}
	err := os.MkdirAll(filepath.Dir(c.path), folderMode)
	if err == nil {
		err = files.Replace(c.path, []byte(c.content), fileMode)
	}
	for _, path := range missing {
		// Behind a link that led nowhere, it is the target that is new.
		if made, err := filepath.EvalSymlinks(path); err == nil && !slices.Contains(was.Made, made) {
			was.Made = append(was.Made, made)
		}
	}
	if err != nil {
		return fmt.Errorf("%s was left as it is: %w", c.path, files.Advised(err))
	}
	if saved, err := readText(c.path); err != nil || saved != c.content {
		return fmt.Errorf("another program changed %s at the same moment; try again", c.path)
	}
	return nil
}

// RemovalVoidsTrust reports whether the person will have to approve hooks of their own again after Remove.
func (s Site) RemovalVoidsTrust() bool {
	if !s.Agent.trustsByPlace {
		return false
	}
	doc, err := s.open(s.newRecord())
	return err == nil && slices.ContainsFunc(findHooks(s.Agent.Name, doc.data), func(f found) bool {
		return as[int](f.at[len(f.at)-1]) < len(get[[]any](doc.data, f.at.parent()))-1
	})
}

// Remove takes the hook out, and reports whether it was there. What Install made goes too, unless it has been put
// to other use since. stateDir is where to look for Install's record if the hook no longer names a folder.
func (s Site) Remove(host Host, stateDir string) (bool, error) {
	hook, registered := s.Registered(host)
	if registered {
		stateDir = hook.StateDir
	}
	was, err := s.loadRecord(stateDir)
	if err != nil {
		return false, err
	}
	removed, err := s.removeEntries(was)
	if err != nil {
		return false, err
	}
	for path := range s.pluginFiles(nil) {
		if !files.Exists(path) {
			continue
		}
		if err := os.Remove(path); err != nil {
			return false, files.Advised(err)
		}
		removed = true
	}
	s.dropRecord(stateDir)
	if s.System {
		s.tidySystem()
		return removed, nil
	}
	// In this order a folder comes after all that it holds.
	for _, path := range slices.Backward(slices.Sorted(slices.Values(was.Made))) {
		if info, err := os.Lstat(path); err == nil && (info.IsDir() || info.Size() == 0) {
			_ = os.Remove(path) // A folder that is in use stays.
		}
	}
	return removed, nil
}

func (s Site) removeEntries(was *record) (bool, error) {
	if s.File == "" {
		return false, nil
	}
	doc, err := s.open(was)
	if err != nil {
		if content, readErr := readText(s.File); readErr == nil && !strings.Contains(content, "beam-") {
			return false, nil // A broken file that never named the hook or the plugin is no concern of Beam's.
		}
		return false, untouched(s.File, err)
	}
	before := doc.text
	if err := errors.Join(s.Agent.unregister(doc, was), s.unpin(doc, was)); err != nil {
		return false, untouched(s.File, err)
	}
	if doc.text == before {
		return false, nil
	}
	return true, s.write(change{s.File, doc.content()}, was)
}
