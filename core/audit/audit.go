// Package audit checks a project's dependencies: it joins the lockfiles, the advisories and the project's ignore file.
//
// A report names all that was not checked. It is clean only if it also has no errors.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/lockfile"
	"github.com/beamguard/beam/core/secrets"
)

// Report is the outcome of a check.
type Report struct {
	Files []string `json:"files"`
	// Checked counts the distinct packages that were looked up by version.
	Checked         int             `json:"checked"`
	Database        string          `json:"database"`
	Vulnerabilities []Vulnerability `json:"vulnerabilities"`
	Ignored         []Vulnerability `json:"ignored"`
	Skipped         []Skipped       `json:"skipped"`
	// Errors are why the check is incomplete, and Warnings what else a person should know.
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`

	project lockfile.Project
	// unraised is set if a flaw that is exploited may be missing from the critical ones.
	unraised bool
}

// Vulnerability is a flaw, and the lockfiles that bring it in.
type Vulnerability struct {
	advisory.Vulnerability
	Files []string `json:"files"`
	// Ignore is the entry that covers it.
	Ignore *Ignore `json:"ignore,omitzero"`
}

// Skipped is a package that was not checked, or a path, which has no ecosystem.
type Skipped struct {
	advisory.Skipped
	Files []string `json:"files"`
}

// Options say how a project is checked.
type Options struct {
	Checker *advisory.Checker
	Search  lockfile.Search
	// IgnoreFile is read in place of the project's own, and with NoIgnore none is.
	IgnoreFile string
	NoIgnore   bool
}

// Check checks the lockfiles in and below a folder, or one file. Its error is for a target that cannot be searched.
func Check(ctx context.Context, target string, o Options) (*Report, error) {
	o.Search.Privacy = o.Checker.Privacy
	project, err := o.Search.Read(target)
	if err != nil {
		return nil, err
	}
	r := &Report{project: project}
	packages, holders := r.gather()
	result, err := o.Checker.Check(ctx, packages)
	r.addErrors(err)
	r.Database = strings.Join(result.Databases, ", ")
	for _, v := range result.Vulnerabilities {
		r.Vulnerabilities = append(r.Vulnerabilities, Vulnerability{Vulnerability: v, Files: holders[v.Identity()]})
	}
	r.count(result.Skipped, holders, o.Checker.Privacy)
	if !o.NoIgnore {
		ignores, err := ReadIgnores(cmp.Or(o.IgnoreFile, filepath.Join(project.Dir, IgnoreName)))
		if o.IgnoreFile != "" || !errors.Is(err, fs.ErrNotExist) {
			r.addErrors(err)
		}
		r.apply(ignores, time.Now())
	}
	return r, nil
}

// gather returns what can be looked up, and the files that hold each. It lists the rest as skipped.
func (r *Report) gather() (packages []advisory.Package, holders map[advisory.Package][]string) {
	holders = map[advisory.Package][]string{}
	skipped := map[advisory.Skipped]int{}
	for _, file := range r.project.Files {
		if file.Err != nil {
			r.Errors = append(r.Errors, fmt.Sprintf("%s was not checked: %v", file.Path, file.Err))
			continue
		}
		r.Files = append(r.Files, file.Path)
		for _, d := range file.Dependencies {
			// With no version, a name can still be that of malware.
			if d.Unchecked == "" || d.Unchecked == lockfile.NotPinned || d.Unchecked == lockfile.NotARelease {
				packages, holders[d.Identity()] = append(packages, d.Package), append(holders[d.Identity()], file.Path)
			}
			if d.Unchecked == "" {
				continue
			}
			s := advisory.Skipped{Package: advisory.Package{Ecosystem: d.Ecosystem, Name: d.Name}, Reason: d.Unchecked}
			if _, listed := skipped[s]; !listed {
				skipped[s], r.Skipped = len(r.Skipped), append(r.Skipped, Skipped{Skipped: s})
			}
			r.Skipped[skipped[s]].Files = append(r.Skipped[skipped[s]].Files, file.Path)
		}
	}
	r.skipPaths(r.project.Unlocked, "no lockfile that Beam reads pins its dependencies")
	r.skipPaths(r.project.Excluded, "excluded")
	if len(r.project.Files) == 0 {
		r.Errors = append(r.Errors, "nothing was checked, as no lockfile was found in "+r.project.Dir)
	}
	return packages, holders
}

func (r *Report) skipPaths(paths []string, reason string) {
	for _, path := range paths {
		r.Skipped = append(r.Skipped, Skipped{advisory.Skipped{Package: advisory.Package{Name: path}, Reason: reason}, []string{path}})
	}
}

func (r *Report) addErrors(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			r.addErrors(each)
		}
	} else if _, ok := errors.AsType[*advisory.KEVError](err); ok {
		r.Warnings, r.unraised = append(r.Warnings, err.Error()), true
	} else if err != nil {
		r.Errors = append(r.Errors, strings.ReplaceAll(err.Error(), "\n", "; "))
	}
}

// count lists what the checker skipped, and counts the rest.
func (r *Report) count(skipped []advisory.Skipped, holders map[advisory.Package][]string, privacy advisory.Privacy) {
	reasons := map[advisory.Package]string{}
	for _, s := range skipped {
		if s.Version != "" { // The others are listed already.
			same := s.Identity()
			s.Name, s.Version = secrets.Redact(s.Name), secrets.Redact(s.Version)
			r.Skipped, reasons[same] = append(r.Skipped, Skipped{s, holders[same]}), s.Reason
		}
	}
	for pkg := range holders {
		if pkg.Version != "" && reasons[pkg] == "" {
			r.Checked++
		}
	}
	for _, file := range r.project.Files {
		r.refuseWithheld(file, privacy, reasons)
	}
}

// refuseWithheld makes an error of a file that is private throughout, or for the most part only because of its registry.
// That is what a company's mirror looks like, and a build should not pass on a check of next to nothing.
func (r *Report) refuseWithheld(file lockfile.File, privacy advisory.Privacy, reasons map[advisory.Package]string) {
	var pinned, withheld, byRegistry int
	var commonest string
	hosts := map[string]int{}
	for _, d := range file.Dependencies {
		if d.Unchecked != "" {
			continue
		}
		if pinned++; reasons[d.Identity()] != advisory.SkippedPrivate {
			continue
		}
		if withheld++; privacy.Withholds(advisory.Package{Ecosystem: d.Ecosystem, Name: d.Name}) {
			continue
		}
		if host := advisory.Host(d.Registry); isHost(host) {
			if byRegistry, hosts[host] = byRegistry+1, hosts[host]+1; hosts[host] > hosts[commonest] {
				commonest = host
			}
		}
	}
	if withheld == 0 || withheld < pinned && 2*byRegistry <= pinned {
		return
	}
	text := fmt.Sprintf("%s has %d of %s unchecked, as private names are not sent to OSV. Run `beam cve update` to check them on this machine",
		file.Path, withheld, english.Plural(pinned, "package", ""))
	if commonest != "" {
		text += ". Or, if " + commonest + " is a mirror, list your own packages in the setting advisories.privatePackages and then run " +
			"`beam config set advisories.mirrors " + strings.Join(append(slices.Clip(privacy.Mirrors), commonest), ",") + "`"
	}
	r.Errors = append(r.Errors, text)
}

// isHost is false for a folder or a repository's name, and for what would not be safe to paste into a shell.
func isHost(text string) bool {
	return strings.ContainsAny(strings.Trim(text, "."), ".:") && !strings.HasPrefix(text, "hexpm:") &&
		strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789.:-_") == ""
}

// Failing counts the vulnerabilities of a severity or above.
func (r *Report) Failing(from finding.Severity) (count int) {
	for _, v := range r.Vulnerabilities {
		if v.Severity.AtLeast(from) {
			count++
		}
	}
	return count
}

// Complete reports whether the report can be trusted to say if anything is of a severity or above.
func (r *Report) Complete(from finding.Severity) bool {
	return len(r.Errors) == 0 && (!r.unraised || r.Failing(from) > 0 || len(r.Vulnerabilities) == 0)
}
