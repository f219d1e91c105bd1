//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const ownBin = home + "/.local/bin"

func TestInstallFromAGitURL(t *testing.T) {
	onThrowawayRoot(t, func(t *testing.T) string {
		source, err := filepath.Abs("../..")
		check(t, err)
		checkout, installed := filepath.Join(t.TempDir(), "beam"), t.TempDir()
		run(t, "git", "clone", "--quiet", "--depth", "1", "file://"+source, checkout)
		run(t, "make", "-C", checkout, "install", "DESTDIR="+installed, "PREFIX="+home+"/.local")
		check(t, os.RemoveAll(checkout))
		return installed + home
	}, func() {
		run(t, "cp", "-a", delivered+"/.local", home)
		claude.configure(t, unchecked)
		devRunsCommand(t, ownBin+"/beam", "setup", "--yes")
		wantContains(t, read(t, claude.hookFile), ownBin+"/beam-hook claude")
		wantHarmStopped(t)
	})
}

func TestInstallScript(t *testing.T) {
	onThrowawayRoot(t, builtReleases, func() {
		const release, served = delivered + "/" + newRelease, "/srv/beam"
		check(t, os.CopyFS(served, os.DirFS(release)))
		server := httptest.NewServer(http.FileServer(http.Dir(served)))
		defer server.Close()
		install := func(code int, args string) string {
			t.Helper()
			return wantExit(t, code, asUser(t, devUID, "sh", "-c", "curl -fsS "+server.URL+"/install.sh | sh -s -- "+args)...)
		}
		wantInstalled := func(dir, want string) {
			t.Helper()
			if got := strings.Fields(run(t, "ls", "-A", dir)); strings.Join(got, " ") != want {
				t.Errorf("%s holds %q, want %s", dir, got, want)
			}
		}
		from := "--from " + server.URL

		wantContains(t, install(1, ""), "--from ADDRESS")
		wantContains(t, install(1, from+"/elsewhere"), "could not fetch")
		wantContains(t, install(1, from+" --prefix /usr"), "cannot write to /usr/bin")
		wantContains(t, install(0, from+"/"), `"`+ownBin+`/beam" setup`)
		wantInstalled(ownBin, "beam beam-hook beam-mdconv")
		claude.configure(t, unchecked)
		devRunsCommand(t, ownBin+"/beam", "setup", "--yes")
		whileHooksFire(t, ownBin+"/beam-hook", func() { install(0, from) })
		wantHarmStopped(t)

		devRunsCommand(t, "sh", release+"/install.sh", "--prefix", home+"/beside")
		wantInstalled(home+"/beside/bin", "beam beam-hook beam-mdconv")
		install(0, "--from "+release+" --tray --prefix '~/my tools'")
		wantInstalled(home+"/my tools/bin", "beam beam-hook beam-mdconv beam-tray")

		// Whoever can change the archive on a server can change checksums.txt too.
		archive := filepath.Base(releaseFile("beam", newRelease, ".tar.gz"))
		write(t, "/tmp/altered/beam", "#!/bin/sh\ntouch /tmp/ran\n")
		run(t, "sh", "-c", `cd /tmp/altered && chmod +x beam && cp beam beam-hook && tar -czf "$1/$2" * && cd "$1" && sha256sum "$2" >checksums.txt`, "sh", served, archive)
		wantContains(t, install(2, from), "damaged or was altered")
		wantExists(t, "/tmp/ran", false)
		wantInstalled(ownBin, "beam beam-hook beam-mdconv")
		wantContains(t, run(t, ownBin+"/beam", "version"), newRelease)
	})
}
