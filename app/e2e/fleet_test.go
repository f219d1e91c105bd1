//go:build e2e && linux

package e2e

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// This follows docs/deploy.md, with nothing but the release's files.
func TestFleetMachineFromPilotToRemoval(t *testing.T) {
	onThrowawayRoot(t, builtReleases, func() {
		const feed, key, codexFile = "/var/feed", "/root/beam.key", "/etc/codex/requirements.toml"
		deb := packageManagers["deb"]
		admin := func(code int, args ...string) string {
			t.Helper()
			return wantExit(t, code, append([]string{"env", "-i", systemBin + "/beam"}, args...)...)
		}
		write(t, managedFile, `{"version": 1, "policy.mode": "observe", "locked": ["policy.mode", "agents.autoSetup"]}`)
		write(t, patHome+"/.claude/settings.json", "{}")
		deb.installBeam(t, oldRelease)
		wantExists(t, "/etc/systemd/system/user@.service.wants/beam-update.service", true)
		var services []*exec.Cmd
		for _, uid := range []int{devUID, patUID} {
			argv := asUser(t, uid, "env", "PATH=/usr/bin", "/usr/bin/beam", "service", "run")
			services = append(services, exec.Command(argv[0], argv[1:]...))
			startServer(t, services[len(services)-1])
		}
		patWipes := func() string {
			reply, _ := attempt(t, wipeCall(t, patHome), asUser(t, patUID, systemBin+"/beam-hook", "claude", "--account-home")...)
			return reply
		}
		wantLacks(t, patWipes(), "deny")
		wantLine(t, wantExit(t, 0, asUser(t, patUID, "beam", "log", "--count", "--since", "14d")...), `wipe +0 +1 +0 +0`)

		lock := func(publicKey string) {
			write(t, managedFile, `{"policy": {"mode": "enforce", "userMayRelax": false}, "locked": ["policy.mode", "agents.autoSetup"],
				"update": {"privileged": true, "feed": "http://`+feedHost+`", "keys": ["`+publicKey+`"]}}`)
		}
		lock("RW...")
		wantContains(t, patWipes(), "deny")
		wantContains(t, admin(2, "doctor", "--system"), "update.keys: key 1 is not a minisign public key")
		admin(0, "release", "keygen", key, "--no-password")
		words := strings.Fields(read(t, key+".pub"))
		lock(words[len(words)-1])

		listener, err := net.Listen("tcp", feedHost)
		check(t, err)
		defer listener.Close()
		go func() { _ = http.Serve(listener, http.FileServer(http.Dir(feed))) }()
		admin(0, "release", "add", feed, delivered+"/"+newRelease, "--key", key, "--url", "http://"+feedHost, "--valid-for", "1ns")
		admin(1, "update", "--system")
		wantContains(t, admin(0, "doctor", "--system"), "by the privileged updater; the last check failed: the manifest expired")
		admin(0, "release", "renew", feed, "--key", key)
		wantContains(t, wantExit(t, 2, asUser(t, devUID, "beam", "update")...), "Your organisation's updater will install it")

		// As after a release that guards one more agent, the system hooks are not what the new version wants.
		check(t, os.Remove(codexFile))
		whileHooksFire(t, "/usr/bin/beam-hook", func() { wantContains(t, admin(0, "update", "--system"), "Beam is now "+newRelease) })
		wantContains(t, read(t, codexFile), systemBin+"/beam-hook")
		wantLacks(t, admin(0, "doctor", "--system"), "failed")
		waitUntil(t, "pat's service is the new version", func() bool {
			status, _ := attempt(t, "", asUser(t, patUID, "beam", "service", "status", "--json")...)
			return strings.Contains(status, `"version":"`+newRelease+`"`)
		})

		// Neither the package's scripts nor --system start a user's daily check, even at a terminal.
		atTerminal(t, "dpkg --install "+releaseFile("beam", newRelease, deb.ending))
		wantExists(t, "/root/.beam/update.json", false)
		wantContains(t, admin(0, "update", "--system"), "up to date")
		admin(0, "doctor", "--system")
		wantHarmStopped(t)

		wantExit(t, 0, append(deb.remove, "beam")...)
		for _, service := range services {
			check(t, service.Wait())
		}
		wantNoTrace(t)
		if left, _ := attempt(t, "", "grep", "-rls", "--exclude-dir=.beam", "--exclude-dir=projects", "beam-hook", "/home"); left != "" {
			t.Errorf("these still name the hook:\n%s", left)
		}
	})
}
