package manager

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/registry"
)

// pipThatBuildsNothing is pip, unable to start a program. Even with --only-binary, pip builds a dependency that is
// given by its address, and every build is another program.
const pipThatBuildsNothing = `import runpy, sys
def refuse(event, args):
    if event in ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.spawn", "os.system") and "keyring" not in str(args[0]):
        raise PermissionError("` + refused + `")
sys.addaudithook(refuse)
runpy.run_module("pip", run_name="__main__")`

const refused = "Beam builds nothing during a scan"

// ErrWouldBuild is the error for a requirement that pip would have to build, or clone, to learn about.
var ErrWouldBuild = errors.New("a dependency is given by its address, and pip would have to run its code to resolve it")

// Pip is an install by pip. pip resolves among wheels only, so each release that has only source gets a stand-in: a
// wheel of nothing but the metadata that the source archive states.
type Pip struct {
	Job
	// Lookup asks the index, and Requires scans a source archive and returns its requirements.
	Lookup   func(ctx context.Context, name string) (registry.Package, error)
	Requires func(ctx context.Context, pin Pin) ([]string, error)

	python   string
	standIns map[string]*standIn
	offered  map[string]bool
}

type standIn struct {
	Pin
	requiresPython string
	filled         bool
}

// NewPip finds the active environment, else the project's, else the Python on the PATH.
func NewPip(job Job, active string) (*Pip, error) {
	var candidates []string
	for _, dir := range []string{active, filepath.Join(job.Dir, ".venv"), filepath.Join(job.Dir, "venv"), filepath.Join(job.Dir, "env")} {
		if dir != "" && !job.Global {
			candidates = append(candidates, filepath.Join(dir, "bin", "python"), filepath.Join(dir, "Scripts", "python.exe"))
		}
	}
	for _, candidate := range append(candidates, "python3", "python") {
		if python, err := exec.LookPath(candidate); err == nil {
			return &Pip{Job: job, python: python, standIns: map[string]*standIn{}, offered: map[string]bool{}}, os.Mkdir(filepath.Join(job.Temp, "stand-ins"), 0o700)
		}
	}
	return nil, errors.New("there is no Python in .venv or on the PATH")
}

// RequirementName returns the normal name at the start of a requirement.
func RequirementName(requirement string) string {
	return names.Normalize(names.PyPI, requirement[:strings.IndexAny(requirement+" ", " [<>=!~;@(")])
}

// Resolve returns what pip would install. With all, that includes what is installed already.
func (p *Pip) Resolve(ctx context.Context, specs []string, all bool) ([]Pin, error) {
	for _, spec := range specs {
		if _, err := p.offer(ctx, RequirementName(spec), false); err != nil {
			return nil, err
		}
	}
	report := filepath.Join(p.Temp, "report.json")
	argv := []string{p.python, "-c", pipThatBuildsNothing, "install", "--dry-run", "--quiet", "--no-input", "--disable-pip-version-check",
		"--only-binary=:all:", "--report", report, "--find-links", filepath.Join(p.Temp, "stand-ins")}
	if all {
		argv = append(argv, "--ignore-installed")
	}
	const maxRounds = 50
	for range maxRounds {
		// Nothing is installed, so a system's Python need not refuse.
		printed, err := p.run(ctx, p.Temp, []string{"PIP_BREAK_SYSTEM_PACKAGES=1"}, false, append(argv, specs...)...)
		if strings.Contains(printed, refused) {
			return nil, ErrWouldBuild
		}
		if _, missing, ok := strings.Cut(printed, "No matching distribution found for "); ok {
			if more, _ := p.offer(ctx, RequirementName(strings.TrimSpace(missing)), true); more {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		if pins, settled, err := p.readReport(ctx, report); settled || err != nil {
			return pins, err
		}
	}
	return nil, fmt.Errorf("pip had not settled after %d rounds", maxRounds)
}

func (p *Pip) readReport(ctx context.Context, file string) (pins []Pin, settled bool, err error) {
	var report struct {
		Install []struct {
			Direct   bool `json:"is_direct"`
			Download struct {
				URL     string `json:"url"`
				Archive struct {
					Hash string `json:"hash"`
				} `json:"archive_info"`
			} `json:"download_info"`
			Metadata registry.Strings `json:"metadata"`
		} `json:"install"`
	}
	data, err := os.ReadFile(file)
	if err = cmp.Or(err, json.Unmarshal(data, &report)); err != nil {
		return nil, false, fmt.Errorf("read pip's report: %w", err)
	}
	settled = true
	for _, item := range report.Install {
		algorithm, sum, _ := strings.Cut(item.Download.Archive.Hash, "=")
		pin := Pin{Name: names.Normalize(names.PyPI, item.Metadata["name"]), Version: item.Metadata["version"], URL: item.Download.URL, Integrity: registry.Integrity(algorithm, sum)}
		if s := p.standIns[pin.FileName()]; s != nil && strings.HasPrefix(pin.URL, "file:") {
			if !s.filled {
				requires, err := p.Requires(ctx, s.Pin)
				if err = cmp.Or(err, p.write(pin.FileName(), s, requires)); err != nil {
					return nil, false, err
				}
				s.filled, settled = true, false
			}
			pin = s.Pin
		} else if item.Direct {
			pin.Outside = pin.URL
		} else if more, _ := p.offer(ctx, pin.Name, false); more {
			settled = false // A newer release may have only source.
		} else if address, err := url.Parse(pin.URL); err == nil && address.Scheme == "file" {
			pin.File = address.Path
			if filepath.VolumeName(address.Path[1:]) != "" {
				pin.File = address.Path[1:]
			}
		}
		pins = append(pins, pin)
	}
	return pins, settled, nil
}

// FileName returns the name of a Python archive.
func (p Pin) FileName() string {
	address, err := url.Parse(p.URL)
	if err != nil {
		return ""
	}
	return path.Base(strings.ReplaceAll(address.Path, `\`, "/"))
}

// offer writes the stand-ins for a name's releases that have no wheel, or with every, no wheel that pip could use.
func (p *Pip) offer(ctx context.Context, name string, every bool) (more bool, err error) {
	key := fmt.Sprint(name, every)
	if p.offered[key] {
		return false, nil
	}
	p.offered[key] = true
	found, _ := p.Lookup(ctx, name) // pip may have other sources, and says so if it has none.
	for _, number := range slices.Sorted(maps.Keys(found.Versions)) {
		archives := found.Versions[number].Files
		isWheel := func(f registry.File) bool { return strings.HasSuffix(f.Name, ".whl") }
		at := slices.IndexFunc(archives, func(f registry.File) bool { return !isWheel(f) && !f.Yanked })
		wheel := strings.ReplaceAll(name, "-", "_") + "-" + number + "-py3-none-any.whl"
		if at < 0 || !every && slices.ContainsFunc(archives, isWheel) || p.standIns[wheel] != nil || strings.Contains(number, "-") {
			continue
		}
		source := archives[at]
		p.standIns[wheel] = &standIn{Pin: Pin{Name: name, Version: number, URL: source.URL, Integrity: source.Integrity, Source: true}, requiresPython: source.RequiresPython}
		more, err = true, cmp.Or(err, p.write(wheel, p.standIns[wheel], nil))
	}
	return more, err
}

func (p *Pip) write(wheel string, s *standIn, requires []string) error {
	metadata := fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n", s.Name, s.Version)
	if s.requiresPython != "" {
		metadata += "Requires-Python: " + strings.Join(strings.Fields(s.requiresPython), "") + "\n"
	}
	for _, line := range requires {
		metadata += line + "\n"
	}
	var data bytes.Buffer
	entries := zip.NewWriter(&data)
	for name, content := range map[string]string{"METADATA": metadata, "WHEEL": "Wheel-Version: 1.0\nTag: py3-none-any\n"} {
		entry, err := entries.Create(strings.TrimSuffix(wheel, "-py3-none-any.whl") + ".dist-info/" + name)
		if err != nil {
			return err
		}
		fmt.Fprint(entry, content)
	}
	return cmp.Or(entries.Close(), os.WriteFile(filepath.Join(p.Temp, "stand-ins", wheel), data.Bytes(), 0o600))
}

// Install takes the pins from a folder of scanned archives. Neither it nor any build can reach an index.
func (p *Pip) Install(ctx context.Context, pins []Pin, archives string) error {
	argv := []string{p.python, "-m", "pip", "install", "--no-deps", "--no-input", "--no-cache-dir", "--disable-pip-version-check"}
	for _, pin := range pins {
		argv = append(argv, pin.Name+"=="+pin.Version)
	}
	links := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(archives))}
	_, err := p.run(ctx, p.Temp, []string{"PIP_NO_INDEX=1", "PIP_FIND_LINKS=" + links.String()}, true, argv...)
	return err
}
