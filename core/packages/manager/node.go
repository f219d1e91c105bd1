package manager

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/packages/registry"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/files"
)

// tool is how one package manager is driven.
type tool struct {
	program, lockfile string
	// resolve adds packages to the lockfile and runs none of them. install takes what the lockfile says.
	resolve, install string
	read             func([]byte) ([]Pin, error)
}

func tools() []tool {
	const npmResolve, npmInstall = "install --package-lock-only --package-lock --save --ignore-scripts --no-audit --no-fund", "install --package-lock --no-save --no-audit --no-fund"
	return []tool{
		{"pnpm", "pnpm-lock.yaml", "add --lockfile-only --ignore-scripts --ignore-workspace-root-check", "install --frozen-lockfile", readPNPMLock},
		{"bun", "bun.lock", "add --lockfile-only --ignore-scripts", "install --frozen-lockfile", readBunLock},
		{"yarn", "yarn.lock", "add --ignore-scripts --non-interactive --ignore-workspace-root-check", "install --frozen-lockfile --non-interactive", readYarnLock},
		{"npm", "npm-shrinkwrap.json", npmResolve, npmInstall, readNPMLock},
		{"npm", "package-lock.json", npmResolve, npmInstall, readNPMLock},
	}
}

// Node is an install by npm, pnpm, Yarn or Bun. It is worked out in a copy of the project's manifests.
type Node struct {
	Job
	tool
	// Root holds the lockfile.
	Root string
	// Before is what the lockfile held.
	Before []Pin
	berry  bool
	// originals holds the content of each file that was copied.
	originals map[string][]byte
}

type manifest struct {
	registry.Needs
	Dev        registry.Strings `json:"devDependencies"`
	Manager    string           `json:"packageManager"`
	Workspaces any              `json:"workspaces"`
}

func readManifest(dir string) (m manifest, found bool) {
	data, err := os.ReadFile(filepath.Join(dir, "package.json"))
	_ = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &m, registry.Lenient()) // The package manager will say what is wrong.
	return m, err == nil
}

func exists(parts ...string) bool { return files.Exists(filepath.Join(parts...)) }

// NewNode finds the project that a job is in, and its package manager.
func NewNode(job Job) (*Node, error) {
	all := tools()
	n := &Node{Job: job, tool: all[len(all)-1], originals: map[string][]byte{}}
	n.Dir = files.RealPath(n.Dir)
	if job.Global {
		n.Dir = filepath.Join(job.Temp, "global")
	}
	found := false
	for dir := n.Dir; !job.Global && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		m, ok := readManifest(dir)
		if ok && !found {
			n.Dir, n.Root, found = dir, dir, true
		} else if found && (m.Workspaces != nil || exists(dir, "pnpm-workspace.yaml")) {
			n.Root = dir
		}
		if exists(dir, ".git") || found && slices.ContainsFunc(all, func(t tool) bool { return exists(n.Root, t.lockfile) }) {
			break
		}
	}
	n.Root = cmp.Or(n.Root, n.Dir)
	m, _ := readManifest(n.Root)
	named, version, _ := strings.Cut(m.Manager, "@")
	if named == "" && exists(n.Root, "pnpm-workspace.yaml") {
		named = "pnpm"
	} else if named == "" && exists(n.Root, ".yarnrc.yml") && !slices.ContainsFunc(all, func(t tool) bool { return exists(n.Root, t.lockfile) }) {
		named = "yarn"
	}
	for _, t := range all {
		if exists(n.Root, t.lockfile) && (named == "" || named == t.program) || named == t.program && named != "npm" {
			n.tool = t
			break
		}
	}
	if exists(n.Root, "bun.lockb") && !exists(n.Root, "bun.lock") {
		return nil, errors.New("bun.lockb cannot be read; convert it with `bun install --save-text-lockfile`")
	}
	lock, _ := os.ReadFile(filepath.Join(n.Root, n.lockfile)) // A new project has none.
	if n.program == "yarn" && (bytes.Contains(lock, []byte("__metadata:")) || exists(n.Root, ".yarnrc.yml") || version != "" && !strings.HasPrefix(version, "1.")) {
		n.berry, n.resolve, n.install, n.read = true, "add --mode=skip-build", "install --immutable", readBerryLock
	}
	var err error
	if len(bytes.TrimSpace(lock)) > 0 {
		if n.Before, err = n.read(bytes.TrimPrefix(lock, []byte("\ufeff"))); err != nil {
			err = fmt.Errorf("read %s: %w", n.lockfile, err)
		}
	}
	return n, err
}

// Program returns the package manager's name.
func (n *Node) Program() string { return n.program }

// shadow returns where the copy of a path is. It keeps the whole path, so that relative ones still lead somewhere.
func (n *Node) shadow(path string) string {
	return filepath.Join(n.Temp, "project", path[len(filepath.VolumeName(path)):])
}

func (n *Node) copyFile(path string) error {
	data, err := files.ReadLimited(path, 256<<20)
	if _, done := n.originals[path]; done || files.Missing(err) || errors.Is(err, files.ErrNotRegular) {
		return nil
	} else if err != nil {
		return err
	}
	n.originals[path] = data
	err = cmp.Or(os.MkdirAll(filepath.Dir(n.shadow(path)), 0o700), os.WriteFile(n.shadow(path), data, 0o600))
	if filepath.Base(path) == "package.json" {
		m, _ := readManifest(filepath.Dir(path))
		for _, group := range []map[string]string{m.Installed(), m.Dev} {
			for _, wanted := range group {
				if _, local, ok := strings.Cut(wanted, ":"); ok && isLocal(wanted) && strings.ContainsAny(local, "./") && !filepath.IsAbs(local) {
					target := filepath.Join(filepath.Dir(path), local)
					err = cmp.Or(err, n.copyFile(target), n.copyFile(filepath.Join(target, "package.json")))
				}
			}
		}
	}
	return err
}

const resolvedFrom = "package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml yarn.lock bun.lock bunfig.toml " +
	".npmrc .yarnrc .yarnrc.yml .pnpmfile.* *.patch .nvmrc .node-version .tool-versions"

func (n *Node) copyProject() error {
	err := os.MkdirAll(n.shadow(n.Dir), 0o700)
	m, ok := readManifest(n.Root)
	if !ok {
		return cmp.Or(err, os.WriteFile(filepath.Join(n.shadow(n.Dir), "package.json"), []byte("{}\n"), 0o600), n.copyFile(filepath.Join(n.Dir, ".npmrc")))
	}
	members := m.Workspaces != nil || exists(n.Root, "pnpm-workspace.yaml")
	return cmp.Or(err, filepath.WalkDir(n.Root, func(path string, entry fs.DirEntry, err error) error {
		inYarn := strings.Contains(filepath.ToSlash(path), "/.yarn/")
		switch {
		case err != nil || path == n.Root:
		case entry.IsDir() && (words.Has("node_modules .git .venv", entry.Name()) || inYarn && words.Has("cache unplugged", entry.Name()) ||
			!members && !inYarn && !words.Has(".yarn patches", entry.Name())):
			return fs.SkipDir
		case !entry.IsDir() && (words.Match(resolvedFrom, entry.Name()) || inYarn && strings.HasSuffix(path, "js")):
			return n.copyFile(path)
		}
		return nil
	}))
}

// Resolve returns all that the lockfile would hold.
func (n *Node) Resolve(ctx context.Context) ([]Pin, error) {
	if err := n.copyProject(); err != nil {
		return nil, err
	}
	argv := slices.Concat([]string{n.program}, strings.Fields(n.resolve), n.Specs)
	if n.Dev {
		argv = append(argv, "-D")
	}
	if n.Global {
		argv = append(argv, "--cache", filepath.Join(n.Temp, "cache"))
	}
	env := []string{"npm_config_ignore_scripts=true", "npm_config_update_notifier=false"}
	if n.berry {
		env = append(env, "YARN_ENABLE_SCRIPTS=0", "YARN_ENABLE_GLOBAL_CACHE=0", "YARN_CACHE_FOLDER="+filepath.Join(n.Temp, "cache"))
	}
	if _, err := n.run(ctx, n.shadow(n.Dir), env, false, argv...); err != nil {
		return nil, err
	}
	lock, err := os.ReadFile(filepath.Join(n.shadow(n.Root), n.lockfile))
	if err != nil {
		return nil, fmt.Errorf("%s wrote no %s, so the install cannot be pinned", n.program, n.lockfile)
	}
	pins, err := n.read(lock)
	if n.berry {
		n.findZips(pins)
	}
	return pins, err
}

// findZips finds what Yarn has fetched, which is what it will install.
func (n *Node) findZips(pins []Pin) {
	zips, _ := os.ReadDir(filepath.Join(n.Temp, "cache")) // A pin without a file is refused later.
	for i := range pins {
		pin := &pins[i]
		for _, zip := range zips {
			rest, ok := strings.CutPrefix(zip.Name(), strings.Replace(pin.Name, "/", "-", 1)+"-npm-"+pin.Version+"-")
			if ok && strings.Count(rest, "-") == 1 {
				pin.File, pin.Elsewhere = filepath.Join(n.Temp, "cache", zip.Name()), false
			}
		}
	}
}

// Install takes exactly what Resolve returned. If that fails, the manifest and the lockfile are put back.
func (n *Node) Install(ctx context.Context) (err error) {
	if n.Global {
		// There is no lockfile, so npm is kept to a cache that holds only the archives that were scanned.
		options := []string{"--cache", filepath.Join(n.Temp, "cache"), "--no-audit", "--no-fund", "--no-update-notifier"}
		if _, err = n.run(ctx, n.shadow(n.Dir), nil, false, append([]string{"npm", "ci", "--ignore-scripts"}, options...)...); err == nil {
			_, err = n.run(ctx, n.Temp, nil, true, slices.Concat([]string{"npm", "install", "--global", "--offline"}, options, n.Specs)...)
		}
		return err
	}
	for path, old := range n.originals {
		if now, _ := os.ReadFile(path); !bytes.Equal(now, old) {
			return fmt.Errorf("%s changed during the scan, so nothing was installed; try again", path)
		}
	}
	for _, path := range []string{filepath.Join(n.Dir, "package.json"), filepath.Join(n.Root, n.lockfile), filepath.Join(n.Root, "pnpm-workspace.yaml")} {
		old, existed := n.originals[path]
		data, missing := os.ReadFile(n.shadow(path))
		if missing != nil || bytes.Equal(data, old) {
			continue
		}
		defer func() {
			if err != nil && existed {
				err = errors.Join(err, files.Replace(path, old, 0o644))
			} else if err != nil {
				_ = os.Remove(path) // It may not have been written.
			}
		}()
		if err = files.Replace(path, data, 0o644); err != nil {
			return err
		}
	}
	_, err = n.run(ctx, n.Root, nil, true, append([]string{n.program}, strings.Fields(n.install)...)...)
	return err
}
