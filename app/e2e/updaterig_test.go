//go:build e2e && linux

package e2e

import (
	"archive/zip"
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/beamguard/beam/app/e2e/rig"
)

const (
	oldVersion, newVersion = rig.OldVersion, rig.NewVersion
	feedHost               = rig.FeedHost
	// builds has a folder of programs for each version, and the key that they trust.
	builds  = home + "/builds"
	feedDir = home + "/feed"
)

// updateRig is a sandbox with the old version in bin, and a server for the feed.
type updateRig struct {
	t        *testing.T
	bin      string
	server   *http.Server
	requests atomic.Int64
	// cutDownloads has the server hang up halfway through an archive.
	cutDownloads atomic.Bool
}

func newUpdateRig(t *testing.T) *updateRig {
	r := &updateRig{t: t, bin: userBin}
	r.install(oldVersion)
	listener, err := net.Listen("tcp", feedHost)
	check(t, err)
	r.server = &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		if r.cutDownloads.Load() && strings.HasSuffix(request.URL.Path, ".gz") {
			data, _ := os.ReadFile(feedDir + request.URL.Path)
			_, _ = w.Write(data[:len(data)/2])
			panic(http.ErrAbortHandler)
		}
		http.ServeFile(w, request, feedDir+request.URL.Path)
	})}
	go func() { _ = r.server.Serve(listener) }()
	t.Cleanup(func() { check(t, r.server.Close()) })
	return r
}

// install does what make and the packages do: it renames a new file over each name.
func (r *updateRig) install(version string) {
	run(r.t, "sh", "-ec", `mkdir -p "$2"; for p in "$1"/*; do cp "$p" "$2/.new"; mv -f "$2/.new" "$2/${p##*/}"; done`, "sh", builds+"/"+version, r.bin)
}

// publish adds a folder of programs to the feed as a version.
func (r *updateRig) publish(version, programs string, flags ...string) {
	r.release(append([]string{"add", feedDir, rig.Pack(r.t, version, programs)}, flags...)...)
}

func zipFolder(t *testing.T, dir, to string) {
	file, err := os.Create(to)
	check(t, err)
	archive := zip.NewWriter(file)
	check(t, errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), file.Close()))
}

func (r *updateRig) release(args ...string) {
	run(r.t, builds+"/"+newVersion+"/beam", slices.Concat([]string{"release", "--key", builds + "/key", "--url", "http://" + feedHost}, args)...)
}

func (r *updateRig) beam(args ...string) string {
	r.t.Helper()
	return run(r.t, r.bin+"/beam", args...)
}

func (r *updateRig) version() string {
	return strings.TrimSpace(strings.TrimPrefix(r.beam("version"), "beam"))
}

// wantWorking checks that every program is of the version, and that the hook guards.
func (r *updateRig) wantWorking(version string) {
	r.t.Helper()
	for _, program := range []string{"/beam", "/beam-hook", "/beam-mdconv"} {
		if read(r.t, r.bin+program) != read(r.t, builds+"/"+version+program) {
			r.t.Fatalf("%s is not of version %s", program, version)
		}
	}
	check(r.t, wantDenial(exec.Command(r.bin+"/beam-hook", "claude"), wipeCall(r.t, home)))
}

func wantDenial(hook *exec.Cmd, call string) error {
	hook.Stdin = strings.NewReader(call)
	if reply, err := hook.CombinedOutput(); err != nil || !strings.Contains(string(reply), `"deny"`) {
		return errors.Join(errors.New("the hook replied: "+string(reply)), err)
	}
	return nil
}

// withoutPause repeats each call, side by side, from before work until after it. No call may fail.
func withoutPause(t *testing.T, work func(), calls ...func() error) {
	var stop atomic.Bool
	var done atomic.Int64
	var running sync.WaitGroup
	defer running.Wait()
	defer stop.Store(true)
	for _, call := range calls {
		running.Go(func() {
			for ; !stop.Load(); done.Add(1) {
				if err := call(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	waitUntil(t, "the calls have begun", func() bool { return done.Load() > 0 })
	work()
	last := done.Load()
	waitUntil(t, "a call has come after", func() bool { return done.Load() > last+int64(len(calls)) })
}

// killAtStep runs a program, and kills it as it is about to change a name on the disk, or flush one, for the nth time.
// It reports false if the program ended first.
func killAtStep(t *testing.T, n int, argv ...string) (killed bool) {
	process := rig.Trace(t, exec.Command(argv[0], argv[1:]...), func(changesName bool) (kill bool) {
		if changesName {
			n--
		}
		return n == 0
	})
	return process.Wait().Signaled()
}
