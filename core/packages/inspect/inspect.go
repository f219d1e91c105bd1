// Package inspect reads an unpacked package for the marks of malware. It runs nothing, and trusts nothing that it reads.
//
// Code that runs by itself, at install or when Python starts, is held to stricter rules than code that a program must
// import. A file that cannot be read is named in the result, and never passes for clean.
package inspect

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/files"
)

// Target is a package on the disk.
type Target struct {
	Ecosystem names.Ecosystem
	Dir       string
	// Files are below Dir, with forward slashes.
	Files []string
	// Source is true for a Python source archive, whose build runs its code.
	Source bool
}

// Finding is one sign of harm. Its excerpt is redacted, and was written by a stranger.
type Finding struct {
	Rule     string           `json:"rule"`
	Severity finding.Severity `json:"severity"`
	Title    string           `json:"title"`
	File     string           `json:"file,omitempty"`
	Line     int              `json:"line,omitzero"`
	Excerpt  string           `json:"excerpt,omitempty"`
}

// Result is what a package holds.
type Result struct {
	// Name and Version are what an npm package says of itself.
	Name    string `json:"name,omitempty"`
	Version string `json:"version,omitempty"`
	// Needs names the npm packages that it depends on.
	Needs []string `json:"needs,omitempty"`
	// Runs names what runs by itself: install scripts, a build, startup files.
	Runs     []string  `json:"runs,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	// Unread says which files could not be checked, and why.
	Unread []string `json:"unread,omitempty"`
	// Consulted lists the files on which the result rests.
	Consulted []string `json:"-"`
}

// maxCode bounds one file of code.
const maxCode = 256 << 20

// Inspector keeps its buffer from one package to the next. It is not safe for concurrent use.
type Inspector struct{ buffer []byte }

type inspection struct {
	*Inspector
	Target
	Result
	// entries are files that the manifest calls code, whatever their names.
	entries []string
}

// Inspect reads a package.
func (i *Inspector) Inspect(target Target) Result {
	in := &inspection{Inspector: i, Target: target}
	slices.Sort(in.Files)
	if target.Ecosystem == names.NPM {
		in.followAll(in.readManifest())
		in.followBundled()
	} else {
		in.followAll(in.readPython())
	}
	for _, name := range in.Files {
		if sure := isCode(name) || slices.Contains(in.entries, name); sure || mayBeCode(name) {
			in.judgeCode(newText(name, in.read(name, !sure)))
		}
	}
	return in.Result
}

// Hidden returns the places where one script hides the code that it runs, and whether any of it went unread.
func Hidden(name string, script []byte) (found []Finding, unread bool) {
	in := &inspection{}
	in.judgeCode(newText(name, script))
	return slices.DeleteFunc(in.Findings, func(f Finding) bool { return f.Rule != ruleDropper && f.Rule != ruleObfuscated }), len(in.Unread) > 0
}

func isCode(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".js", ".cjs", ".mjs", ".jsx", ".tsx", ".py", ".pyw", ".sh", ".bash", ".ps1", ".bat", ".cmd", ".vbs":
		return true
	case ".ts", ".mts", ".cts":
		return path.Ext(strings.TrimSuffix(name, path.Ext(name))) != ".d"
	}
	return false
}

// mayBeCode is true for a program with no ending, and for the endings under which payloads are parked.
func mayBeCode(name string) bool {
	base := path.Base(name)
	if ending := path.Ext(base); ending != "" {
		return words.Has(".dat .bin .db .tmp .log .cache", ending)
	}
	return base != strings.ToUpper(base)
}

// read returns a file's content, which is valid until the next call. With sniff, a binary file gives nothing.
func (in *inspection) read(name string, sniff bool) []byte {
	in.Consulted = append(in.Consulted, name)
	content, err := in.readFile(filepath.Join(in.Dir, name), sniff)
	if problem := fmt.Sprint(err); err != nil && !slices.Contains(in.Unread, name+": "+problem) {
		in.Unread = append(in.Unread, name+": "+problem)
	}
	return content
}

func (i *Inspector) readFile(path string, sniff bool) ([]byte, error) {
	file, info, err := files.Open(path)
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	defer file.Close()
	if sniff {
		var start [512]byte
		if n, _ := file.ReadAt(start[:], 0); bytes.IndexByte(start[:n], 0) >= 0 && !bytes.HasPrefix(start[:], []byte("#!")) {
			return nil, nil
		}
	}
	if info.Size() > maxCode {
		return nil, fmt.Errorf("it is larger than %d MB", maxCode>>20)
	}
	if size := int(info.Size()); size > len(i.buffer) {
		i.buffer = make([]byte, max(size, 2*min(len(i.buffer), 4<<20)))
	}
	n, err := io.ReadFull(file, i.buffer[:info.Size()])
	return i.buffer[:n], err
}

func (in *inspection) has(name string) bool {
	_, found := slices.BinarySearch(in.Files, name)
	return found
}

// maxPerRule keeps a hostile package from burying its report.
const maxPerRule = 3

// add keeps one finding for each rule and file, the gravest.
func (in *inspection) add(f Finding) {
	same := 0
	for i, old := range in.Findings {
		if old.Rule == f.Rule && old.File == f.File {
			if !old.Severity.AtLeast(f.Severity) {
				in.Findings[i] = f
			}
			return
		}
		if old.Rule == f.Rule && old.Severity.AtLeast(f.Severity) {
			same++
		}
	}
	if same < maxPerRule {
		in.Findings = append(in.Findings, f)
	}
}

// addAt adds a finding at a place in a text.
func (in *inspection) addAt(t *text, at int, rule string, severity finding.Severity, title string) {
	if slices.ContainsFunc(in.Findings, func(f Finding) bool { return f.Rule == rule && f.File == t.name && f.Severity.AtLeast(severity) }) {
		return
	}
	f := Finding{Rule: rule, Severity: severity, Title: title, File: t.name}
	if !t.derived {
		f.Line = 1 + bytes.Count(t.data[:at], []byte("\n"))
	}
	before := t.before(at, 60)
	before = before[bytes.LastIndexAny(before, "\n;{")+1:]
	rest, _, _ := bytes.Cut(t.after(at, 1000), []byte("\n"))
	f.Excerpt = Excerpt(string(before) + string(rest))
	in.add(f)
}

// Excerpt makes a stranger's text fit for a report.
func Excerpt(text string) string {
	return plain.Shorten(secrets.Redact(strings.ToValidUTF8(strings.TrimSpace(text), "?")), 160)
}
