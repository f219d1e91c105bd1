package window

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/must"
)

const claudeSettings, ownSettings = ".claude/settings.json", "{\n  \"model\": \"opus\"\n}\n"

func TestFirstRunByKeyboard(t *testing.T) {
	d := newDesk(t)
	d.write(claudeSettings, ownSettings)
	d.write(".codex/config.toml", "")
	d.write(".gemini/settings.json", "{}")
	d.write(".cursor/hooks.json", "{broken")
	machine, err := d.machine()
	if must.Succeed(d.t, err); machine.GuardsAny() {
		t.Error("a new home needs no setup")
	}
	d.Show(Setup)
	d.see("[Guard 3 agents]", "hooks.json")
	d.press(fyne.KeyTab, fyne.KeyTab, fyne.KeyTab, fyne.KeySpace)
	d.see("[Guard 2 agents]")
	d.press(fyne.KeyTab, fyne.KeyTab, fyne.KeyReturn)
	d.see("The hook is in Claude Code and Codex.", "1 step left", "type /hooks", install.SampleCommand, "Stopped", "Beam (wipe)")
	if !strings.Contains(d.read(claudeSettings), "beam-hook") || d.read(".gemini/settings.json") != "{}" || !machine.GuardsAny() {
		t.Errorf("Claude Code has %s and Gemini CLI %s", d.read(claudeSettings), d.read(".gemini/settings.json"))
	}
	if !d.atLogin.Load() {
		t.Error("the tray will not start at login")
	}
	d.press(fyne.KeyReturn)
	d.see("Guarded", "Not trusted", "Not guarded", "Unreadable", "2 agents need attention")
	d.Show(Settings)
	d.flip(mdm.StartAtLogin)
	d.until("the login item to go", func() bool { return !d.atLogin.Load() })
}

func TestSetupWithABrokenHookChangesNothing(t *testing.T) {
	d := newDesk(t)
	d.write(claudeSettings, ownSettings)
	d.ownHook = func(m setup.Machine) (install.Hook, error) {
		return install.Hook{Path: d.path("gone/beam-hook"), StateDir: m.StateDir}, nil
	}
	d.Show(Setup)
	d.click("Guard 1 agent")
	d.see("Setup did not finish", "does not work")
	if got := d.read(claudeSettings); got != ownSettings {
		t.Errorf("the settings became %s", got)
	}
}

func TestHealthFollowsTheFiles(t *testing.T) {
	d := newDesk(t)
	d.write(claudeSettings, ownSettings)
	d.Show(Agents)
	d.click("Guard")
	d.see("Protecting 1 agent", "Has not fired yet")
	d.click("Test")
	d.see("it stopped a sample call")

	d.write(claudeSettings, strings.Replace(d.read(claudeSettings), "{", `{"disableAllHooks": true,`, 1))
	d.see("Switched off", "disableAllHooks", "Remove that setting.")
	d.write(claudeSettings, ownSettings)
	d.see("Needs repair", "[Remove…]")
	d.click("Repair")
	d.see("Protecting 1 agent")

	must.Succeed(d.t, d.deps.Broker.Pause(t.Context(), time.Hour, 0))
	d.click("Resume")
	d.seeNo("Paused until")
}

func TestTestStartsOnlyBeamsOwnHook(t *testing.T) {
	d := newDesk(t)
	d.write("other/beam-hook", "#!/bin/sh\n: > "+d.path("ran")+"\n")
	must.Succeed(d.t, os.Chmod(d.path("other/beam-hook"), 0o700))
	machine, err := d.machine()
	must.Succeed(d.t, err)
	_, err = install.Agents()[0].Site(machine.Host).Install(machine.Host, install.Hook{Path: d.path("other/beam-hook"), StateDir: machine.StateDir})
	must.Succeed(d.t, err)
	d.Show(Agents)
	d.click("Test")
	d.see("failed the test", "is not the version")
	d.click("Repair")
	d.see("Claude Code has the hook")
	if _, err := os.Stat(d.path("ran")); err == nil || strings.Contains(d.read(claudeSettings), "other") {
		t.Errorf("the other program was run, or is still registered: %s", d.read(claudeSettings))
	}
}

func TestRemovingAHookTakesConsent(t *testing.T) {
	d := newDesk(t)
	d.write(claudeSettings, ownSettings)
	d.write(".beam/settings.json", `{"approvals.osAuthentication": true}`)
	d.hook("claude")
	hooked := d.read(claudeSettings)
	d.refusal = errors.New("the password was wrong")
	d.Show(Agents)
	for _, key := range []fyne.KeyName{fyne.KeyReturn, fyne.KeySpace, fyne.KeyEscape} {
		d.click("Remove…")
		d.press(key)
		d.seeNo("Stop guarding")
	}
	d.click("Remove…")
	d.click("Remove the hook")
	d.see("Nothing was changed: the password was wrong.")
	if d.read(claudeSettings) != hooked || len(d.asked) != 1 {
		t.Fatalf("after %q the settings are %s", d.asked, d.read(claudeSettings))
	}
	d.refusal = nil
	d.click("Remove…")
	d.click("Remove the hook")
	d.see("Not guarded")
	if got := d.read(claudeSettings); got != ownSettings {
		t.Errorf("the settings became %s", got)
	}
}

func TestAHookThatIsKeptCannotBeRemoved(t *testing.T) {
	d := newDesk(t)
	d.hook("claude")
	d.Show(Agents)
	d.click("Remove…")
	d.write(".beam/workspace/settings.json", `{"agents.autoSetup": "on", "locked": ["agents.autoSetup"]}`)
	d.click("Remove the hook")
	d.see("Nothing was changed", "locked by your team's workspace", "Guarded")
	d.seeNo("[Remove…]")
}

func TestASystemHookIsTheAdministrators(t *testing.T) {
	d := newDesk(t)
	d.roots.Etc = t.TempDir()
	d.write(claudeSettings, ownSettings)
	machine, err := d.machine()
	must.Succeed(d.t, err)
	system, _ := install.Agents()[0].SystemSite(machine.Host)
	_, err = system.Install(machine.Host, install.Hook{Path: builtHook, AccountHome: true})
	must.Succeed(d.t, err)
	d.Show(Agents)
	d.see("Guarded", "Managed")
	if strings.Contains(d.text(), "[Remove…]") || !machine.GuardsAny() {
		t.Errorf("the hook can be removed, or setup would open:\n%s", d.text())
	}
}
