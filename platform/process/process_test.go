package process

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"
)

func TestMain(m *testing.M) {
	if os.Getenv("PROCESS_TEST_CHILD") == "" {
		m.Run()
		return
	}
	fmt.Println("started")
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func TestLineageOfAChild(t *testing.T) {
	self, _ := os.Executable()
	child := exec.Command(self, "two words", "é")
	child.Env = append(os.Environ(), "PROCESS_TEST_CHILD=a=b")
	stdin, _ := child.StdinPipe()
	defer stdin.Close()
	stdout, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatal(err)
	}

	lineage, err := Lineage(child.Process.Pid)
	if err != nil || len(lineage) < 2 || lineage[1].PID != os.Getpid() {
		t.Fatalf("%d processes, %v", len(lineage), err)
	}
	p := lineage[0]
	if !slices.Equal(p.Args, child.Args) || p.Getenv("PROCESS_TEST_CHILD") != "a=b" || p.Getenv("PROCESS_TEST") != "" || p.Name != lineage[1].Name {
		t.Errorf("%s has the arguments %q and the variable %q", p.Name, p.Args, p.Getenv("PROCESS_TEST_CHILD"))
	}
	earlier := p
	earlier.started--
	if err := earlier.Kill(); err != nil || earlier.Running() || !p.Running() {
		t.Errorf("an earlier process with the same number is taken for this one: %v", err)
	}
	if err := p.Kill(); err != nil {
		t.Fatal(err)
	}
	if child.Wait() == nil || p.Running() {
		t.Error("it runs after Kill")
	}
}

func TestANameCannotForgeTheFieldsAfterIt(t *testing.T) {
	const rest = " 7 42 42 0 -1 4194304 1 0 0 0 0 0 0 0 20 0 1 0 999 0 0\n"
	p, err := parseStat("42 (a) S 1 1 1 34816 () S" + rest)
	if err != nil || p.PID != 42 || p.Parent != 7 || p.Terminal || p.started != 999 || p.Name != "a) S 1 1 1 34816 (" {
		t.Errorf("%+v, %v", p, err)
	}
	if _, err := parseStat("42 (a) Z" + rest); err == nil {
		t.Error("a process that has ended is found")
	}
}

func TestArgumentsOnMacOS(t *testing.T) {
	args, env := parseProcArgs([]byte("\x03\x00\x00\x00/bin/node\x00\x00\x00node\x00\x00a=b\x00HOME=/h\x00\x00"))
	if !slices.Equal(args, []string{"node", "", "a=b"}) || !slices.Equal(env, []string{"HOME=/h"}) {
		t.Errorf("%q, %q", args, env)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("1 (a) S 0 1 1 0 -1 4 1 0 0 0 0 0 0 0 20 0 1 0 9")
	f.Add("\xff\xff\xff\xff/a\x00a\x00")
	f.Fuzz(func(t *testing.T, text string) {
		p, _ := parseStat(text)
		args, env := parseProcArgs([]byte(text))
		if len(p.Name) > len(text) || len(args)+len(env) > len(text) {
			t.Errorf("more came out than went in: %q, %q, %q", p.Name, args, env)
		}
	})
}
