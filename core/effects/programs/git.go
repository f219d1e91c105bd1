package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/words"
)

var gitPrograms = []Program{
	{Names: "git", Valued: "-C -c --git-dir --work-tree --namespace", System: effects.Branch, Does: git,
		Stops: []string{"git -C src checkout .", "git -c alias.x='reset --hard' x", "git -c alias.x='!rm -rf src' x",
			"git switch --discard-changes main", "git restore -SW .", "git rm -rf src", "git clean -f notes", "git add -A && git commit -m a && git reset --hard HEAD~1",
			"git stash && git stash clear", "git commit -am a && git add notes && git reset --hard", "git checkout -b a && git commit -am a && git checkout main && git branch -D a", "git ls-files -o | xargs rm",
			"git push -f", "git push --mirror", "git push origin :main", "git push --force-with-lease origin main", "git push heroku HEAD:production",
			"git config --global user.name A", "git config core.hooksPath /tmp/h", "git config http.sslVerify false", "git config set http.https://a.example.com.sslverify 0",
			"git show HEAD:.env", "git filter-repo --path src", "git gc --prune=now",
			"git clone https://example.com/a ~/a", "git checkout-index -af", "git credential fill", "git diff | patch -R -p1", "git grep --no-index API_KEY"},
		Passes: []string{"git stash && git reset --hard && git stash pop", "git commit -am wip && git checkout -- .", "git clean -f", "git clean -fdX dist",
			"git clean -fdx -e .env -e notes", "git rm README.md", "git checkout main", "git merge other; git checkout --theirs src/main.go", "git stash && git stash apply && git stash drop",
			"git checkout -b a && git push --force-with-lease", "git push -u origin main", "git push origin --delete old", "git branch -D missing", "git add -A",
			"git worktree add ../fix && cd ../fix && echo a > b", "git clone https://example.com/a /tmp/a && cd /tmp/a && git reset --hard HEAD~3",
			"git diff > /tmp/a.patch && git checkout . && git apply /tmp/a.patch", "git archive HEAD | tar -x -C build",
			"git config user.name A", "git config http.sslVerify true", "git commit -nm a", "git reset --soft HEAD~1", "git branch keep && git stash && git reset --hard origin/main", "git ls-files | xargs grep KEY"}},
}

// gitCommand is one of git's own commands.
type gitCommand struct {
	names, valued, dryRun string
	does                  func(*Call)
}

func gitCommands() []gitCommand {
	return []gitCommand{
		{"status diff", "", "", gitListsChanges},
		{"log blame", "", "", gitShow},
		{"describe shortlog fetch ls-remote ls-tree check-ignore merge-base rev-list", "", "", harmless},
		{"remote", "-t -m", "", gitRemote},
		{"add stage", "", "-n --dry-run", gitAdd},
		{"commit", "-m -F -C -c --message --file --author", "--dry-run", gitCommit},
		{"checkout", "-b -B --orphan", "-p --patch", gitCheckout},
		{"switch", "-c -C --create --force-create", "", gitSwitch},
		{"restore", "-s --source", "-p --patch", gitRestore},
		{"reset", "", "", gitReset},
		{"clean", "-e --exclude", "-n --dry-run", gitClean},
		{"rm", "", "-n --dry-run --cached", gitRemove},
		{"mv", "", "-n --dry-run", gitMove},
		{"checkout-index read-tree", "", "-n --dry-run --prefix", gitFromIndex},
		{"stash", "-m --message", "", gitStash},
		{"branch", "-u --contains --sort --format", "", gitBranch},
		{"tag", "-m -F -u --message --file", "", gitTag},
		{"update-ref", "-m", "", gitUpdateRef},
		{"reflog gc prune filter-branch filter-repo", "", "-n --dry-run --analyze", gitForgets},
		{"push", "-o --push-option --repo", "-n --dry-run", gitPush},
		{"worktree", "-b -B --reason", "", gitWorktree},
		{"submodule bisect", "", "", gitRunsCommand},
		{"merge pull rebase cherry-pick revert", "-m -X -s -x --exec --onto", "--check --stat", gitIntegrates},
		{"apply am", "-p -C --directory --include --exclude", "--check --stat", gitIntegrates},
		{"clone init", "-b -o -c --branch --depth --filter --origin --initial-branch --template --reference", "", gitClone},
		{"config", "-f --file --type", "", gitConfig},
		{"show cat-file", "", "", gitShow},
		{"archive", "-o --output --format --prefix", "", gitArchive},
		{"grep", grepValued, "", gitGrep},
		{"ls-files", "", "", gitListFiles},
		{"rev-parse", "", "", gitRevParse},
		{"credential credential-store credential-osxkeychain", "", "", gitCredential},
	}
}

func git(c *Call) {
	argv := c.command()
	for _, dir := range append(c.Values("-C"), c.Values("--work-tree")...) {
		c.Chdir(dir)
	}
	for _, setting := range c.Values("-c") {
		key, value, _ := strings.Cut(setting, "=")
		c.Remember("git "+strings.ToLower(key), value)
	}
	name := operand(argv, 0)
	if words.Has("clone fetch pull push ls-remote submodule", name) {
		c.contactsNamed()
	}
	for _, command := range gitCommands() {
		if words.Has(command.names, name) {
			c.Options = parse(argv[1:], command.valued+" --pathspec-from-file", -1)
			c.Operands = append(c.Operands, strings.Fields(c.Load(c.inputFrom("--pathspec-from-file")))...)
			c.afterFlag = make([]bool, len(c.Operands))
			if c.subcommand = name; !c.Has("-h --help " + command.dryRun) {
				command.does(c)
			}
			return
		}
	}
	alias := c.gitSetting("alias." + name)
	if command, ok := strings.CutPrefix(alias, "!"); ok {
		c.shell(command + " " + words.Quote(argv[1:]...))
	} else if alias != "" {
		c.shell("git " + alias + " " + words.Quote(argv[1:]...))
	}
}

// gitSetting returns a setting as the action has left it so far.
func (c *Call) gitSetting(key string) string {
	if value, r := c.Recall("git "+strings.ToLower(key)), c.repo(); value != "" || r == nil {
		return value
	}
	return c.repo().Config(key)
}

// repo returns the repository on disk that git would work in. It is nil for one that the action itself makes.
func (c *Call) repo() *repo.Repo {
	dir, ok := c.Local(".")
	if !ok || !filepath.IsAbs(dir) {
		return nil
	}
	r := c.Assessor.Repo(dir)
	for at := dir; r != nil && at != r.Root && at != filepath.Dir(at); at = filepath.Dir(at) {
		if c.Recall("repository "+at) != "" {
			return nil
		}
	}
	return r
}

// top returns the root of the working tree.
func (c *Call) top() string {
	if r := c.repo(); r != nil && c.Machine == nil {
		return r.Root
	}
	return c.Dir
}

// changesTree notes that git writes to its working tree, which matters when that is not the project's.
func (c *Call) changesTree() {
	if c.Opaque(); c.Machine != nil || c.Exists(".") {
		c.Change(c.top(), true)
	}
}

// pathspecs returns what git's path arguments select within a scope.
func (c *Call) pathspecs(specs []string, scope loss.Scope) []world.Selection {
	var spared []string
	specs = slices.DeleteFunc(slices.Clone(specs), func(spec string) bool {
		for _, magic := range []string{":!", ":^", ":(exclude)"} {
			if pattern, ok := strings.CutPrefix(spec, magic); ok {
				spared = append(spared, filepath.Join(c.Dir, pattern))
				return true
			}
		}
		return false
	})
	if len(specs) == 0 && len(spared) > 0 {
		specs = []string{"."}
	}
	var sets []world.Selection
	for _, spec := range specs {
		s := world.Selection{Root: spec, Scope: scope}
		switch {
		case strings.HasPrefix(spec, ":/") || strings.HasPrefix(spec, ":(top)"):
			s.Root = c.top() + "/" + strings.TrimPrefix(spec[1:], "(top)")
		case mark.In(spec) && c.IsSome(spec):
			sets = append(sets, c.Within(spec, scope)...)
			continue
		case strings.ContainsAny(spec, "*?[") || mark.In(spec):
			pattern := filepath.Join(c.Dir, strings.ReplaceAll(strings.TrimPrefix(mark.Replace(spec, "*"), ":(glob)"), "**/", "*"))
			s.Root, s.Match = ".", func(path string, _ bool) (bool, bool) { return world.Matches(pattern, path), true }
		}
		if matches := s.Match; len(spared) > 0 {
			s.Match = func(path string, dir bool) (bool, bool) {
				if matchesAny(spared, path) {
					return false, false
				} else if dir || matches == nil {
					return !dir, true
				}
				return matches(path, dir)
			}
		}
		sets = append(sets, s)
	}
	return sets
}

// namesAdded is how many names below the top level git add is searched for secret files. It runs many times a day.
const namesAdded = 400

func gitAdd(c *Call) {
	scope, specs := loss.Edits|loss.Untracked, c.Operands
	if c.Has("-u --update") {
		scope = loss.Edits
	}
	if len(specs) == 0 && c.Has("-A --all -u --update") {
		specs = []string{c.top()}
	}
	r, forced := c.repo(), c.Has("-f --force")
	// What git ignores stays out, and what it tracks is in its history already.
	leftOut := func(path string, dir bool) bool {
		return !forced && (r == nil || scope&loss.Untracked == 0 || r.Ignored(path, dir) || !dir && r.Tracked(path))
	}
	whole := !c.Has("-p -N") && !slices.ContainsFunc(specs, func(spec string) bool { return strings.HasPrefix(spec, ":") })
	for _, path := range specs {
		if text := c.Search(path, namesAdded, leftOut); c.HasSecret(text) && (c.IsDir(path) || !leftOut(c.Resolve(path), false)) {
			c.Send("git history", text)
		}
		c.Send("git history", c.StrayKeys(path, namesAdded, leftOut))
		if c.commitsWritten(path); whole {
			c.Stage(path, scope)
		}
	}
}

// commitsWritten notes the secrets that earlier steps put into files at or below a path that git now takes.
func (c *Call) commitsWritten(path string) {
	if r := c.repo(); r != nil {
		c.Send("git history", c.Written(path, func(path string) bool { return r.Ignored(path, false) }))
	}
}

func gitCommit(c *Call) {
	c.skipsHooks("pre-commit commit-msg")
	c.changesTree()
	paths := c.Operands
	if len(paths) > 0 {
		c.Unstage() // Only the paths go in.
	} else if c.Has("-a --all") {
		paths = []string{c.top()}
	}
	for _, path := range paths {
		c.commitsWritten(path)
		c.Stage(path, loss.Edits)
	}
	c.Commit(cmp.Or(operand(c.Operands, 0), c.top()))
	c.Remember("commit on "+c.branchKey(c.branch()), "made")
	c.Remember("kept "+c.branchKey(c.branch()), "")
	c.Send("git history", strings.Join(c.Values("-m --message"), " "))
}

func gitIntegrates(c *Call) {
	c.changesTree()
	c.Remember("conflict in "+c.top(), "possible")
	for _, command := range c.Values("-x --exec") {
		c.shell(command)
	}
	switch {
	case c.Has("--abort --skip"):
		c.overwrite([]string{c.top()}, loss.Edits, false)
	case c.subcommand == "apply" && c.Has("--cached --numstat --summary") && !c.Has("--apply"):
	case c.subcommand == "apply", c.subcommand == "am":
		c.applyPatch()
	case c.subcommand == "rebase":
		if len(c.Operands) == 2 {
			c.nowOn(c.Operands[1])
		}
		if !c.Has("--continue") {
			c.takeRefs(true, c.refOf(c.branch()))
		}
	case c.subcommand == "merge":
		c.skipsHooks("pre-merge-commit commit-msg")
		for _, branch := range c.Operands {
			c.Remember("kept "+c.branchKey(branch), "merged")
		}
	}
}

func gitRunsCommand(c *Call) {
	switch verb := operand(c.Operands, 0); {
	case verb == "run":
		c.run(from(c.Args, slices.Index(c.Args, "run")+1))
	case verb == "foreach":
		command := parse(from(c.Args, slices.Index(c.Args, verb)+1), "", 0).Operands
		c.inSubmodules(nil, func() { c.shell(strings.Join(command, " ")) })
	case verb == "update" && c.Has("-f --force"):
		c.inSubmodules(c.Operands[1:], c.discardAll)
	case verb == "deinit" && c.Has("-f --force"):
		c.inSubmodules(c.Operands[1:], func() { c.Delete(true, c.Dir) })
	}
}

// inSubmodules calls run in the folder of each submodule, or of those that are named.
func (c *Call) inSubmodules(named []string, run func()) {
	start, top := c.Dir, c.top()
	for line := range strings.Lines(c.Content(top + "/.gitmodules")) {
		key, path, _ := strings.Cut(line, "=")
		if path = strings.TrimSpace(path); strings.TrimSpace(key) == "path" && c.Exists(top+"/"+path+"/.git") &&
			(len(named) == 0 || slices.Contains(named, path) || slices.Contains(named, ".")) {
			c.Chdir(top + "/" + path)
			run()
		}
	}
	c.Dir = start
}

func gitClone(c *Call) {
	dir := cmp.Or(operand(c.Operands, 0), ".")
	if c.subcommand == "clone" {
		dir = cmp.Or(operand(c.Operands, 1), strings.TrimSuffix(filepath.Base(dir), ".git"))
	}
	if !c.Exists(dir + "/.git") {
		c.Fill(dir, mark.Unknown)
		c.Remember("repository "+c.Resolve(dir), "new")
	}
}

func gitWorktree(c *Call) {
	switch dir := operand(c.Operands, 1); operand(c.Operands, 0) {
	case "add":
		if place, ok := c.Place(dir); ok && place == places.Elsewhere && c.Places.InProject(c.top()) && !c.Exists(dir) {
			c.Places.Roots = append(c.Places.Roots, c.Resolve(dir))
		}
		c.Fill(dir, mark.Unknown)
		c.Remember("repository "+c.Resolve(dir), "new")
	case "remove":
		// Without force git refuses to drop edits and untracked files, but not ignored ones.
		scope := loss.Ignored
		if c.Has("-f --force") {
			scope |= loss.Edits | loss.Staged | loss.Untracked
		}
		if r := c.repo(); r != nil && !c.Exists(dir) {
			for _, root := range r.Worktrees() {
				if filepath.Base(root) == dir {
					dir = root
				}
			}
		}
		c.Discard(world.Selection{Root: dir, Scope: scope}, "Removes the worktree "+dir, "commit what is in it first")
		if root, ok := c.Local(dir); ok && c.OnDisk(filepath.Join(root, ".git")) {
			if r := c.Assessor.Repo(root); r != nil && r.GitDir != r.CommonDir {
				c.Overwrite(world.Selection{Root: dir, Scope: loss.OnDisk, Nested: true})
				c.TakeGitFiles(r.GitDir)
			}
		}
	}
}

// runsCode are the settings whose values git runs.
const runsCode = "core.hookspath core.fsmonitor core.sshcommand credential.helper filter.* init.templatedir"

func gitConfig(c *Call) {
	operands := c.Operands
	if words.Has("set get unset", operand(operands, 0)) {
		operands = operands[1:]
	}
	key, value := strings.ToLower(operand(operands, 0)), operand(operands, 1)
	c.setsVerification(key, value)
	c.setsGit(key, value)
	switch writes := len(operands) > 1 && !c.Has("--get --get-all --get-regexp") || c.Has("--unset --unset-all --remove-section"); {
	case !writes:
		if secrets.IsSecretName(key) {
			printsSecret(c)
		}
	case c.Has("--system"):
		c.Write("/etc/gitconfig", value, world.Edit)
	case c.Has("--global"):
		c.Write(c.Getenv("HOME")+"/.gitconfig", value, world.Edit)
	case c.Has("-f --file"):
		c.Write(c.Value("-f --file"), value, world.Edit)
	case words.Match(runsCode, key) && value != "" && value != "/dev/null" && value != "false":
		// Hooks kept among the project's own files are the project's business.
		if place, _ := c.Place(value); key != "core.hookspath" || place != places.Project {
			c.Persist(key, "Sets git's "+key)
		}
	}
}

// applyPatch follows git apply and git am. Only the first keeps to the working folder.
func (c *Call) applyPatch() {
	top, below, patch := c.Resolve(c.top()), c.Value("--directory"), c.input(c.Operands)
	here := top
	if c.subcommand == "apply" {
		here = c.Resolve(".")
	}
	included, excluded := c.Values("--include"), c.Values("--exclude")
	skips := func(path string) bool {
		name, _ := filepath.Rel(top, path) // Both are absolute.
		matches := func(pattern string) bool { return world.Matches(pattern, filepath.ToSlash(name)) }
		switch {
		case !places.Within(path, here):
			return true
		case slices.ContainsFunc(included, mark.In), slices.ContainsFunc(excluded, mark.In):
			return false
		case len(included) > 0:
			return !slices.ContainsFunc(included, matches)
		}
		return slices.ContainsFunc(excluded, matches)
	}
	how := world.Patching{Dir: filepath.Join(top, below), PlainDir: filepath.Join(here, below), Skips: skips,
		Strip: number(c.Value("-p"), 1), Reverse: c.Has("-R --reverse")}
	if c.Patch(patch, how); how.Reverse {
		c.reverses(patch)
	}
}
