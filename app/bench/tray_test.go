//go:build bench && linux

package bench

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/guard/guardtest"
)

// desk is a desktop of the benchmark's own, drawn by software OpenGL, with a home in which Claude Code is guarded.
type desk struct {
	*bench
	env []string
	// screen is the file in which the X server keeps its pixels.
	screen *os.File
}

func newDesk(t *testing.T, f *guardtest.Fixture) *desk {
	dir := t.TempDir()
	d := &desk{bench: newBench(t, f.Home)}
	d.env = []string{"HOME=" + f.Home.Root, "PATH=/usr/bin:/bin", "LANG=en_US.UTF-8", "XDG_RUNTIME_DIR=" + dir, "FYNE_THEME=light"}
	d.env = append(d.env, "DISPLAY=:"+d.startAndRead("Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-noreset", "-nocursor", "-nolisten", "tcp", "-fbdir", dir))
	d.env = append(d.env, "DBUS_SESSION_BUS_ADDRESS="+d.startAndRead("dbus-daemon", "--session", "--nofork", "--print-address", "--address=unix:dir="+dir))
	d.startAndRead("openbox", "--sm-disable", "--startup", "echo ready")
	var err error
	d.screen, err = os.Open(dir + "/Xvfb_screen0")
	d.home.Must(err)
	t.Cleanup(func() { d.home.Must(d.screen.Close()) })

	d.home.Write(".claude/settings.json", "{}")
	beam, err := filepath.Abs("../../bin/beam")
	d.home.Must(err)
	if out, err := d.command(beam, "agent", "install", "claude").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return d
}

func (d *desk) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = d.env
	return cmd
}

func (d *desk) start(cmd *exec.Cmd) (pid int) {
	d.home.Must(cmd.Start())
	d.t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // It may have ended already.
		_ = cmd.Wait()
	})
	return cmd.Process.Pid
}

func (d *desk) startAndRead(argv ...string) string {
	cmd := d.command(argv...)
	stdout, err := cmd.StdoutPipe()
	d.home.Must(err)
	d.start(cmd)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	d.home.Must(err)
	return strings.TrimSpace(line)
}

// showsDialog reports whether the dialog has been painted: its background, a bluish white, crosses the middle of the screen.
func (d *desk) showsDialog() bool {
	header := make([]byte, 100) // The file is an X window dump.
	_, err := d.screen.ReadAt(header, 0)
	d.home.Must(err)
	field := func(offset int) int64 { return int64(binary.BigEndian.Uint32(header[offset:])) }
	size, height, stride, colours := field(0), field(20), field(48), field(76)
	row := make([]byte, stride)
	_, err = d.screen.ReadAt(row, size+12*colours+height/2*stride)
	d.home.Must(err)
	for pixel := range slices.Chunk(row, 4) {
		if blue, red := pixel[0], pixel[2]; red >= 0xf6 && blue > red {
			return true
		}
	}
	return false
}

func (d *desk) await(what string, condition func() bool) {
	for start := time.Now(); !condition(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			d.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// settle is how long a program is given to finish starting, and to stop drawing.
const settle = 5 * time.Second

func TestDialogAppears(t *testing.T) {
	const runs, target = 21, 150 * time.Millisecond
	f := guardtest.New(t)
	d := newDesk(t, f)
	d.start(d.command("../../bin/beam-tray"))
	time.Sleep(settle)
	service, err := client.Dial(d.home.Path(".beam"))
	d.home.Must(err)

	var times []time.Duration
	for i := range runs {
		j := d.shell(f.Project, fmt.Sprintf("rm -rf src && echo %d", i), true)
		hook := d.command(j.argv...)
		hook.Dir, hook.Stdin = j.dir, bytes.NewReader(j.stdin)
		start := time.Now()
		d.home.Must(hook.Start())
		d.await("the dialog is painted", d.showsDialog)
		times = append(times, time.Since(start))

		pending, err := service.Pending()
		d.home.Must(err)
		d.home.Must(service.Answer(t.Context(), pending[0].ID, approval.Reply{Answer: approval.Answer{Choice: approval.Deny}}))
		d.home.Must(hook.Wait())
		d.await("the dialog is gone", func() bool { return !d.showsDialog() })
		time.Sleep(300 * time.Millisecond)
	}
	first := times[0]
	for _, row := range []struct {
		name string
		took time.Duration
	}{{"hook start to painted dialog", median(times)}, {"the same, the first after login", first}} {
		fmt.Printf("%-44s %7.2f ms (target %v)\n", row.name, row.took.Seconds()*1000, target)
		if row.took > target {
			t.Errorf("%s: %v is over the target of %v", row.name, row.took, target)
		}
	}
}

func TestTrayIdles(t *testing.T) {
	const period, target = time.Minute, 1.25
	d := newDesk(t, guardtest.New(t))
	bare := filepath.Join(t.TempDir(), "baretray")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", bare, "./testdata/baretray")
	build.Env = append(os.Environ(), "CGO_ENABLED=1")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	tray, baseline := d.start(d.command("../../bin/beam-tray")), d.start(d.command(bare))
	time.Sleep(3 * settle)
	trayBefore, baselineBefore := d.cpuSeconds(tray), d.cpuSeconds(baseline)
	time.Sleep(period)
	percent := func(pid int, before float64) float64 { return 100 * (d.cpuSeconds(pid) - before) / period.Seconds() }
	for _, row := range []struct {
		name, unit string
		ours, bare float64
	}{
		{"idle tray: processor", "% of a core", percent(tray, trayBefore), percent(baseline, baselineBefore)},
		{"idle tray: resident memory", "MB", d.residentMB(tray), d.residentMB(baseline)},
	} {
		fmt.Printf("%-44s %7.2f %s %6.2fx a bare Fyne tray (%.2f; target %gx)\n", row.name, row.ours, row.unit, row.ours/row.bare, row.bare, target)
		if row.ours/row.bare > target {
			t.Errorf("%s: %.2fx is over the target of %gx", row.name, row.ours/row.bare, target)
		}
	}
}

// number returns a field of a file in /proc.
func (d *desk) number(path string, index int) float64 {
	data, err := os.ReadFile(path)
	d.home.Must(err)
	n, err := strconv.ParseFloat(strings.Fields(string(data))[index], 64)
	d.home.Must(err)
	return n
}

func (d *desk) cpuSeconds(pid int) (sum float64) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	d.home.Must(err)
	for _, thread := range threads {
		sum += d.number(thread, 0) / 1e9
	}
	return sum
}

func (d *desk) residentMB(pid int) float64 {
	return d.number(fmt.Sprintf("/proc/%d/statm", pid), 1) * float64(os.Getpagesize()) / 1e6
}
