package repo

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

const maxConfigFiles = 100 // includes can form a loop

var errConfigSyntax = errors.New("bad syntax")

// Config returns the last value of a key such as "alias.co" or "remote.origin.url" in the user's and the repository's
// configuration, or "".
func (r *Repo) Config(key string) string {
	first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
	if first < 0 {
		return ""
	}
	values, _ := r.config.get(r.loadConfig) // Readers of the index, refs and objects report the error.
	return values[strings.ToLower(key[:first])+key[first:last]+strings.ToLower(key[last:])]
}

func (r *Repo) enabled(key string) bool {
	switch strings.ToLower(r.Config(key)) {
	case "", "false", "no", "off", "0":
		return false
	}
	return true
}

func (r *Repo) loadConfig() (map[string]string, error) {
	values := map[string]string{}
	count := 0
	var load func(path string) error
	load = func(path string) error {
		if count++; count > maxConfigFiles {
			return fmt.Errorf("read %s: too many includes", path)
		}
		text, err := readText(path)
		if err != nil {
			return err
		}
		return parseConfig(text, func(key, value string) error {
			values[key] = value
			if value != "" && r.includes(key, path) {
				return load(absolute(filepath.Dir(path), r.expandHome(value)))
			}
			return nil
		})
	}
	if r.home != "" {
		// These hold only aliases and ignore rules that matter here, so a fault in them leaves the repository readable.
		_ = load(filepath.Join(r.home, ".config", "git", "config"))
		_ = load(filepath.Join(r.home, ".gitconfig"))
		count = 0
	}
	err := load(filepath.Join(r.CommonDir, "config"))
	if err == nil && values["extensions.worktreeconfig"] == "true" {
		err = load(filepath.Join(r.GitDir, "config.worktree"))
	}
	if err != nil {
		err = fmt.Errorf("read the git configuration in %s: %w", r.CommonDir, err)
	}
	return values, err
}

// includes reports whether key, met in the given file, names another file to read.
func (r *Repo) includes(key, file string) bool {
	if key == "include.path" {
		return true
	}
	condition, ok := strings.CutPrefix(key, "includeif.")
	if !ok || !strings.HasSuffix(condition, ".path") {
		return false
	}
	kind, glob, _ := strings.Cut(strings.TrimSuffix(condition, ".path"), ":")
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	subject := filepath.ToSlash(r.GitDir)
	switch {
	case kind == "onbranch":
		subject = r.Branch()
	case kind != "gitdir" && kind != "gitdir/i":
		return false
	case strings.HasPrefix(glob, "./"):
		glob = filepath.Join(filepath.Dir(file), glob)
	case strings.HasPrefix(glob, "~/"):
		glob = r.expandHome(glob)
	case !filepath.IsAbs(glob):
		glob = "**/" + glob
	}
	if kind == "gitdir/i" {
		glob, subject = strings.ToLower(glob), strings.ToLower(subject)
	}
	return matchPath(strings.Split(filepath.ToSlash(glob), "/"), strings.Split(subject, "/"))
}

func (r *Repo) expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(r.home, rest)
	}
	return path
}

// parseConfig calls set for each variable, with section and name in lower case.
func parseConfig(text string, set func(key, value string) error) error {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	section := ""
	for {
		var err error
		switch text = strings.TrimLeft(text, " \t\r\n"); {
		case text == "":
			return nil
		case text[0] == '#' || text[0] == ';':
			_, text, _ = strings.Cut(text, "\n")
		case text[0] == '[':
			section, text, err = cutSection(text[1:])
		default:
			var name, value string
			if name, value, text, err = cutVariable(text); err == nil {
				err = set(section+"."+name, value)
			}
		}
		if err != nil {
			return err
		}
	}
}

func cutName(text string) (name, rest string) {
	rest = strings.TrimLeftFunc(text, func(c rune) bool {
		return c == '-' || c == '.' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	})
	return strings.ToLower(text[:len(text)-len(rest)]), strings.TrimLeft(rest, " \t")
}

func cutSection(text string) (section, rest string, err error) {
	section, text = cutName(text)
	if rest, ok := strings.CutPrefix(text, "]"); ok {
		return section, rest, nil
	}
	if !strings.HasPrefix(text, `"`) {
		return "", "", errConfigSyntax
	}
	name := []byte(section + ".")
	for i := 1; i+1 < len(text) && text[i] != '\n'; i++ {
		if strings.HasPrefix(text[i:], `"]`) {
			return string(name), text[i+2:], nil
		}
		if text[i] == '\\' {
			i++
		}
		name = append(name, text[i])
	}
	return "", "", errConfigSyntax
}

func cutVariable(text string) (name, value, rest string, err error) {
	name, text = cutName(text)
	switch {
	case name == "":
	case text == "" || strings.IndexByte("\n#;", text[0]) >= 0:
		return name, "true", text, nil
	case text[0] == '=':
		value, rest, err = cutValue(text[1:])
		return name, value, rest, err
	}
	return "", "", "", errConfigSyntax
}

func cutValue(text string) (value, rest string, err error) {
	var out []byte
	kept, quoted := 0, false // kept leaves out blanks at the end
	i := 0
	for ; i < len(text) && text[i] != '\n' && (quoted || text[i] != '#' && text[i] != ';'); i++ {
		switch c := text[i]; {
		case !quoted && (c == ' ' || c == '\t'):
			if len(out) > 0 {
				out = append(out, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c != '\\':
			out = append(out, c)
		case i+1 < len(text):
			i++
			if escape := strings.IndexByte(`ntb"\`, text[i]); escape >= 0 {
				out = append(out, "\n\t\b\"\\"[escape])
			} else if text[i] != '\n' {
				return "", "", errConfigSyntax
			}
		}
		kept = len(out)
	}
	if quoted {
		return "", "", errConfigSyntax
	}
	return string(out[:kept]), text[i:], nil
}
