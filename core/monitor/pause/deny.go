package pause

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/platform/files"
)

// Format is how a deny file is written.
type Format string

// The formats.
const (
	Nginx Format = "nginx"
	Plain Format = "plain"
)

// DenyFile is where a web server reads the addresses that are paused from some scopes.
type DenyFile struct {
	Path   string
	Format Format
	Scopes []Scope
}

// Render returns the file's content. Each line is printed from a parsed address, so no other text can reach the
// server's configuration. Dry runs and users are left out.
//
// Pauses from the whole app are in every scope's file: in nginx, a location with deny lines inherits no others.
func (d DenyFile) Render(pauses []Pause) []byte {
	var lines []string
	for _, p := range pauses {
		t, err := parseTarget(p.Target)
		switch {
		case err != nil || t.user != "" || p.DryRun || p.Scope != All && !slices.Contains(d.Scopes, p.Scope):
		case d.Format == Plain:
			lines = append(lines, t.String()+"\n")
		default:
			lines = append(lines, "deny "+t.String()+";\n")
		}
	}
	slices.Sort(lines)
	return []byte(strings.Join(slices.Compact(lines), ""))
}

// Write replaces the file atomically, unless it is right already. With no pauses it leaves an empty file.
// It refuses a file that holds anything but addresses, which is someone else's and was named by mistake.
func (d DenyFile) Write(pauses []Pause) (changed bool, err error) {
	content := d.Render(pauses)
	old, err := files.ReadLimited(d.Path, maxBook)
	switch {
	case err != nil && !files.Missing(err):
		return false, fmt.Errorf("read the deny file %s: %w", d.Path, err)
	case err == nil && bytes.Equal(old, content):
		return false, nil
	case !onlyAddresses(string(old)):
		return false, fmt.Errorf("%s holds more than paused addresses, so it was left alone: give Beam a deny file of its own", d.Path)
	}
	// The web server, which may be another user, must reach the file.
	if err = os.MkdirAll(filepath.Dir(d.Path), 0o755); err == nil {
		err = files.Replace(d.Path, content, 0o644)
	}
	if err != nil {
		return false, fmt.Errorf("write the deny file %s: %w", d.Path, err)
	}
	return true, nil
}

func onlyAddresses(content string) bool {
	for line := range strings.Lines(strings.TrimPrefix(content, "\ufeff")) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if _, err := parseTarget(strings.TrimSuffix(strings.TrimPrefix(line, "deny "), ";")); err != nil {
			return false
		}
	}
	return true
}
