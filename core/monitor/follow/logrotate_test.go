package follow

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/beamguard/beam/platform/must"
)

const childFolder = "BEAM_TEST_FOLLOW_FOLDER"

var lineCount = flag.Int("lines", 24_000, "how many lines TestLogrotateAndKill writes in each mode")

// followAsChild copies lines to a file until it is killed. Like the monitor, it makes them safe only before a save.
func followAsChild(dir string) {
	file, err := os.OpenFile(filepath.Join(dir, "seen"), os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
		seen := bufio.NewWriter(file)
		seen.WriteString("\n") //nolint:errcheck // Flush reports it. This ends a line that a kill cut short.
		err = Run(ctx, Options{
			Patterns: []string{filepath.Join(dir, "access.log")}, StateFile: filepath.Join(dir, "positions.json"),
			Line:       func(_ string, raw []byte) { fmt.Fprintf(seen, "%s\n", raw) },
			Notice:     func(_, text string) { fmt.Fprintln(os.Stderr, text) },
			BeforeSave: seen.Flush,
		})
		cancel()
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

func TestLogrotateAndKill(t *testing.T) {
	if _, err := exec.LookPath("logrotate"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs logrotate")
	}
	for name, mode := range map[string]string{
		"create": "create\ncompress", "delayed": "create\ncompress\ndelaycompress", "copytruncate": "copytruncate\ncompress",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			must.Succeed(s.t, os.Chmod(s.dir, 0o700))
			s.append("rotate.conf", fmt.Sprintf("%q {\nrotate 50\n%s\n}\n", s.path("access.log"), mode))
			s.append("access.log", "")
			s.append("seen", "")
			var child *exec.Cmd
			start := func() {
				child = exec.Command(os.Args[0])
				child.Env, child.Stderr = []string{childFolder + "=" + s.dir}, os.Stderr
				must.Succeed(s.t, child.Start())
			}
			kill := func() { _, _ = child.Process.Kill(), child.Wait() } // It ends with an error, as it should.
			waitFor := func(what string, done func() bool) {
				for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
					if time.Now().After(deadline) {
						t.Fatal("timed out waiting for " + what)
					}
				}
			}
			start()
			defer kill()
			waitFor("the first save", func() bool { _, err := os.Stat(s.path("positions.json")); return err == nil })

			const rounds = 12
			total := *lineCount / rounds * rounds
			for round := range rounds {
				var text []byte
				for n := round * total / rounds; n < (round+1)*total/rounds; n++ {
					text = fmt.Appendf(text, "%d 203.0.113.7 \"GET /a HTTP/1.1\" 200 512 end\n", n)
				}
				before := len(s.content("seen"))
				s.append("access.log", string(text[:len(text)/2]))
				switch round % 4 {
				case 1: // in the midst of reading; the next two rotations happen with no follower
					waitFor("progress", func() bool { return len(s.content("seen")) > before })
					kill()
				case 3:
					start()
				}
				s.append("access.log", string(text[len(text)/2:]))
				rotate := exec.Command("logrotate", "--force", "--state", s.path("rotate.state"), s.path("rotate.conf"))
				if out, err := rotate.CombinedOutput(); err != nil {
					t.Fatalf("logrotate: %v: %s", err, out)
				}
			}

			var repeats int
			waitFor("every line", func() bool {
				seen, distinct := make([]bool, total), 0
				repeats = 0
				for line := range bytes.Lines(s.content("seen")) {
					first, _, _ := bytes.Cut(line, []byte(" "))
					if n, err := strconv.Atoi(string(first)); err != nil || !bytes.HasSuffix(line, []byte("end\n")) {
						continue
					} else if seen[n] {
						repeats++
					} else {
						seen[n] = true
						distinct++
					}
				}
				return distinct == total
			})
			t.Logf("%d lines, none lost, %d read again after a kill", total, repeats)
		})
	}
}
