//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// The Windows machine as it looks from inside.
const (
	wineHome = `C:\users\dev`
	// winePrograms holds beam.exe and beam-hook.exe.
	winePrograms = `C:\Program Files\Beam`
	wineBeam     = winePrograms + `\beam.exe`
	wineHook     = winePrograms + `\beam-hook.exe`
)

// randomShim is the one function that Go needs to start and Wine 8 lacks.
const randomShim = `#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *buffer, SIZE_T size) { return RtlGenRandom(buffer, (ULONG)size); }
`

// wine is a Windows machine of one test's own: its registry and drive C: start fresh. It sees no network, and of this
// machine only /usr. It needs the packages wine, wine64, gcc-mingw-w64-x86-64-win32 and bubblewrap.
type wine struct {
	t *testing.T
	// root holds the prefix and the machine's /tmp.
	root string
	// dir is the working folder of the programs that it runs, as a Windows path.
	dir string
	// env holds more variables for them, as NAME=value.
	env []string
}

// wineTemplate is the machine that the others are copied from. The first test that needs it makes it.
var wineTemplate string

func TestMain(m *testing.M) {
	m.Run()
	if err := os.RemoveAll(wineTemplate); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

// newWine starts a machine on which the Windows builds of Beam are in winePrograms.
func newWine(t *testing.T) *wine {
	t.Helper()
	if wineTemplate == "" {
		makeWineTemplate(t)
	}
	w := &wine{t: t, root: t.TempDir(), dir: wineHome}
	// The system's own files are large, so they are shared, read-only.
	run(t, "sh", "-c", `tar -C "$1" --exclude=./prefix/drive_c/windows/system32/* -c . | tar -C "$2" -x`, "sh", wineTemplate, w.root)
	t.Cleanup(w.boot())
	return w
}

func makeWineTemplate(t *testing.T) {
	t.Helper()
	root, err := os.MkdirTemp("", "beam-wine-")
	check(t, err)
	wineTemplate = root
	for _, dir := range []string{"tmp", "prefix/drive_c"} {
		check(t, os.MkdirAll(filepath.Join(root, dir), 0o700))
	}
	w := &wine{t: t, root: root, dir: `C:\`}
	// Without this, each program that loads the desktop's libraries complains on standard error.
	write(t, root+"/tmp/fonts.conf", "<fontconfig/>\n")
	w.boot()()
	write(t, root+"/shim.c", randomShim)
	run(t, "x86_64-w64-mingw32-gcc", "-shared", "-o", w.hostPath(`C:\windows\system32\bcryptprimitives.dll`), root+"/shim.c", "-ladvapi32")
	run(t, "env", "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0",
		"go", "build", "-o", w.hostPath(winePrograms)+"/", "../../cmd/beam", "../../cmd/beam-hook")
}

// boot starts Wine's server, which would otherwise start anew for each program, and returns what stops it.
func (w *wine) boot() (stop func()) {
	w.t.Helper()
	check(w.t, w.command(context.Background(), "wineserver", "--persistent=60").Run())
	check(w.t, w.command(w.t.Context(), "wine", "wineboot").Run())
	return func() { check(w.t, w.command(context.Background(), "wineserver", "--kill").Run()) }
}

// hostPath returns where a path on drive C: is on this machine.
func (w *wine) hostPath(path string) string {
	return filepath.Join(w.root, "prefix", onDriveC(path))
}

func onDriveC(path string) string {
	return "drive_c" + strings.ReplaceAll(strings.TrimPrefix(path, "C:"), `\`, "/")
}

func (w *wine) command(ctx context.Context, argv ...string) *exec.Cmd {
	args := []string{"--unshare-user", "--unshare-net", "--unshare-ipc", "--uid", "1000", "--gid", "1000", "--new-session",
		"--dev", "/dev", "--ro-bind", "/proc", "/proc", "--bind", w.root + "/tmp", "/tmp", "--bind", w.root + "/prefix", "/wine",
		"--chdir", "/wine/" + onDriveC(w.dir), "--clearenv"}
	if system := "/drive_c/windows/system32"; w.root != wineTemplate {
		args = append(args, "--ro-bind", wineTemplate+"/prefix"+system, "/wine"+system)
	}
	for _, system := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"} {
		args = append(args, "--ro-bind-try", system, system)
	}
	for _, entry := range slices.Concat([]string{"HOME=/tmp", "USER=dev", "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "FONTCONFIG_FILE=/tmp/fonts.conf",
		"WINEPREFIX=/wine", "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml="}, w.env) {
		name, value, _ := strings.Cut(entry, "=")
		args = append(args, "--setenv", name, value)
	}
	return exec.CommandContext(ctx, "bwrap", append(args, argv...)...)
}

// try runs a Windows program, and returns what it printed and its exit code.
func (w *wine) try(stdin, program string, args ...string) (stdout, stderr string, code int) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), 2*time.Minute)
	defer cancel()
	// Wine leaves its standard error open in a detached program, such as the service, so a pipe would never end.
	problems, err := os.CreateTemp(w.root, "stderr")
	check(w.t, err)
	defer func() { check(w.t, problems.Close()) }()
	var out bytes.Buffer
	cmd := w.command(ctx, append([]string{"wine", program}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(stdin), &out, problems, 10*time.Second
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		check(w.t, err)
	}
	return out.String(), read(w.t, problems.Name()), cmd.ProcessState.ExitCode()
}

// run runs a Windows program that must succeed, such as wineBeam or "reg", and returns its standard output.
func (w *wine) run(program string, args ...string) string {
	w.t.Helper()
	stdout, stderr, code := w.try("", program, args...)
	if code != 0 {
		w.t.Fatalf("%s %q: exit code %d\n%s%s", program, args, code, stdout, stderr)
	}
	return stdout
}

func TestWineMachinesAreSeparate(t *testing.T) {
	const key = `HKLM\Software\BeamTest`
	first, second := newWine(t), newWine(t)
	wantContains(t, first.run(wineBeam, "version"), "beam")
	wantContains(t, first.run("cmd", "/c", "echo %USERPROFILE%"), wineHome)
	first.run("reg", "add", key, "/v", "Name", "/d", "first", "/f")
	wantContains(t, first.run("reg", "query", key), "first")
	if _, _, code := second.try("", "reg", "query", key); code == 0 {
		t.Error("a key of one machine is on the other")
	}
}
