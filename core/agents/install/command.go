package install

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/beamguard/beam/core/lazy"
	"github.com/beamguard/beam/platform/paths"
)

// argv spells out the state folder, because a repository can set the hook's environment, HOME included.
// With forward slashes, a Windows path means the same to Git Bash, PowerShell and cmd.
func (h Hook) argv(agentAndEvent ...string) []string {
	state := []string{"--home", filepath.ToSlash(h.StateDir)}
	if h.AccountHome {
		state = []string{accountHomeFlag}
	}
	return slices.Concat([]string{filepath.ToSlash(h.Path)}, agentAndEvent, state)
}

const accountHomeFlag = "--account-home"

func (r registration) argv(event string) []string {
	if r.Agent.namesEvent {
		return r.hook.argv(r.Agent.Name, event)
	}
	return r.hook.argv(r.Agent.Name)
}

// plainWord needs no quotes in any shell.
var plainWord = lazy.Regexp(`^[\pL\pN_/:.-][\pL\pN_/:.~-]*$`)

// PowerShell takes curly quotes for quotes too.
var powerShellQuotes = strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")

// command is the one string that the agent is given for an event. PowerShell takes a quoted program for mere text,
// unless "&" calls it.
func (r registration) command(event string) string {
	words, call := r.argv(event), ""
	for i, word := range words {
		switch {
		case plainWord().MatchString(word):
		case r.windows && r.Agent.usesPowerShell:
			words[i], call = "'"+powerShellQuotes.Replace(word)+"'", "& "
		case r.windows && r.Agent.Name == "claude" && i == 0:
			// Claude Code uses Git Bash, or PowerShell where there is none. Both start a program whose drive is left bare.
			bare := strings.IndexByte(word, '/') + 1
			quoted, _ := syntax.Quote(word[bare:], syntax.LangPOSIX)
			words[i] = word[:bare] + quoted
		default:
			words[i], _ = syntax.Quote(word, syntax.LangPOSIX) // FindHook has refused what cannot be quoted.
		}
	}
	return call + strings.Join(words, " ")
}

// hookCall returns a command's words if it is Beam's hook for the agent, from whatever folder and with whatever
// flags. A command that does more than start the hook is the user's own.
func hookCall(command, agent string) []*syntax.Word {
	if called, ok := strings.CutPrefix(command, "& "); ok {
		command = strings.ReplaceAll(called, "''", `'\''`)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	program := command[call.Args[0].Pos().Offset():call.Args[0].End().Offset()]
	program = strings.NewReplacer(`\`, "/", `"`, "", "'", "").Replace(program)
	// The arguments may be in a list of their own.
	if strings.TrimSuffix(path.Base(program), ".exe") != hookName || len(call.Args) > 1 && call.Args[1].Lit() != agent {
		return nil
	}
	return call.Args
}

func startsHook(command, agent string) bool { return hookCall(command, agent) != nil }

// pluginArgv matches the hook's command line in a plugin, which is a list in JSON.
var pluginArgv = lazy.Regexp(`\["(?:[^"\\]|\\.)*` + hookName + `(?:\.exe)?"(?:,"(?:[^"\\]|\\.)*")*\]`)

// hasEntries reports whether the site's settings hold anything of Beam's. A plugin in an admin scope is loaded only then.
func (s Site) hasEntries() bool {
	doc, err := s.open(s.newRecord())
	return err == nil && len(s.Agent.find(s.Agent.Name, doc.data)) > 0
}

// Registered returns the hook that the site's files start, if they can be read and start one.
func (s Site) Registered(host Host) (Hook, bool) {
	var argv []string
	for path := range s.pluginFiles(nil) {
		content, _ := readText(path)
		if list := pluginArgv().FindString(content); list != "" {
			_ = json.Unmarshal([]byte(list), &argv) // A plugin that is damaged there starts nothing.
		}
	}
	if s.Agent.plugin == nil {
		if doc, err := s.open(s.newRecord()); err == nil {
			for _, hook := range findHooks(s.Agent.Name, doc.data) {
				argv, _ = expand.Fields(&expand.Config{Env: expand.ListEnviron("HOME=" + host.Home)}, hookCall(hook.command, s.Agent.Name)...)
			}
		}
	}
	if len(argv) == 0 || s.System && !s.hasEntries() {
		return Hook{}, false
	}
	hook := Hook{Path: filepath.FromSlash(argv[0]), StateDir: filepath.Join(host.Home, paths.StateName)}
	hook.AccountHome = slices.Contains(argv, accountHomeFlag)
	if i := slices.Index(argv, "--home"); i >= 0 && i+1 < len(argv) {
		hook.StateDir = filepath.FromSlash(argv[i+1])
	}
	return hook, true
}
