package lockfile

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/lazy"
	"github.com/beamguard/beam/platform/files"
)

const requirementsNames = `requirements*.txt *[\-_.]requirements.txt requirements/*.txt`

// requirement matches a name, its extras, and either specifiers or an address, as far as a marker or an option.
var requirement = lazy.Regexp(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:@\s*(\S+)|((?:[(,\s]*[<>=!~]=*\s*[\w.*+!${}-]+\)?)*),?)\s*(?:;.*|\s--?[a-zA-Z].*)?$`)

// requirements is what a file and those that it includes have said so far.
type requirements struct {
	*reading
	indexes, seen []string
	// replacesIndex is true once the main index is named, which then stands over the settings.
	replacesIndex bool
}

// readRequirements is not scalibr's, which takes >=1.0 for 1.0, and silently loses the lines and includes that it cannot read.
func readRequirements(r *reading) error {
	all := requirements{reading: r}
	if err := all.read(r.path); err != nil {
		return err
	}
	registry := r.firstPrivate(all.indexes)
	if registry == "" && all.replacesIndex {
		registry = "pypi.org"
	}
	for i := range r.found {
		r.found[i].Registry = registry
	}
	return nil
}

func (q *requirements) read(file string) error {
	// Any word passes for a package's name, so a link or an include must not lead to a file of secrets.
	resolved := files.RealPath(file)
	if inside, err := filepath.Rel(files.RealPath(q.root), resolved); (err != nil || !filepath.IsLocal(inside)) && !namesRequirements(resolved) {
		return errors.New("it is outside the folder, and not named as a file of requirements")
	}
	if slices.Contains(q.seen, resolved) {
		return nil
	}
	q.seen = append(q.seen, resolved)
	text, err := ReadText(file)
	if err != nil {
		return err
	}
	joined := ""
	for i, line := range strings.Split(string(text)+"\n", "\n") {
		line, _, _ = strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
		line = strings.TrimSpace(line)
		if start, continued := strings.CutSuffix(line, `\`); continued {
			joined += start
			continue
		}
		if line, joined = strings.TrimSpace(joined+" "+line), ""; line != "" {
			if err := q.readLine(file, line, i+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func namesRequirements(file string) bool {
	return matchesEnd(requirementsNames, filepath.ToSlash(file))
}

func (q *requirements) readLine(file, line string, number int) error {
	if line[0] == '-' {
		option, value := splitOption(line)
		switch option {
		case "-r", "--requirement":
			if strings.Contains(value, "://") {
				q.skip("-r "+withoutSecrets(value), FromFile)
			} else if err := q.read(filepath.Join(filepath.Dir(file), value)); err != nil {
				return fmt.Errorf("%s, which line %d includes: %w", value, number, err)
			}
		case "-i", "--index-url":
			q.indexes, q.replacesIndex = append(q.indexes, value), true
		case "--extra-index-url", "-f", "--find-links":
			q.indexes = append(q.indexes, value)
		case "-e", "--editable":
			q.addLocation(value)
		}
		return nil
	}
	switch match := requirement().FindStringSubmatch(line); {
	case match != nil && match[2] != "":
		q.skipForeign(match[1], match[2])
	case match != nil && !isArchive(match[1]):
		q.add(match[1], pinnedVersion(match[3]), "")
	case line[0] == '.' || isArchive(line) || strings.ContainsAny(strings.Fields(line)[0], `/\`):
		q.addLocation(line)
	default:
		return lineError(number)
	}
	return nil
}

func splitOption(line string) (option, value string) {
	end := min(2, len(line))
	if strings.HasPrefix(line, "--") {
		end = strings.IndexAny(line+" ", " =")
	}
	return line[:end], strings.Trim(line[end:], ` ="'`)
}

// addLocation takes an address or a path. A folder is the project's own code.
func (q *requirements) addLocation(location string) {
	location, _, _ = strings.Cut(location, " ")
	if hasPrefix(location, "file:") && !isArchive(location) || !strings.Contains(location, ":") && !isArchive(location) {
		return
	}
	_, egg, _ := strings.Cut(location, "#egg=")
	egg, _, _ = strings.Cut(egg, "&")
	q.skipForeign(cmp.Or(egg, withoutSecrets(location)), location)
}

// withoutSecrets returns the last part of an address, as a token may be before or after it.
func withoutSecrets(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return path.Base(advisory.Repository(address))
}
