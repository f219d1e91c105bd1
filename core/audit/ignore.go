package audit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/lockfile"
	"github.com/beamguard/beam/platform/jsonc"
	"github.com/beamguard/beam/platform/versioned"
)

// IgnoreName is the name of a project's ignore file.
const IgnoreName = "beam.cve-ignore.json"

// Ignore sets one advisory aside for a time.
type Ignore struct {
	// ID is the advisory's id, or an alias.
	ID string `json:"id"`
	// Package and Version, if given, narrow it.
	Package string `json:"package,omitempty"`
	Version string `json:"version,omitempty"`
	Reason  string `json:"reason"`
	// Expires is the last day, in UTC, on which it applies.
	Expires string `json:"expires"`
}

// ReadIgnores reads an ignore file. With any mistake in it, nothing is ignored.
func ReadIgnores(path string) ([]Ignore, error) {
	text, err := lockfile.ReadText(path)
	var ignores []Ignore
	if err == nil {
		ignores, err = parseIgnores(text)
	}
	if err != nil {
		return nil, fmt.Errorf("nothing is ignored, as %s could not be read: %w", path, err)
	}
	return ignores, nil
}

func parseIgnores(text []byte) ([]Ignore, error) {
	var file struct {
		Version float64  `json:"version"`
		Ignore  []Ignore `json:"ignore"`
	}
	err := json.Unmarshal(jsonc.Standard(text), &file, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
	if newer := versioned.Check("it", int(file.Version), 1); newer != nil {
		return nil, newer
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("line %d is not valid JSON: %w", jsonc.Line(text, syntax.ByteOffset), syntax.Err)
	}
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		return nil, fmt.Errorf(`line %d: %q does not fit {"version": 1, "ignore": [{"id", "package", "version", "reason", "expires"}]}, where an entry holds strings`,
			jsonc.Line(text, meaning.ByteOffset), meaning.JSONPointer.LastToken())
	}
	if err != nil || file.Version != 1 {
		return nil, errors.Join(err, errors.New(`it needs "version": 1`))
	}
	for i := range file.Ignore {
		e := &file.Ignore[i]
		for _, field := range []*string{&e.ID, &e.Package, &e.Version, &e.Reason, &e.Expires} {
			*field = strings.TrimSpace(*field)
		}
		if e.ID == "" || e.Reason == "" {
			return nil, fmt.Errorf("entry %d needs an id and a reason", i+1)
		}
		if _, err := time.Parse(time.DateOnly, e.Expires); err != nil {
			return nil, fmt.Errorf(`entry %d (%s) needs "expires" as YYYY-MM-DD, not %.40q`, i+1, e.ID, e.Expires)
		}
	}
	return file.Ignore, nil
}

func (e Ignore) covers(v advisory.Vulnerability) bool {
	named := advisory.Package{Ecosystem: v.Ecosystem, Name: e.Package, Version: v.Version}
	return slices.ContainsFunc(v.Names(), func(name string) bool { return strings.EqualFold(name, e.ID) }) &&
		(e.Package == "" || strings.EqualFold(named.Identity().Name, v.Identity().Name)) && (e.Version == "" || strings.TrimPrefix(e.Version, "v") == v.Version)
}

// apply moves what the entries cover to Ignored, and warns of each entry that does nothing.
func (r *Report) apply(ignores []Ignore, now time.Time) {
	all := slices.Clone(r.Vulnerabilities)
	for _, e := range ignores {
		covered := func(v Vulnerability) bool { return e.covers(v.Vulnerability) }
		switch {
		case !slices.ContainsFunc(all, covered):
			if len(r.Errors) == 0 {
				r.Warnings = append(r.Warnings, fmt.Sprintf("the ignore entry for %s matches nothing", e.ID))
			}
		case e.Expires < now.UTC().Format(time.DateOnly):
			r.Warnings = append(r.Warnings, fmt.Sprintf("the ignore entry for %s expired on %s", e.ID, e.Expires))
		case (e.Package == "" || e.Version == "") && slices.ContainsFunc(all, func(v Vulnerability) bool { return v.Malware && covered(v) }):
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s is malware, so its ignore entry must name the package and the version", e.ID))
		default:
			r.Vulnerabilities = slices.DeleteFunc(r.Vulnerabilities, func(v Vulnerability) bool {
				if v.Ignore = &e; covered(v) {
					r.Ignored = append(r.Ignored, v)
				}
				return covered(v)
			})
		}
	}
}
