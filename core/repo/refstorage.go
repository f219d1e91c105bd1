package repo

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/platform/files"
)

// refDir returns the folder that holds a ref: each worktree has its own HEAD and a few refs.
func (r *Repo) refDir(name string) string {
	rest, shared := strings.CutPrefix(name, "refs/")
	if group, _, _ := strings.Cut(rest, "/"); shared && group != "bisect" && group != "worktree" && group != "rewritten" {
		return r.CommonDir
	}
	return r.GitDir
}

// validRef keeps a name from leading to any file but a ref.
func validRef(name string) bool {
	if !strings.HasPrefix(name, "refs/") {
		return (strings.HasSuffix(name, "HEAD") || name == "AUTO_MERGE") && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
	}
	return !strings.Contains(name, "..") && !strings.Contains(name, "//") && !strings.Contains(name, "/.") &&
		!strings.ContainsAny(name, "\\:*?[~^ \t\n\x00") && !strings.HasSuffix(name, ".lock") && !strings.HasSuffix(name, "/")
}

// looseRef returns the text of a ref's own file, if it has one.
func (r *Repo) looseRef(name string) (text string, found bool, err error) {
	data, err := files.ReadStart(filepath.Join(r.refDir(name), name), maxPointerFile)
	if files.Missing(err) || errors.Is(err, files.ErrNotRegular) {
		return "", false, nil
	}
	return strings.TrimSpace(string(data)), true, err
}

func (r *Repo) symbolic(name string) string {
	if !validRef(name) {
		return ""
	}
	text, _, _ := r.looseRef(name)
	if target, ok := strings.CutPrefix(text, "ref:"); ok {
		return strings.TrimSpace(target)
	}
	return ""
}

func (r *Repo) checkRefStorage() error {
	values, err := r.config.get(r.loadConfig)
	if storage := values["extensions.refstorage"]; storage != "" && storage != "files" {
		return fmt.Errorf("%s keeps its refs in the %q format, which Beam cannot read", r.CommonDir, storage)
	}
	return err
}

// ref returns the value of a full ref name, or "" if there is no such ref.
func (r *Repo) ref(name string) (Hash, error) {
	if err := r.checkRefStorage(); err != nil || !validRef(name) {
		return "", err
	}
	for range maxSymbolicRefs {
		text, found, err := r.looseRef(name)
		if err != nil {
			return "", err
		}
		if !found {
			return r.packedRef(name)
		}
		target, symbolic := strings.CutPrefix(text, "ref:")
		if target = strings.TrimSpace(target); symbolic && validRef(target) {
			name = target
			continue
		}
		if end := strings.IndexAny(text, " \t\r\n"); end >= 0 { // FETCH_HEAD says more.
			text = text[:end]
		}
		if h := parseHash(text); h != "" {
			return h, nil
		}
		break
	}
	return "", fmt.Errorf("read git ref %s in %s: %w", name, r.GitDir, errDamaged)
}

func (r *Repo) loadPackedRefs() ([]byte, error) {
	m, err := r.mapFile(filepath.Join(r.CommonDir, "packed-refs"))
	if files.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if len(m.Data) > 0 && m.Data[len(m.Data)-1] != '\n' {
		return nil, r.damagedPackedRefs()
	}
	return m.Data, nil
}

func (r *Repo) damagedPackedRefs() error {
	return fmt.Errorf("read packed-refs in %s: %w", r.CommonDir, errDamaged)
}

func (r *Repo) packedRef(name string) (Hash, error) {
	data, err := r.packed.get(r.loadPackedRefs)
	before, _, ok := bytes.Cut(data, []byte(" "+name+"\n"))
	if !ok {
		return "", err
	}
	if h := parseHash(string(before[bytes.LastIndexByte(before, '\n')+1:])); h != "" {
		return h, nil
	}
	return "", r.damagedPackedRefs()
}

// loadRefs returns every branch, remote branch and tag. Symbolic refs are left out, as they keep nothing alive.
func (r *Repo) loadRefs() (map[string]Hash, error) {
	if err := r.checkRefStorage(); err != nil {
		return nil, err
	}
	packed, err := r.packed.get(r.loadPackedRefs)
	if err != nil {
		return nil, err
	}
	refs := map[string]Hash{}
	groups := []string{branchPrefix, remotePrefix, tagPrefix}
	last := ""
	for line := range strings.Lines(string(packed)) {
		line = line[:len(line)-1]
		if strings.HasPrefix(line, "#") {
			continue
		}
		digits, name, _ := strings.Cut(line, " ")
		digits, peeled := strings.CutPrefix(digits, "^") // the target of the tag on the line before
		if !peeled {
			last = name
		}
		h := parseHash(digits)
		if h == "" {
			return nil, r.damagedPackedRefs()
		}
		if slices.ContainsFunc(groups, func(group string) bool { return strings.HasPrefix(last, group) }) {
			refs[last] = h
		}
	}
	for _, group := range groups {
		if err := r.addLooseRefs(refs, group); err != nil {
			return nil, err
		}
	}
	return refs, nil
}

func (r *Repo) addLooseRefs(refs map[string]Hash, prefix string) error {
	entries, err := readDir(filepath.Join(r.CommonDir, prefix))
	for _, entry := range entries {
		switch name := prefix + entry.Name(); {
		case err != nil || !validRef(name):
		case entry.IsDir():
			err = r.addLooseRefs(refs, name+"/")
		default:
			var text string
			if text, _, err = r.looseRef(name); err == nil && !strings.HasPrefix(text, "ref:") {
				if refs[name] = parseHash(text); refs[name] == "" {
					err = fmt.Errorf("read git ref %s in %s: %w", name, r.CommonDir, errDamaged)
				}
			}
		}
	}
	return err
}
