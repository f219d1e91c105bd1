//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/beamguard/beam/platform/managed/profile"
)

const (
	draftSettings = `{"version": 1, "policy": {"preset": "strict", "userMayRelax": false}, "undo.keepDays": 300,
		"network.noProxy": ["a.example", "b, é.example"], "network.extraCA": "line \"one\"\nC:\\two", "workspace.url": "\"C:\\😀\"",
		"workspace.enrolmentToken": "hush-hush", "locked": ["policy.mode", "policy.preset"]}`
	draftPolicy = "\ufeff{\"version\": 1, // Ours\r\n\r\n\"message\": \"Ask <IT> & wait, s'il vous plaît\", \"off\": [\"wipe\"]}\r\n"
)

// export writes the drafts in a format, with the beam that `make build` made, and returns the file's path.
func export(t *testing.T, format, settings, policy string) string {
	t.Helper()
	dir := t.TempDir()
	write(t, dir+"/settings.json", settings)
	args := []string{"-i", "HOME=" + dir, "../../bin/beam", "mdm", "export", dir + "/settings.json", "--format", format, "--out", dir + "/beam." + format}
	if policy != "" {
		write(t, dir+"/policy.json", policy)
		args = append(args, "--policy", dir+"/policy.json")
	}
	run(t, "env", args...)
	return dir + "/beam." + format
}

func wantLine(t *testing.T, text, pattern string) {
	t.Helper()
	if !regexp.MustCompile("(?m)^" + pattern + "$").MatchString(text) {
		t.Errorf("no line is %s in:\n%s", pattern, text)
	}
}

func TestAnExportedRegistryFileReachesTheSettings(t *testing.T) {
	w := newWine(t)
	load := func(settings, policy string) string {
		write(t, w.hostPath(`C:\beam.reg`), read(t, export(t, "reg", settings, policy)))
		w.run("reg", "import", `C:\beam.reg`)
		w.run(wineBeam, "config", "check")
		return w.run(wineBeam, "config", "show")
	}
	from := ` +managed \(` + regexp.QuoteMeta(policyKey) + `\)`
	shown := load(draftSettings, draftPolicy)
	for _, line := range []string{
		`policy.mode +enforce +default, locked by` + from, `policy.preset +strict` + from + `, locked`, `policy.userMayRelax +false` + from,
		`undo.keepDays +300` + from, `workspace.enrolmentToken +\(hidden\)` + from,
	} {
		wantLine(t, shown, line)
	}
	values := w.run(wineBeam, "config", "show", "--json")
	for _, value := range []string{`["a.example","b, é.example"]`, `"line \"one\"\nC:\\two"`, `"\"C:\\😀\""`} {
		wantContains(t, values, `"value":`+value)
	}
	wantLacks(t, shown+values, "hush")
	w.run(wineBeam, "policy", "check")
	wantContains(t, w.run(wineBeam, "policy", "show"), policyKey)

	// The next file takes its place. One with no locks locks nothing.
	shown = load(`{"policy.mode": "observe"}`, "")
	wantLine(t, shown, `policy.mode +observe`+from)
	wantLine(t, shown, `policy.preset +balanced +default`)
	wantLine(t, shown, `workspace.enrolmentToken +\(hidden\)`+from)
	wantLacks(t, w.run(wineBeam, "policy", "show"), policyKey)
}

func TestSystemHookOnWindows(t *testing.T) {
	w := newWine(t)
	const systemFile, ownFile = `C:\Program Files\ClaudeCode\managed-settings.d\beam.json`, wineHome + `\.claude\settings.json`
	write(t, w.hostPath(ownFile), "{}\r\n")
	w.run(wineBeam, "agent", "install", "claude")
	w.run(wineBeam, "setup", "--system", "--agent", "claude")
	for _, file := range []string{systemFile, ownFile} {
		wantContains(t, read(t, w.hostPath(file)), "beam-hook.exe' claude --account-home")
	}
	call := strings.Replace(wipeCall(t, wineHome), "rm -rf ~", "echo from the system hook", 1)
	if reply, complaint, _ := w.try(call, "cmd", "/c", `set USERPROFILE=C:\decoy&& cd \Program Files\Beam&& beam-hook claude --account-home`); reply+complaint != "" {
		t.Error(reply, complaint)
	}
	wantContains(t, w.run(wineBeam, "log"), "echo from the system hook")

	// Any user can make a folder in ProgramData first.
	check(t, os.Mkdir(w.hostPath(`C:\ProgramData\Cursor`), 0o755))
	_, refusal, _ := w.try("", wineBeam, "setup", "--system", "--agent", "cursor")
	wantContains(t, refusal, `C:\ProgramData\Cursor is not owned by Administrators or SYSTEM`)

	// What they put there cannot hold a removal back.
	write(t, w.hostPath(`C:\ProgramData\Cursor\hooks.json`), "{ beam-hook")
	if _, warning, code := w.try("", wineBeam, "uninstall", "--system"); code != 0 || !strings.Contains(warning, "Warning, for any user") {
		t.Errorf("exit code %d: %s", code, warning)
	}
	wantExists(t, w.hostPath(`C:\Program Files\ClaudeCode`), false)
	if left := read(t, w.hostPath(ownFile)); left != "{}\r\n" {
		t.Errorf("the user's settings are %q", left)
	}
}

func TestTemplatesPassOutsideTools(t *testing.T) {
	const templates = "../../installer/mdm/"
	exported := export(t, "mobileconfig", draftSettings, draftPolicy)
	run(t, "xmllint", "--noout", "--nonet", templates+"beam.admx", templates+"en-US/beam.adml", templates+"beam.mobileconfig", exported)

	// xmllint takes the payload out, and libplist makes of it the binary list that macOS keeps.
	dir := t.TempDir()
	forced := func(mobileconfig string) string {
		payload := run(t, "xmllint", "--nonet", "--xpath", "/plist/dict/key[.='PayloadContent']/following-sibling::array[1]/dict", mobileconfig)
		write(t, dir+"/payload.plist", `<plist version="1.0">`+payload+`</plist>`)
		run(t, "plistutil", "-i", dir+"/payload.plist", "-o", dir+"/forced.plist", "-f", "bin")
		values, err := profile.ToJSON([]byte(read(t, dir+"/forced.plist")))
		check(t, err)
		return string(values)
	}
	values := forced(exported)
	for _, part := range []string{`"policy.userMayRelax":false`, `"undo.keepDays":300`, `"locked":["policy.mode","policy.preset"]`, `Ask <IT> & wait, s'il vous plaît`} {
		wantContains(t, values, part)
	}

	// The validator checks each schema too.
	schemas, err := filepath.Abs(templates)
	check(t, err)
	for _, c := range []struct {
		schema, instance string
		code             int
	}{
		{"beam.jamf.json", values, 0},
		{"beam.jamf.json", `{"undo.keepDays": 0}`, 1},
		{"settings.schema.json", draftSettings, 0},
		{"settings.schema.json", forced(templates + "beam.mobileconfig"), 0},
		{"settings.schema.json", `{"policy": {"preset": "strcit"}}`, 1},
		{"settings.schema.json", `{"policy": {"prest": "strict"}}`, 1},
		{"settings.schema.json", `{"locked": ["policy"]}`, 1},
	} {
		if output, code := attempt(t, c.instance, "/usr/bin/jsonschema", filepath.Join(schemas, c.schema)); code != c.code {
			t.Errorf("%s gave %d for %s:\n%s", c.schema, code, c.instance, output)
		}
	}
}

func TestThePlaybookDeploysOnceAndRefusesAMistake(t *testing.T) {
	asAdministrator(t, func() {
		t.Setenv("HOME", "/root")
		write(t, "/root/settings.json", `{"policy.preset": "strict", "locked": ["policy.preset"]}`)
		write(t, "/root/policy.json", draftPolicy)
		play := []string{"ansible-playbook", templatesDir + "/ansible.yml", "-i", "localhost,", "-c", "local", "--skip-tags", "package",
			"-e", "ansible_python_interpreter=/usr/bin/python3 beam_settings=/root/settings.json beam_policy=/root/policy.json"}
		wantContains(t, wantExit(t, 0, play...), "changed=4")
		wantLine(t, wantExit(t, 0, asUser(t, devUID, "beam", "config", "show")...), `policy.preset +strict +managed .*, locked`)
		wantContains(t, wantExit(t, 0, play...), "changed=0")

		write(t, "/root/settings.json", `{"policy.preset": "strcit"}`)
		wantContains(t, wantExit(t, 2, play...), "did you mean strict")
		wantLacks(t, read(t, managedFile), "strcit")
	})
}
