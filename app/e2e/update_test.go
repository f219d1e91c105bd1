//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/app/e2e/rig"
	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/core/update"
)

func TestUpdate(t *testing.T) {
	var built string
	if os.Getenv(insideVariable) == "" {
		built = rig.BuildVersions(t, "linux")
	}
	for name, scenario := range map[string]func(*testing.T, *updateRig){
		"lands under fire":    updateLandsUnderFire,
		"refuses a bad feed":  updateRefusesABadFeed,
		"refuses bad builds":  updateRefusesBadBuilds,
		"a tray added later":  updateBringsALateTrayAlong,
		"full disk":           updateOnAFullDisk,
		"killed at each step": updateKilledAtEachStep,
		"in the background":   updateInTheBackground,
		"per machine":         updatePerMachine,
		"from the tray":       updateFromTheTray,
	} {
		t.Run(name, func(t *testing.T) {
			sandboxed(t, func() { scenario(t, newUpdateRig(t)) }, "TRAY=0", "--eval=install: builds",
				"--eval=builds: ; mkdir -p $(DESTDIR)"+home+" && cp -r "+built+" $(DESTDIR)"+builds+" && cp bin/beam-tray $(DESTDIR)"+builds)
		})
	}
}

func updateLandsUnderFire(t *testing.T, r *updateRig) {
	write(t, claude.hookFile, "{}")
	r.beam("setup", "--yes", "--agent", "claude")
	r.beam("service", "start", "--headless")
	registered := read(t, claude.hookFile)
	wantContains(t, registered, userBin+"/beam-hook claude")
	r.publish(newVersion, builds+"/"+newVersion, "--notes", "Undo is faster.")
	wantContains(t, failing(t, 2, "beam update --check --json"), `{"status":"available","from":"1.0.0","to":"1.1.0"`)
	wantExists(t, userBin+"/.beam-versions", false)

	waitForService := func(version string) {
		waitUntil(t, "the service is "+version, func() bool {
			c, err := client.Dial(home + "/.beam")
			if err != nil {
				return false
			}
			status, _ := c.Status()
			return status.Version == version && status.Program == userBin+"/beam"
		})
	}
	call := wipeCall(t, home)
	hook := func() error { return wantDenial(exec.Command(userBin+"/beam-hook", "claude"), call) }
	withoutPause(t, func() {
		wantContains(t, r.beam("update"), "Beam is now 1.1.0 (it was 1.0.0). Agents and the tray need no restart. Undo is faster.")
		r.wantWorking(newVersion)
		waitForService(newVersion)
		wantContains(t, r.beam("update", "--rollback"), "Beam is now 1.0.0")
		r.wantWorking(oldVersion)
		waitForService(oldVersion)
		r.beam("update")
	}, hook, hook)
	wantContains(t, r.beam("update"), "up to date")

	r.beam("setup", "--yes", "--agent", "claude")
	if now := read(t, claude.hookFile); now != registered {
		t.Errorf("setup has changed the entry to:\n%s", now)
	}
	r.beam("doctor")
	for _, command := range []string{
		"rm ~/.local/bin/beam-hook", "echo > ~/.local/bin/beam-hook", "chmod -x ~/.local/bin/beam-hook", "rm -rf ~/.local/bin/.beam-versions",
		"ln -sfn /tmp ~/.local/bin/.beam-versions/current", "cp /bin/true ~/.local/bin/.beam-versions/current/previous/beam-hook",
		"rm ~/.local/bin/.beam-versions/state.json", "~/.local/bin/.beam-versions/current/previous/beam pause 1h", "beam update --rollback",
	} {
		wantContains(t, failing(t, 2, "beam explain --json '"+command+"'"), `"tamper"`)
	}

	// An installer's files take the links' place, and the next update starts from those.
	r.install(oldVersion)
	r.wantWorking(oldVersion)
	wantContains(t, failing(t, 1, "beam update --rollback"), "no previous version")
	r.beam("update")
	r.wantWorking(newVersion)

	r.publish(oldVersion, builds+"/"+oldVersion)
	r.release("set", feedDir, newVersion, "--withdrawn")
	r.beam("update")
	r.wantWorking(oldVersion)

	consenting(t, "beam uninstall")
	if left, _ := os.ReadDir(userBin); len(left) > 0 {
		t.Errorf("uninstall has left %v", left)
	}
}

// wantRefusal runs an update that must fail for the reason, and leave the old version and nothing else.
func (r *updateRig) wantRefusal(reason string) {
	r.t.Helper()
	wantContains(r.t, failing(r.t, 1, "beam update"), reason)
	r.wantWorking(oldVersion)
	if left, _ := filepath.Glob(r.bin + "/.beam-versions/v*"); len(left) > 0 {
		r.t.Errorf("after %q there is still %v", reason, left)
	}
}

func updateRefusesABadFeed(t *testing.T, r *updateRig) {
	manifest, archive := feedDir+"/"+update.ManifestName, feedDir+"/"+rig.ArchiveName(newVersion)
	r.wantRefusal("404")
	r.publish(newVersion, builds+"/"+newVersion)
	first, whole := read(t, manifest), read(t, archive)
	run(t, "sh", "-ec", `cd /tmp; head -n 4 "$1" >m.minisig; tail -n +5 "$1" >m; minisign -Vm m -p "$2"`, "sh", manifest, builds+"/key.pub")

	write(t, manifest, strings.Replace(first, `"rollout": 100`, `"rollout": 99`, 1))
	r.wantRefusal("not signed by a trusted key")
	run(t, "sh", "-ec", `cd /tmp; minisign -G -W -s other -p other.pub; minisign -Sm m -s other; cat m.minisig m >"$1"`, "sh", manifest)
	r.wantRefusal("not signed by a trusted key")

	write(t, manifest, first)
	r.release("renew", feedDir)
	second := read(t, manifest)
	write(t, archive, whole[:100]+"changed"+whole[107:])
	r.wantRefusal("does not have the hash")
	write(t, archive, whole+"more")
	r.wantRefusal("larger than it may be")
	write(t, archive, whole)
	r.cutDownloads.Store(true)
	r.wantRefusal("cut short")
	r.cutDownloads.Store(false)

	write(t, manifest, first)
	r.wantRefusal("older than one that was seen before")
	write(t, manifest, second)
	r.release("renew", feedDir, "--valid-for", "1ns")
	r.wantRefusal("the manifest expired")

	r.release("renew", feedDir)
	r.beam("update")
	r.wantWorking(newVersion)
}

func updateRefusesBadBuilds(t *testing.T, r *updateRig) {
	for _, c := range []struct{ damage, reason string }{
		{"truncate -s 5000 beam", "beam does not run here"},
		{"echo text >beam-hook", "beam-hook does not run here"},
		{"cp /bin/true beam-hook", "does not stop a call that the installed one stops"},
		{"cp ../" + oldVersion + "/beam .", "its beam says that it is 1.0.0"},
		{"cp /bin/true " + userBin + "/beam-tray", "it has no beam-tray"},
		{"cp /bin/false beam-tray", "beam-tray does not run here"},
	} {
		// Each feed starts afresh, which in the same second would pass for a replay.
		run(t, "sh", "-ec", `cd "$1"; rm -rf bad "$2" "$3/.beam-versions"; cp -r `+newVersion+` bad; cd bad; `+c.damage, "sh", builds, feedDir, userBin)
		r.publish(newVersion, builds+"/bad")
		r.wantRefusal(c.reason)
	}
}

func updateBringsALateTrayAlong(t *testing.T, r *updateRig) {
	putTray := func(dir, version string) {
		check(t, os.WriteFile(dir+"/beam-tray", []byte("#!/bin/sh\necho beam-tray "+version+"\n"), 0o755))
	}
	putTray(builds+"/"+newVersion, newVersion)
	r.publish(newVersion, builds+"/"+newVersion)
	r.beam("update")
	putTray(r.bin, oldVersion)
	r.beam("update")
	wantContains(t, run(t, r.bin+"/beam-tray"), newVersion)
	wantContains(t, r.beam("update"), "up to date")
}

func updateOnAFullDisk(t *testing.T, r *updateRig) {
	r.publish(newVersion, builds+"/"+newVersion)
	size := len(read(t, feedDir+"/"+rig.ArchiveName(newVersion)))
	const script = `cd /home/dev/.local; cp "$1/1.0.0"/* bin; cat /dev/zero >ballast || truncate -s "-$2" ballast
if beam update 2>&1; then exit 1; fi
cmp bin/beam "$1/1.0.0/beam"; cmp bin/beam-hook "$1/1.0.0/beam-hook"; echo "$3" | beam-hook claude --home "$PWD/state"
rm ballast; beam update`
	// The disk fills at the first note, in the download, and in the unpacking.
	for _, free := range []int{0, size / 2, size * 3 / 2} {
		printed := run(t, "bwrap", "--dev-bind", "/", "/", "--size", fmt.Sprint(4*size), "--tmpfs", home+"/.local", "--dir", userBin,
			"sh", "-ec", script, "sh", builds, fmt.Sprint(free), wipeCall(t, home))
		for _, part := range []string{"no space left on device", `"deny"`, "Beam is now " + newVersion} {
			wantContains(t, printed, part)
		}
	}
}

func updateKilledAtEachStep(t *testing.T, r *updateRig) {
	r.bin = "/opt/memory/bin" // Flushing to a real disk would take most of the time.
	r.install(oldVersion)
	r.publish(newVersion, builds+"/"+newVersion)
	ended := map[string]int{}
	for step := 1; killAtStep(t, step, r.bin+"/beam", "update"); step++ {
		version := r.version()
		ended[version]++
		r.wantWorking(version)
		r.beam("update")
		r.wantWorking(newVersion)
		if kept, _ := filepath.Glob(r.bin + "/.beam-versions/v*"); len(kept) != 2 || read(t, r.bin+"/.beam-versions/current/previous/beam") != read(t, builds+"/"+oldVersion+"/beam") {
			t.Fatalf("after a kill at step %d, the versions are %v", step, kept)
		}
		check(t, os.RemoveAll(r.bin))
		r.install(oldVersion)
	}
	if ended[oldVersion] < 20 || ended[newVersion] == 0 {
		t.Errorf("the kills left these versions: %v", ended)
	}
}

// atTerminal runs a command as a person would.
func atTerminal(t *testing.T, command string) string {
	t.Helper()
	return run(t, "script", "-qec", "stty cols 200; "+command, "/dev/null")
}

// waitForCheck waits until the daily check has ended. It is running by the time its command has.
func waitForCheck(t *testing.T) {
	t.Helper()
	waitUntil(t, "the check has ended", func() bool { return exec.Command("pgrep", "-f", "update --background").Run() != nil })
}

func updateInTheBackground(t *testing.T, r *updateRig) {
	r.publish(newVersion, builds+"/"+newVersion, "--rollout", "0", "--notes", "New \x1b[2Jthings.")
	r.beam("log")
	r.beam("update", "--auto", "off")
	atTerminal(t, "beam log")
	r.beam("update", "--auto", "on")
	for _, command := range []string{
		"beam log | cat", "echo | beam log", "CI=true beam log", "BEAM_DISABLE_AUTOUPDATE=1 beam log", "SUDO_USER=dev beam log",
		"CLAUDE_CODE_SESSION_ID=1 beam log", "beam service logs || true", "echo '" + wipeCall(t, home) + "' | beam-hook claude",
	} {
		atTerminal(t, command)
	}
	wantExists(t, home+"/.beam/update.json", false)

	checkOnce := func() {
		t.Helper()
		atTerminal(t, "beam log")
		waitForCheck(t)
	}
	nextDay := func() { write(t, home+"/.beam/update.json", `{"version": 1, "nextCheck": "2020-01-01T00:00:00Z"}`) }
	checkOnce()
	r.release("set", feedDir, newVersion, "--rollout", "100")
	checkOnce()
	if r.wantWorking(oldVersion); r.requests.Load() != 1 {
		t.Errorf("the feed had %d requests in a day", r.requests.Load())
	}

	r.cutDownloads.Store(true)
	nextDay()
	checkOnce()
	wantContains(t, atTerminal(t, "beam log"), "Beam could not update itself")
	wantContains(t, failing(t, 2, "beam doctor"), "the last check failed: release 1.1.0 was not installed")
	r.cutDownloads.Store(false)
	nextDay()
	checkOnce()
	r.wantWorking(newVersion)
	told := atTerminal(t, "beam log")
	wantContains(t, told, "Beam is now 1.1.0 (it was 1.0.0)")
	wantLacks(t, told, "\x1b[2J")
	wantLacks(t, atTerminal(t, "beam log"), "Beam is now")

	r.beam("update", "--rollback")
	nextDay()
	checkOnce()
	r.wantWorking(oldVersion)

	// To be offline is no news, and does not use up the day's check.
	check(t, r.server.Close())
	nextDay()
	checkOnce()
	wantLacks(t, atTerminal(t, "beam log"), "could not update")
	var diary struct {
		NextCheck time.Time `json:"nextCheck"`
	}
	check(t, json.Unmarshal([]byte(read(t, home+"/.beam/update.json")), &diary))
	if wait := time.Until(diary.NextCheck); wait <= 0 || wait > time.Hour {
		t.Errorf("the next check is in %v", wait)
	}
}

func updatePerMachine(t *testing.T, r *updateRig) {
	r.bin = "/opt/beam/bin"
	r.install(oldVersion)
	run(t, "ln", "-sf", r.bin+"/beam", r.bin+"/beam-hook", userBin)
	r.publish(newVersion, builds+"/"+newVersion)
	check(t, os.Chmod(r.bin, 0o555))
	wantContains(t, failing(t, 2, "beam update"), "run `sudo beam update`")
	wantContains(t, failing(t, 2, "beam update --json --set update.pin=~1"), `sudo beam update --set update.pin=\"~1\"`)
	atTerminal(t, "beam log")
	waitForCheck(t)
	wantContains(t, atTerminal(t, "beam log"), "run `sudo beam update`")
	check(t, os.Chmod(r.bin, 0o755))

	const privileged = "umask 077; /opt/beam/bin/beam update --system"
	write(t, home+"/.beam/settings.json", `{"update.pin": "1.0.0", "update.auto": false}`)
	wantContains(t, asRoot(t, "", privileged), "update.privileged is false")
	other, err := update.MakeKey("/tmp/other", "")
	check(t, err)
	for more, said := range map[string]string{
		`"update.keys": ["` + other.String() + `"]`:     "not signed by a trusted key",
		`"update.feed": "http://` + feedHost + `/none"`: "404",
		`"update.pinn": "~1.0"`:                         "updates wait until the settings are corrected",
		`"update.pin": "~1.0"`:                          "within the pin ~1.0",
		`"update.delayDays": 2`:                         "1.0.0",
	} {
		write(t, managedFile, `{"update.privileged": true, `+more+`}`)
		wantContains(t, asRoot(t, "", privileged), said)
		r.wantWorking(oldVersion)
	}
	write(t, managedFile, `{"update.privileged": true}`)
	wantContains(t, asRoot(t, "", "HTTPS_PROXY=ftp://unusable "+privileged), "Beam is now 1.1.0")
	r.wantWorking(newVersion)
	if closed := run(t, "find", r.bin, "!", "-name", "lock", "!", "-perm", "-o=r"); closed != "" {
		t.Errorf("users cannot read:\n%s", closed)
	}
	wantContains(t, atTerminal(t, "beam log"), "Beam is now 1.1.0")
}

func updateFromTheTray(t *testing.T, r *updateRig) {
	startScreen(t)
	run(t, "sh", "-ec", `cd "$1"; cp beam-tray `+oldVersion+`; cp beam-tray `+newVersion, "sh", builds)
	r.install(oldVersion)
	r.publish(newVersion, builds+"/"+newVersion)
	// The tray was built with no feed, so it gets a managed one.
	key := strings.Fields(read(t, builds+"/key.pub"))
	write(t, managedFile, `{"update.feed": "http://`+feedHost+`", "update.keys": "`+key[len(key)-1]+`"}`)
	tray := exec.Command("unshare", "--map-root-user", userBin+"/beam-tray")
	startServer(t, tray)
	waitUntil(t, "the tray runs from the new version", func() bool {
		running, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", tray.Process.Pid))
		current, _ := filepath.EvalSymlinks(userBin + "/beam-tray")
		return running == current && r.version() == newVersion
	})
	r.wantWorking(newVersion)
}

func TestUpdateOnWindows(t *testing.T) {
	w, built := newWine(t), rig.BuildVersions(t, "windows")
	const server, versions = `C:\feed.exe`, winePrograms + `\.beam-versions`
	run(t, "env", "GOOS=windows", "CGO_ENABLED=0", "go", "build", "-trimpath", "-ldflags=-s -w", "-o", w.hostPath(server), "./testdata/feed")
	run(t, "sh", "-ec", `cd "$1"; cp 1.0.0/* "$2"; cp key "$3"; mkdir "$3/dist"`, "sh", built, w.hostPath(winePrograms), w.hostPath(wineHome))
	zipFolder(t, built+"/"+newVersion, w.hostPath(wineHome+`\dist\beam_1.1.0_windows_amd64.zip`))
	w.run(wineBeam, "release", "add", "feed", "dist", "--key", "key", "--url", "http://"+feedHost)
	// A user has made the managed folder, on a machine whose settings come from the registry.
	w.run("reg", "add", `HKLM\Software\Policies\Beam`, "/v", "update.channel", "/d", "stable", "/f")
	write(t, w.hostPath(`C:\ProgramData\Beam\settings.json`), `{"update.pin": "1.0.0"}`)
	startServer(t, w.command(t.Context(), "wine", server, feedHost, wineHome+`\feed`))
	waitUntil(t, "the feed is served", func() bool {
		_, _, code := w.try("", wineBeam, "update", "--check")
		return code == 2
	})
	wantIn := func(folder, version string) {
		t.Helper()
		for _, program := range []string{"/beam.exe", "/beam-hook.exe", "/beam-mdconv.exe"} {
			if read(t, w.hostPath(folder)+program) != read(t, built+"/"+version+program) {
				t.Fatalf("%s in %s is not of version %s", program, folder, version)
			}
		}
	}
	call := wipeCall(t, wineHome)
	w.run("reg", "add", `HKLM\Software\Policies\Beam`, "/v", "update.privileged", "/t", "REG_DWORD", "/d", "1", "/f")
	withoutPause(t, func() { wantContains(t, w.run(wineBeam, "update", "--system"), "Beam is now 1.1.0") },
		func() error { return wantDenial(w.command(t.Context(), "wine", wineHook, "claude"), call) })
	wantIn(winePrograms, newVersion)
	wantContains(t, w.run(wineBeam, "update", "--rollback"), "Beam is now 1.0.0")
	wantIn(winePrograms, oldVersion)

	// This is what an update leaves if it is killed after the hook and before beam.
	run(t, "sh", "-ec", `cp -r "$1/1.0.0" "$2/outgoing"; cp "$1/1.1.0/beam-hook.exe" "$2/.."`, "sh", built, w.hostPath(versions))
	w.run(wineBeam, "update")
	wantIn(winePrograms, newVersion)
	wantIn(versions+`\previous`, oldVersion)
	if aside, _ := filepath.Glob(w.hostPath(versions) + "/v*/beam.exe.old"); len(aside) != 1 {
		t.Errorf("the running beam was not moved aside: %v", aside)
	}
	w.run(wineBeam, "update")
	if left, _ := filepath.Glob(w.hostPath(versions) + "/v*"); len(left) > 0 {
		t.Errorf("there is still %v", left)
	}
}
