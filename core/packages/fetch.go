package packages

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/packages/archive"
	"github.com/beamguard/beam/core/packages/inspect"
	"github.com/beamguard/beam/core/packages/manager"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/platform/files"
)

// scanned is what an archive holds, as the cache keeps it.
type scanned struct {
	Format         int `json:"v"`
	inspect.Result `json:",inline"`
	// Metadata holds a source archive's lines about its requirements, and Builds those of its build.
	Metadata []string `json:"metadata,omitempty"`
	Builds   []string `json:"builds,omitempty"`
}

func refusal(rule, title string) scanned {
	return scanned{Result: inspect.Result{Findings: []inspect.Finding{{Rule: rule, Severity: finding.Critical, Title: title}}}}
}

// cached returns where the result for a hash is kept. SHA-1 is too weak to stand for an archive.
func (a *adding) cached(pin manager.Pin, digest archive.Digest) string {
	if digest.Wanted == "" || strings.HasPrefix(digest.Wanted, "sha1-") {
		return ""
	}
	return filepath.Join(a.CacheDir, "archives", fmt.Sprintf("%x.json", sha256.Sum256(fmt.Append(nil, a.Build, a.ecosystem, pin.Source, digest.Wanted))))
}

// scan fetches an archive, checks its hash, unpacks it and inspects it.
func (a *adding) scan(ctx context.Context, pin manager.Pin) (scanned, error) {
	digest, pinned := archive.NewDigest(pin.Integrity)
	// pip installs the very file that is fetched here, and Yarn the one that it has fetched.
	if !pinned && a.ecosystem == names.NPM && pin.File == "" {
		return refusal(ruleIntegrity, "Has no hash by which the install could be held to what is scanned"), nil
	}
	var result scanned
	cache := a.cached(pin, digest)
	data, err := os.ReadFile(cache)
	known := err == nil && json.Unmarshal(data, &result) == nil && result.Format == 1
	if known && a.ecosystem == names.NPM {
		return result, nil
	}
	dir, err := os.MkdirTemp(a.job.Temp, "scan-")
	if err != nil {
		return result, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // The job's folder goes in the end anyway.
	file, layout := filepath.Join(dir, "archive"), archive.Folder
	switch {
	case a.ecosystem == names.PyPI && pin.Source:
		file = filepath.Join(a.archives(), pin.FileName())
	case a.ecosystem == names.PyPI:
		file, layout = filepath.Join(a.archives(), pin.FileName()), archive.Flat
	case pin.File != "":
		layout = archive.Yarn
	}
	if err := a.fetch(ctx, pin, file, digest); err != nil {
		return result, err
	}
	if pinned && !digest.Matches() {
		return refusal(ruleIntegrity, "The archive is not the one whose hash was published"), nil
	}
	if known {
		return result, nil
	}
	target := inspect.Target{Ecosystem: a.ecosystem, Dir: filepath.Join(dir, "package"), Source: pin.Source}
	if target.Files, err = archive.Unpack(file, target.Dir, layout); errors.Is(err, archive.ErrUnsafe) {
		result = refusal(ruleUnsafe, "Is an "+err.Error())
	} else if err != nil {
		return result, fmt.Errorf("unpack %s: %w", pin.Name, err)
	} else if result = (scanned{Result: new(inspect.Inspector).Inspect(target)}); pin.Source {
		result.Metadata, result.Builds = requirements(target)
	}
	result.Format = 1
	if data, err := json.Marshal(result); err == nil && cache != "" && len(result.Unread) == 0 && os.MkdirAll(filepath.Dir(cache), 0o700) == nil {
		_ = files.ReplaceUnsynced(cache, data, 0o600) // Only time is lost.
	}
	return result, nil
}

func (a *adding) archives() string { return filepath.Join(a.job.Temp, "archives") }

func (a *adding) fetch(ctx context.Context, pin manager.Pin, to string, digest archive.Digest) (err error) {
	file, err := os.Create(to)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	out := io.Writer(file)
	if digest.Hash != nil {
		out = io.MultiWriter(file, digest)
	}
	if pin.File != "" {
		from, _, err := files.Open(pin.File)
		if err != nil {
			return err
		}
		defer from.Close()
		_, err = io.Copy(out, from)
		return err
	}
	// npm takes an address at npmjs.org in a lockfile to mean the user's own registry.
	if pin.URL == "" || strings.HasPrefix(pin.URL, "https://registry.npmjs.org/") && !a.job.Registry.Source(a.ecosystem, pin.Name).Public {
		about, err := a.lookup(ctx, pin.Name)
		if len(about.Versions[pin.Version].Files) == 0 {
			return cmp.Or(err, fmt.Errorf("%s has no %s@%s", about.Address, pin.Name, pin.Version))
		}
		pin.URL = about.Versions[pin.Version].Files[0].URL
	}
	return a.job.Registry.Download(ctx, pin.URL, out)
}

// requirements reads what a source archive states that it needs, to run and to be built.
func requirements(target inspect.Target) (metadata, builds []string) {
	read := func(name string) string {
		data, _ := files.ReadLimited(filepath.Join(target.Dir, name), 8<<20) // Then it states nothing.
		return strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	header, _, _ := strings.Cut(read("PKG-INFO"), "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if strings.HasPrefix(line, "Requires-Dist:") || strings.HasPrefix(line, "Provides-Extra:") {
			metadata = append(metadata, line)
		}
	}
	for _, name := range target.Files {
		if strings.HasSuffix(name, ".egg-info/requires.txt") && strings.Count(name, "/") <= 2 && !strings.Contains(header, "Requires-Dist:") {
			metadata = append(metadata, eggRequirements(read(name))...)
		}
	}
	if builds = inspect.ReadBuild([]byte(read("pyproject.toml"))).Requires; builds == nil {
		builds = []string{"setuptools", "wheel"}
	}
	return metadata, builds
}

// eggRequirements reads the older list, whose sections are [EXTRA:MARKER].
func eggRequirements(text string) (metadata []string) {
	condition := ""
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			extra, marker, _ := strings.Cut(strings.Trim(line, "[]"), ":")
			if condition = "; (" + cmp.Or(marker, `python_version > "0"`) + ")"; extra != "" {
				condition += ` and extra == "` + extra + `"`
			}
		} else if line != "" {
			metadata = append(metadata, "Requires-Dist: "+line+condition)
		}
	}
	return metadata
}
