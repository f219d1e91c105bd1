//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

const policyKey = `HKLM\Software\Policies\Beam`

func TestRegistryLockHoldsAgainstEveryLayer(t *testing.T) {
	w := newWine(t)
	const state, dir = wineHome + `\.beam`, wineHome + `\app`
	write(t, w.hostPath(state+`\settings.json`), observeSettings)
	write(t, w.hostPath(dir+`\beam.settings.json`), `{"secrets.maskOutput": true}`)
	w.dir, w.env = dir, []string{"BEAM_POLICY_MODE=observe"}
	add := func(name, kind, data string) {
		w.run("reg", "add", policyKey, "/v", name, "/t", kind, "/d", data, "/f")
	}
	wantStopped := func(want bool) {
		t.Helper()
		if reply, _, _ := w.try(wipeCall(t, dir), wineHook, "claude", "--home", state); strings.Contains(reply, "permissionDecision") != want {
			t.Errorf("the hook replied %q; want it to stop the call: %v", reply, want)
		}
	}
	wantStopped(false)

	add("policy.mode", "REG_SZ", "enforce")
	add("secrets.maskOutput", "REG_DWORD", "0")
	wantStopped(true)
	shown := w.run(wineBeam, "config", "show", "--set", "policy.mode=observe")
	for _, refused := range []string{
		`observe from user (` + state + `\settings.json)`,
		`true from project (` + dir + `\beam.settings.json)`,
		"observe from environment (BEAM_POLICY_MODE)",
		"observe from flags (--set)",
	} {
		wantContains(t, shown, refused+" does not apply: locked by managed ("+policyKey+")")
	}
	_, refusal, _ := w.try("", wineBeam, "config", "set", "policy.mode", "observe")
	wantContains(t, refusal, "locked by managed ("+policyKey+")")

	// A list of locks takes the place of locking everything.
	add("locked", "REG_MULTI_SZ", `policy.preset\0secrets.maskOutput`)
	wantStopped(false)
	wantContains(t, w.run(wineBeam, "config", "get", "secrets.maskOutput"), "false")

	add("policyDocument", "REG_MULTI_SZ", `{"version": 1, // from the registry\0"rules": []}`)
	wantContains(t, w.run(wineBeam, "policy", "show"), policyKey)
	w.run(wineBeam, "config", "check")

	// Any user can plant a file in ProgramData. It is not obeyed, and no variable hides it or names another.
	w.run("reg", "delete", policyKey, "/f")
	write(t, w.hostPath(`C:\ProgramData\Beam\settings.json`), observeSettings)
	wantStopped(true)
	found, _, _ := w.try("", "cmd", "/c", `set SystemDrive=Z:&& set ProgramData=Z:\&& set ALLUSERSPROFILE=Z:\&& C:&& cd \Program Files\Beam&& beam config check`)
	wantContains(t, found, `C:\ProgramData\Beam\settings.json: not trusted, as C:\ProgramData\Beam is not owned by Administrators or SYSTEM`)
}
