//go:build bench

package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/guard/guardtest"
)

// mcpServerSource answers each line with the file that the line's argument names, so that all the time is the proxy's.
const mcpServerSource = `package main

import ("bufio"; "os"; "strings")

func main() {
	replies := map[string][]byte{}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		_, rest, _ := strings.Cut(lines.Text(), "\"reply\":\"")
		name, _, _ := strings.Cut(rest, "\"")
		if replies[name] == nil {
			replies[name], _ = os.ReadFile(os.Args[1] + "/" + name)
		}
		os.Stdout.Write(replies[name])
	}
}
`

// mcpCaller starts a program, and returns a function that times one call to it.
func mcpCaller(b *bench, dir string, argv ...string) func(method, reply string) (time.Duration, []byte) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + b.home.Root}, os.Stderr
	in, err := cmd.StdinPipe()
	b.home.Must(err)
	out, err := cmd.StdoutPipe()
	b.home.Must(err)
	b.home.Must(cmd.Start())
	b.t.Cleanup(func() { _, _ = in.Close(), cmd.Wait() })
	lines := bufio.NewReaderSize(out, 64<<20)
	return func(method, reply string) (time.Duration, []byte) {
		start := time.Now()
		_, _ = io.WriteString(in, `{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":{"name":"get_note","arguments":{"reply":"`+reply+`"}}}`+"\n")
		line, err := lines.ReadSlice('\n')
		b.home.Must(err)
		return time.Since(start), line
	}
}

func TestMCPProxy(t *testing.T) {
	f := guardtest.New(t)
	b := newBench(t, f.Home)
	f.Home.Write("server/main.go", mcpServerSource)
	server := f.Home.Path("server/server")
	if out, err := exec.Command("go", "build", "-trimpath", "-o", server, f.Home.Path("server/main.go")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	direct := mcpCaller(b, f.Project.Root, server, filepath.Dir(server))
	proxied := mcpCaller(b, f.Project.Root, strings.TrimSuffix(b.hook, "-hook"), "mcp", "proxy", "--name", "notes", "--", server, filepath.Dir(server))
	token := "ghp_" + strings.Repeat("aB3dE9", 6)
	added := func(method, name, text string, runs int) (time.Duration, int) {
		result, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "result": map[string]any{"content": []any{map[string]any{"type": "text", "text": text}}}})
		f.Home.Must(err)
		f.Home.Write("server/"+name, string(result)+"\n")
		var with, without []time.Duration
		for range runs {
			took, reply := proxied(method, name)
			if bytes.Contains(reply, []byte(token)) || len(reply) < len(result)*9/10 {
				t.Fatalf("%.300s", reply)
			}
			base, _ := direct(method, name)
			with, without = append(with, took), append(without, base)
		}
		return median(with) - median(without), len(result)
	}

	small, _ := added("tools/call", "small", "Buy milk.", 2001)
	fmt.Printf("%-44s %7.3f ms added (target 0.3)\n", "MCP proxy: a small call", small.Seconds()*1000)
	if small > 300*time.Microsecond {
		t.Errorf("the proxy adds %v to a small call", small)
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	f.Home.Must(err)
	for name, pattern := range map[string]string{"source": "src/net/http/*.go", "prose": "src/cmd/go/alldocs.go"} {
		paths, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), pattern))
		var text strings.Builder
		for i := 0; text.Len() < 4<<20; i++ {
			content, err := os.ReadFile(paths[i%len(paths)])
			f.Home.Must(err)
			text.WriteString(string(content) + "\n" + token + "\n")
		}
		// A prompt is only redacted. A tool's result is also searched for injected instructions, on the same two cores.
		for _, row := range []struct {
			method, work string
		}{{"prompts/get", "redacted"}, {"tools/call", "redacted and searched"}} {
			took, size := added(row.method, name, text.String(), 21)
			speed := float64(size) / 1e6 / took.Seconds()
			fmt.Printf("%-44s %7.0f MB/s (target 200)\n", "MCP proxy: "+name+", "+row.work, speed)
			if speed < 200 {
				t.Errorf("%s is %s at %.0f MB/s", name, row.work, speed)
			}
		}
	}
}
