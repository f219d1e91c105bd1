// Package boundary works out what a command under `beam run` may reach, from the places and the policy that the hook
// judges by. Nothing is visible unless it is named.
//
// The settings, the home folder and the environment are the person's. The project, and all else that an earlier session
// could write, is a stranger's: a link or a git file there never widens the boundary.
package boundary

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/paths"
	"github.com/beamguard/beam/platform/sandbox"
)

// ErrNoProject means that the command was started in a folder that may not be made writable.
var ErrNoProject = errors.New("nothing was started")

// Input is what a boundary is made from. Its paths are absolute.
type Input struct {
	Home, StateDir string
	// Dir is where the command starts, and Project the root of its project, or "" if it has none.
	Dir, Project string
	Env          []string
	// Program is the command's file, if there is a command. Beam are the files of Beam's own programs.
	Program string
	Beam    []string
	// Agents are those whose state the command may use, and Others the rest of those that Beam knows.
	Agents, Others []Agent
	Policy         *policy.Policy
	// Readable and Writable are the settings. A path in them may begin with ~.
	Readable, Writable []string
	// Variables is the setting that names the secret variables to pass on. A name may have a * in it.
	Variables []string
	// Temp, if set, is the folder that is seen as /tmp. It is set where the sandbox has mounts of its own.
	Temp string
	// Sockets are the unix sockets on the machine.
	Sockets []string
}

// Agent is an agent's name, its own folder, and the files in which Beam registers its hook.
type Agent struct {
	Name, Dir string
	HookFiles []string
}

// Boundary is what a command is confined to.
type Boundary struct {
	Plan sandbox.Plan
	// Env is the command's environment.
	Env []string
	// Withheld names the variables that were left out of it because they hold a secret.
	Withheld []string
}

// The reasons for rules.
const (
	whyProject     = "the project"
	whyGit         = "the project's git directory"
	whyWorktree    = "other worktrees"
	whyGitRuns     = "what git would run outside"
	whyAgent       = "the agent's own state"
	whyHooks       = "agents' hook settings"
	whyTemp        = "temp folders"
	whyCache       = "caches"
	whySystem      = "the system"
	whySharedLogs  = "other programs' logs"
	whyTools       = "programs and their settings"
	whyStartup     = "start-up files"
	whySSH         = "SSH, without its keys"
	whyBeam        = "Beam's programs and rules"
	whyRecords     = "Beam's records, grants and undo copies"
	whyHome        = "the rest of your home folder"
	whyCredentials = "credentials"
	whyPersonal    = "personal data"
	whySocket      = "other programs' sockets"
)

// New returns the boundary for a command.
func New(in Input) (Boundary, error) {
	b := &builder{Input: in, plan: sandbox.Plan{Rules: map[string]sandbox.Rule{}, Links: map[string]string{}}}
	b.places, b.targets = &places.Map{Homes: []string{files.RealPath(in.Home)}}, map[string]string{}
	b.state = files.RealPath(in.StateDir)
	if err := b.checkProject(); err != nil {
		return Boundary{}, err
	}
	// What may be written comes first, since that decides which links are trusted, and what must be guarded.
	b.grant(in.Project, sandbox.Rule{Access: sandbox.Write, Why: whyProject, Sockets: true})
	r := repo.At(in.Project, in.Home)
	if r != nil {
		defer r.Close()
		b.openGit(r)
	}
	b.openAgents()
	b.openScratch()
	if err := b.openSetting("run.writable", in.Writable, sandbox.Write); err != nil {
		return Boundary{}, err
	}
	b.openPrograms()
	if err := b.openSetting("run.readable", in.Readable, sandbox.Read); err != nil {
		return Boundary{}, err
	}

	if r != nil {
		b.guardGit(r)
	}
	b.guardHooks()
	b.guardStartup()
	b.hideCredentials()
	if err := b.applyPolicy(); err != nil {
		return Boundary{}, err
	}
	b.openSSH()
	b.guardBeam()
	b.hideSockets()
	b.prune()
	if home := b.places.Homes[0]; b.plan.AccessTo(home) == sandbox.Hidden && home != filepath.Dir(home) {
		b.grant(in.Home, sandbox.Rule{Access: sandbox.Hidden, Why: whyHome})
	}
	if _, rule := b.plan.Governing(in.Dir); rule.Access == sandbox.Hidden {
		return Boundary{}, fmt.Errorf("%w: %s is hidden in the sandbox (%s). Start in a project's folder", ErrNoProject, in.Dir, rule.Why)
	}
	env, withheld := b.environment()
	return Boundary{b.plan, env, withheld}, nil
}

func (b *builder) checkProject() error {
	if b.Project == "" || b.tooWide(b.Project) || b.isSettingsFolder(b.Project) {
		return fmt.Errorf("%w: the command could change all of %s, which is no project. Start in a project's folder, or in a new one", ErrNoProject, b.Dir)
	}
	return nil
}

// isSettingsFolder reports whether a folder is Beam's, or is one in which many programs keep their settings.
func (b *builder) isSettingsFolder(dir string) bool {
	rest, _ := b.places.BelowHome(dir)
	return places.Within(dir, b.state) || words.Has(".config .local .local/share library", rest)
}

func (b *builder) openAgents() {
	for _, agent := range b.Agents {
		rule := sandbox.Rule{Access: sandbox.Write, Why: whyAgent, Placeholder: true}
		b.grant(agent.Dir+"/", rule)
		for name := range strings.FieldsSeq(stateOf(agent.Name).home) {
			// An agent that was given another folder keeps these there.
			if strings.HasSuffix(name, "/") || filepath.Dir(agent.Dir) == b.Home && filepath.Base(agent.Dir) == "."+agent.Name {
				b.grant(b.Home+"/"+name, rule)
			}
		}
	}
}

func (b *builder) openScratch() {
	rule := sandbox.Rule{Access: sandbox.Write, Why: whyCache}
	for _, path := range append(find(b.Home, places.Caches), b.getenv("XDG_CACHE_HOME")) {
		b.grant(path, rule)
	}
	rule.Placeholder = true
	for pair := range strings.FieldsSeq(newCaches) {
		if name, needs, _ := strings.Cut(pair, ":"); len(glob(b.Home, needs)) > 0 {
			b.grant(b.Home+"/"+name+"/", rule)
		}
	}
	if b.Temp != "" {
		// The machine's own holds the sockets of the display, tmux and editors, and gets new ones at any time.
		b.plan.Rules["/tmp"] = sandbox.Rule{Access: sandbox.Write, Why: whyTemp, Dir: true, Sockets: true, Source: b.Temp}
		b.plan.Rules["/var/tmp"] = b.plan.Rules["/tmp"]
		return
	}
	for _, path := range find("", sharedTemp) {
		resolved, _ := b.resolve(path)
		b.plan.Rules[resolved] = sandbox.Rule{Access: sandbox.Write, Why: whyTemp, Dir: true}
	}
}

func (b *builder) openPrograms() {
	for _, path := range find("", system) {
		b.grant(path, sandbox.Rule{Access: sandbox.Read, Why: whySystem})
	}
	for _, path := range find("", sharedLogs) {
		b.hide(path, whySharedLogs)
	}
	for _, path := range find("", nameServices) {
		b.grant(path, sandbox.Rule{Access: sandbox.Read, Why: whySystem, Sockets: true})
	}
	rule := sandbox.Rule{Access: sandbox.Read, Why: whyTools}
	for _, path := range find(b.Home, places.Toolchains+" "+homeTools+" "+places.MaybeCredentials) {
		b.grant(path, rule)
	}
	for _, dir := range filepath.SplitList(b.getenv("PATH")) {
		b.grant(installation(dir), rule)
		b.grant(dir, rule)
	}
	if program, trusted := b.resolve(b.Program); trusted && b.Program != "" {
		b.grant(installation(filepath.Dir(program)), rule)
		b.grant(b.Program, rule)
	}
	for _, variable := range []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"} {
		b.grant(b.getenv(variable), rule)
	}
}

// installation returns the folder that holds all that the programs in dir need, or "" if there is no telling.
func installation(dir string) string {
	if before, _, found := strings.Cut(dir+"/", "/node_modules/"); found {
		return before + "/node_modules"
	}
	if info, err := os.Stat(dir + "/../lib"); err == nil && info.IsDir() && filepath.Base(dir) == "bin" {
		return filepath.Dir(dir)
	}
	return ""
}

func (b *builder) openSetting(key string, list []string, access sandbox.Access) error {
	for _, entry := range list {
		path := entry
		if rest, ok := strings.CutPrefix(entry+"/", "~/"); ok {
			path = filepath.Join(b.Home, rest)
		}
		resolved, trusted := b.resolve(path)
		switch {
		case !filepath.IsAbs(path):
			return fmt.Errorf("%s holds %q, which must begin with / or ~/", key, entry)
		case !trusted:
			return fmt.Errorf("%s holds %s, which goes through a link that the command could change. Name %s if that is meant", key, entry, resolved)
		case b.tooWide(resolved) || places.Within(resolved, b.state) || access == sandbox.Write && b.isSettingsFolder(resolved):
			return fmt.Errorf("%s holds %s, which would undo the sandbox. Name only the folders that are needed", key, entry)
		}
		if info, err := os.Stat(resolved); err == nil && (access == sandbox.Write || b.plan.AccessTo(resolved) == sandbox.Hidden) {
			b.plan.Rules[resolved] = sandbox.Rule{Access: access, Why: "the setting " + key, Dir: info.IsDir(), Sockets: !info.IsDir()}
		}
		b.named = append(b.named, resolved)
	}
	return nil
}

func (b *builder) guardHooks() {
	dirs := slices.Compact([]string{b.Project, b.Dir})
	for i, agent := range slices.Concat(b.Agents, b.Others) {
		state := stateOf(agent.Name)
		// One that is not on this machine runs nothing, and a placeholder for it would only be litter.
		_, err := os.Stat(agent.Dir)
		present := err == nil || i < len(b.Agents)
		for _, file := range agent.HookFiles {
			b.keep(file, whyHooks, present)
		}
		for _, dir := range dirs {
			for name := range strings.FieldsSeq(state.hooks) {
				b.keep(dir+"/"+name, whyHooks, present)
			}
		}
	}
	for _, dir := range dirs {
		for _, path := range find(dir, projectFiles) {
			b.keep(path, whyHooks, false)
		}
	}
	for _, agent := range b.Agents {
		state := stateOf(agent.Name)
		b.keepAll(agent.Dir, state.kept, whyHooks)
		for _, path := range find(agent.Dir, places.List(state.keptIfThere)) {
			b.keep(path, whyHooks, false)
		}
		for name := range strings.FieldsSeq(state.work) {
			path, dir := filepath.Join(b.Project, name), strings.HasSuffix(name, "/")
			info, err := os.Lstat(path)
			if files.RealPath(path) == path && isFolderOrAbsent(filepath.Dir(path)) && (err != nil || info.IsDir() == dir && info.Mode()&os.ModeSymlink == 0) {
				b.plan.Rules[path] = sandbox.Rule{Access: sandbox.Write, Why: whyProject, Dir: dir, Sockets: true, Placeholder: true, Blank: blank(path)}
			}
		}
		// The person's settings may be links into a folder of dotfiles. Those links are held, so they can be trusted.
		for _, file := range append(find(agent.Dir, places.List(state.kept)), agent.HookFiles...) {
			b.grant(file, sandbox.Rule{Access: sandbox.Read, Why: whyHooks})
		}
	}
}

func (b *builder) guardStartup() {
	for _, path := range find(b.Home, places.StartupFiles+" .gitconfig .config/git "+startupCaches) {
		b.keep(path, whyStartup, false)
	}
}

func (b *builder) hideCredentials() {
	maybe := find(b.Home, places.MaybeCredentials)
	for _, path := range maybe {
		if text, err := files.ReadLimited(path, 1<<20); err != nil || len(b.Policy.FindSecrets(string(text))) > 0 {
			b.hide(path, whyCredentials)
		}
	}
	for _, path := range find("", places.SystemCredentials) {
		// Most are closed to everyone but root as it is.
		if info, err := os.Stat(path); err == nil && (info.IsDir() || canOpen(path)) {
			b.hide(path, whyCredentials)
		}
	}
	for _, path := range find(b.Home, places.Credentials) {
		own := slices.ContainsFunc(b.Agents, func(a Agent) bool { return places.Within(path, a.Dir) })
		if !own && !slices.Contains(maybe, path) {
			b.hide(path, whyCredentials)
		}
	}
	for _, path := range find(b.Home, privateCaches) {
		b.hide(path, whyPersonal)
	}
}

func canOpen(path string) bool {
	file, _, err := files.Open(path)
	return err == nil && file.Close() == nil
}

func (b *builder) guardBeam() {
	stateDir, _ := b.resolve(b.StateDir)
	b.keepLinks(b.StateDir)
	b.plan.Rules[stateDir] = sandbox.Rule{Access: sandbox.Hidden, Why: whyRecords, Dir: true}
	shown := find(b.StateDir, beamShown)
	for _, program := range b.Beam {
		shown = append(shown, program)
		shown = append(shown, find(filepath.Dir(program), programs+" "+paths.VersionsName)...)
	}
	for _, path := range shown {
		b.keep(path, whyBeam, false)
		b.grant(path, sandbox.Rule{Access: sandbox.Read, Why: whyBeam})
	}
}

func (b *builder) hideSockets() {
	for _, socket := range b.Sockets {
		path, _ := b.follow(socket)
		if _, rule := b.plan.Governing(path); rule.Access != sandbox.Hidden && !rule.Sockets {
			if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSocket != 0 {
				b.hide(path, whySocket)
			}
		}
	}
}
