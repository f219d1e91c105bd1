package programs

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
)

var filePrograms = []Program{
	{Names: "rm grm unlink srm", Does: remove,
		Stops:  []string{"rm -rf src", "rm notes/draft.md", "rm .env", `rm -rf "$(mytool --dir)"`, "rm -rf /tmp/*", "rm -rf src/../notes"},
		Passes: []string{"rm -rf node_modules dist", "rm README.md", "rm -f .git/index.lock", "rm src", `rm -rf "/tmp/run-$$"`}},
	{Names: "rimraf del-cli trash trash-put", DryRun: "--dry-run", Does: removeGlobs, Stops: []string{"rimraf 'not*'"}, Passes: []string{"rimraf 'dist/**'"}},
	{Names: "shred", Valued: "-n -s", Does: shred, Stops: []string{"shred -u .env", "shred /dev/sda"}, Passes: []string{"shred -u dist/app.js"}},
	{Names: "truncate", Valued: "-s --size -r", Does: truncate, Stops: []string{"truncate -s 0 src/main.go"}, Passes: []string{"truncate -s 1M build/disk.img"}},
	{Names: "cp gcp", Valued: "-t --target-directory -S", Does: copyFiles,
		Stops:  []string{"cp README.md notes/draft.md", "cp /dev/null src/main.go", "cp ~/.ssh/id_ed25519 /tmp/k", "cp .env x && cat x"},
		Passes: []string{"cp -n .env.example .env", "cp .env .env.bak", "cp src/main.go /tmp/m && git checkout src/main.go && cp /tmp/m src/main.go"}},
	{Names: "install", Valued: "-t -m -o -g --mode", Does: install, Stops: []string{"install -m 755 build/app /usr/local/bin/app", "install -Dm4755 README.md bin/a", "install --mode=u=rwxs README.md a"},
		Passes: []string{"install -d build/x", "install -D -m 0755 README.md bin/a"}},
	{Names: "mv gmv", Valued: "-t --target-directory -S", Does: move,
		Stops:  []string{"mv README.md notes/draft.md", "mv notes build/ && rm -rf build", "mkdir a && mv notes/* a && rm -r a", "mv notes /tmp/", "mv .git /tmp/g"},
		Passes: []string{"mv notes docs", "mv notes/draft.md . && rm -r notes", "mv src/main.go /tmp/m; go vet; mv /tmp/m src/main.go"}},
	{Names: "ln", Valued: "-t", Does: link,
		Stops: []string{"ln -sf README.md notes/draft.md", "ln -s ~/Documents d && rm -rf d/"}, Passes: []string{"ln -s ~/Documents d && rm -rf d"}},
	{Names: "mkdir", Valued: "-m --mode", Does: mkdir, Passes: []string{"mkdir -p ~/.local/bin"}},
	{Names: "touch mkfifo", Valued: "-d -t -r -m", Does: touch, Stops: []string{"touch ~/.beam/x"}, Passes: []string{"touch src/main.go"}},
	{Names: "mktemp", Valued: "-p", Does: mktemp, Passes: []string{`d=$(mktemp -d); trap 'rm -rf "$d"' EXIT`}},
	{Names: "chmod chown chgrp chattr chflags setfacl", Does: chmod,
		Stops: []string{"chmod -R 777 ~/.ssh", "chown -R dev /etc", "chmod u+s build/app", "chmod 04755 build/app", "chmod go-w,u=rwxs build/app", "chmod -R 777 .",
			"chmod a+w README.md", "chmod -R o=rwx src", "find . -type f -exec chmod 666 {} +", "chmod 644 ~/.ssh/id_ed25519", "chmod 000 ~/.ssh/id_ed25519", "chmod 600 ~/.ssh"},
		Passes: []string{"chmod 600 ~/.ssh/id_ed25519 ~/.aws/credentials", "chmod 700 ~/.ssh", "chmod go-rwx ~/.ssh/id_ed25519", "chmod -R 777 build", "chmod +w README.md",
			"chmod -R g+ws src", "mkdir s && chmod 777 s", "chmod -R 755 .", "chmod +x src/main.go", "chmod 600 .env"}},
	{Names: "dd", Does: dd, Stops: []string{"dd if=/dev/zero of=/dev/sda", "dd if=.env", "dd if=/dev/zero of=notes/draft.md"}, Passes: []string{"dd if=/dev/zero of=/dev/null"}},
	{Names: "patch", Valued: "-d -i -p -o --directory --input --strip", DryRun: "--dry-run", Does: patch, Stops: []string{"patch ~/.zshrc < fix.diff"}, Passes: []string{"patch -p1 < fix.diff"}},
	{Names: "ls", Valued: "-I", Does: list, Stops: []string{"ls | grep -v dist | xargs rm -rf"}, Passes: []string{"ls -la ~/.ssh", "cd build && ls | xargs rm"}},
	{Names: "find gfind", Does: find,
		Stops: []string{"find . -name '*.md' -delete", `find . -name .env -exec cat {} \;`, "find . -maxdepth 1 -mindepth 1 ! -name .git -exec rm -rf {} +",
			`find notes -type f | while read -r f; do rm "$f"; done`},
		Passes: []string{"find . -name '*.pyc' -delete", "find . -type d -empty -delete", "find . -name '*.go' | xargs grep -n main",
			"find . -path ./notes -prune -o -name '*.md' -exec rm {} +", "find . -name node_modules -prune -print0 | xargs -0 rm -rf"}},
	{Names: "fd fdfind", Valued: "-e -t -d -E --extension --type --exclude", Does: fd, Stops: []string{"fd -e md -x rm"}, Passes: []string{"fd -e orig -X rm"}},
	{Names: "which type whereis", Does: which, Stops: []string{"rm $(which beam-hook)"}, Passes: []string{"which beam"}},
}

func remove(c *Call) { c.Delete(c.Has("-r -R --recursive"), c.Operands...) }

func removeGlobs(c *Call) {
	for _, pattern := range c.Operands {
		if matches := c.Glob(pattern); len(matches) > 0 {
			c.Delete(true, matches...)
		} else {
			c.Delete(true, pattern)
		}
	}
}

func shred(c *Call) {
	for _, path := range c.Operands {
		c.Write(path, "", world.Replace)
	}
}

func truncate(c *Call) {
	if !strings.HasPrefix(c.Value("-s --size"), "+") {
		shred(c)
	}
}

// transfers calls each for every source of cp, mv or ln and the exact path that it goes to.
func (c *Call) transfers(each func(from, to string)) {
	sources, dest := c.Operands, c.Value("-t --target-directory")
	intoFolder := dest != "" || len(sources) > 2
	if dest == "" && len(sources) > 1 {
		sources, dest = sources[:len(sources)-1], sources[len(sources)-1]
	}
	if intoFolder {
		dest += "/"
	}
	for _, source := range sources {
		to := dest
		if !c.Has("-T --no-target-directory") {
			to = c.Into(source, dest)
		}
		switch exists := c.Exists(to) && !c.IsDir(to); {
		case dest == "", exists && c.keepsExisting(), c.Program == "cp" && c.IsDir(source) && !c.Has("-r -R -a --recursive --archive"):
			continue
		case c.SurelyMissing(filepath.Dir(to)) && c.Exists(source) && c.Program != "ln" && !c.Has("-D --parents") && c.IsProjectPath(to):
			continue // It fails, so the source is saved nowhere.
		case exists && c.Has("-b --backup"):
			c.Move(to, to+"~")
		}
		each(source, to)
	}
}

func (c *Call) keepsExisting() bool {
	return c.Program != "ln" && (c.Has("-n --no-clobber") || c.Value("--update") == "none" || c.Has("-i --interactive") && !c.Has("-f") && c.Stdin == "")
}

func copyFiles(c *Call) { c.transfers(c.Copy) }
func move(c *Call)      { c.transfers(c.Move) }

func install(c *Call) {
	if c.Has("-d --directory") {
		mkdir(c)
		return
	}
	c.transfers(func(from, to string) {
		c.Copy(from, to)
		c.setsUserID(to, c.Value("-m --mode"))
	})
}

func link(c *Call) {
	if len(c.Operands) == 1 {
		c.Operands = append(c.Operands, ".")
	}
	if c.Has("-n -h") && len(c.Operands) == 2 && c.IsLink(c.Operands[1]) {
		c.flags = append(c.flags, flag{name: "-T"})
	}
	c.transfers(func(from, to string) {
		if !c.Has("-s --symbolic") {
			from = c.Absolute(from)
		}
		if c.Has("-f --force") || !c.Exists(to) {
			c.Link(from, to)
		}
	})
}

func mkdir(c *Call) {
	for _, path := range c.Operands {
		c.Mkdir(path)
	}
	if c.Has("-p --parents") {
		c.status = Succeeds
	}
}

func touch(c *Call) {
	for _, path := range c.Operands {
		c.Write(path, "", world.Touch)
	}
}

func mktemp(c *Call) {
	dir, template := c.Value("-p --tmpdir"), operand(c.Operands, 0)
	if dir == "" && template != "" && !c.Has("-t --tmpdir") {
		dir = filepath.Dir(template)
	}
	path := c.TempPath(dir)
	if c.Has("-d --directory") {
		c.Mkdir(path)
	} else {
		c.Write(path, "", world.Touch)
	}
	c.emit(path + "\n")
}

func dd(c *Call) {
	text, out, mode := c.Stdin, "", world.Replace
	for _, arg := range c.Operands {
		key, value, _ := strings.Cut(arg, "=")
		if rest, ok := strings.CutPrefix(value, "~/"); ok {
			value = c.Getenv("HOME") + "/" + rest
		}
		switch {
		case key == "if":
			text = mark.Derived(c.Read(value))
		case key == "of":
			out = value
		case key == "conv" && strings.Contains(value, "notrunc"):
			mode = world.Edit
		}
	}
	if out == "" {
		c.emit(text)
	}
	c.Write(out, text, mode)
}

func patch(c *Call) {
	diff, reverse := c.input(c.Values("-i --input")), c.Has("-R --reverse")
	if c.Opaque(); reverse {
		c.reverses(diff)
	}
	if path := operand(c.Operands, 0); path != "" {
		c.Write(path, c.Stdin+mark.Unknown, world.Edit)
	} else {
		dir := cmp.Or(c.Value("-d --directory"), ".")
		c.Patch(diff, world.Patching{Dir: dir, Strip: number(c.Value("-p --strip"), -1), Reverse: reverse})
		c.Change(dir, true)
	}
}

func list(c *Call) {
	if len(c.Operands) == 1 && c.Exists(c.Operands[0]) {
		c.status = Succeeds
	}
	if !c.captured || c.Has("-l -R") {
		return
	}
	operands := c.Operands
	if len(operands) == 0 {
		operands = []string{"."}
	}
	var names []string
	for _, path := range operands {
		if c.Has("-d") || !c.IsDir(path) {
			names = append(names, path)
			continue
		}
		entries, _ := c.ReadDir(path)
		for _, entry := range entries {
			if entry.Name()[0] != '.' || c.Has("-a -A") {
				names = append(names, entry.Name())
			}
		}
	}
	if !c.Has("-t -S -r") {
		c.emitLines(names)
		return
	}
	// In another order, any of them may be the one that head or tail picks.
	listed := map[string]bool{}
	for _, name := range names {
		listed[filepath.Clean(c.Absolute(name))] = true
	}
	root := filepath.Dir(c.Absolute(operand(names, 0)))
	c.emit(c.Some(world.Selection{Root: root, Match: func(path string, _ bool) (bool, bool) { return listed[path], path == root }}) + "\n")
}

func which(c *Call) {
	for _, name := range c.Operands {
		if !c.captured || mark.In(name) {
			return
		}
		// The agent's PATH may be longer than the hook's, so a program that is not found is put somewhere usual.
		found := "/usr/local/bin/" + name
		for _, dir := range filepath.SplitList(c.Getenv("PATH")) {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				found = filepath.Join(dir, name)
				break
			}
		}
		c.emit(found + "\n")
	}
}
