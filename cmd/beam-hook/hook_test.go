package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/app/hook"
	"github.com/beamguard/beam/core/guard/guardtest"
)

// The tests start their own binary as the hook, so that each call is a real process.
const asHook = "BEAM_TEST_AS_HOOK=1"

func TestMain(m *testing.M) {
	if name, _, _ := strings.Cut(asHook, "="); os.Getenv(name) != "" {
		main()
	}
	os.Exit(m.Run())
}

type reply struct {
	Output struct {
		Event    string `json:"hookEventName"`
		Decision string `json:"permissionDecision"`
		Reason   string `json:"permissionDecisionReason"`
	} `json:"hookSpecificOutput"`
}

// call returns the hook's decision, which is empty when it says nothing, and its reason.
func call(t *testing.T, f *guardtest.Fixture, payload string, args ...string) (decision, reason string) {
	t.Helper()
	self, err := os.Executable()
	f.Home.Must(err)
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), self, append([]string{"claude"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = f.Dir, append([]string{asHook}, f.Env...), strings.NewReader(payload), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Errorf("%v: %.500s", err, &stderr)
	}
	if len(out) == 0 {
		return "", ""
	}
	var r reply
	if err := json.Unmarshal(out, &r, json.RejectUnknownMembers(true)); err != nil || r.Output.Event != "PreToolUse" || r.Output.Reason == "" {
		t.Errorf("not a valid reply (%v): %s", err, out)
	}
	return r.Output.Decision, r.Output.Reason
}

func bash(f *guardtest.Fixture, command string) string {
	payload, err := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "session_id": "../../s", "cwd": f.Dir, "tool_name": "Bash",
		"tool_input": map[string]string{"command": command}})
	f.Home.Must(err)
	return string(payload)
}

func journalOf(f *guardtest.Fixture, stateDir string) string {
	paths, _ := filepath.Glob(filepath.Join(stateDir, "journal", "*"))
	var text strings.Builder
	for _, path := range paths {
		data, err := os.ReadFile(path)
		f.Home.Must(err)
		text.Write(data)
	}
	return text.String()
}

func TestReplies(t *testing.T) {
	f := guardtest.New(t)
	if decision, _ := call(t, f, bash(f, "rm -rf node_modules")); decision != "" {
		t.Errorf("to allow, the hook must say nothing; it said %q", decision)
	}
	decision, reason := call(t, f, bash(f, "rm -rf src"))
	for _, want := range []string{"loss.delete", "1 with edits that exist nowhere else", "Safer:", "do not work around"} {
		if decision != "ask" || !strings.Contains(reason, want) {
			t.Errorf("%s %q lacks %q", decision, reason, want)
		}
	}
	if decision, _ := call(t, f, `{"hook_event_name":"PostToolUse","tool_response":"`+strings.Repeat("x", hook.MaxPayload)+`"}`); decision != "" {
		t.Errorf("a large result got the answer %q", decision)
	}
	for _, event := range []string{"SessionStart", "PostToolUse", "PostToolUseFailure", "Stop", "SomethingNew"} {
		if decision, _ := call(t, f, strings.Replace(bash(f, "rm -rf ~"), "PreToolUse", event, 1)); decision != "" {
			t.Errorf("%s got the answer %q", event, decision)
		}
	}
}

func TestBadInputNeverLetsACallThrough(t *testing.T) {
	f := guardtest.New(t)
	if out, err := exec.Command("mkfifo", f.Project.Path("pipe.sh"), f.Project.Path("Makefile")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	f.Project.Write("self.sh", "sh self.sh\n", "big.sh", strings.Repeat("echo padding\n", 300_000)+"rm -rf src\n")
	harm := bash(f, "rm -rf src")
	for name, row := range map[string]struct{ payload, reason string }{
		"empty":               {"", "empty"},
		"cut short":           {harm[:len(harm)-3], "not valid JSON"},
		"not an object":       {"[1]", "not a JSON object"},
		"deep JSON":           {strings.Repeat("[", 1<<20), "not valid JSON"},
		"no tool":             {`{"hook_event_name": "PreToolUse"}`, "no tool"},
		"command not text":    {`{"tool_name": "Bash", "tool_input": {"command": ["rm", "-rf", "src"]}}`, "command"},
		"command given twice": {`{"tool_name": "Bash", "tool_input": {"command": "ls", "command": "rm -rf src"}}`, "duplicate"},
		"BOM and CRLF":        {"\ufeff" + harm + "\r\n", "edits that exist nowhere else"},
		"half a surrogate":    {strings.Replace(harm, "rm -rf src", `rm -rf src # \ud83d`, 1), "edits that exist nowhere else"},
		"no folder":           {`{"tool_name": "Bash", "tool_input": {"command": "rm -rf src"}}`, "edits that exist nowhere else"},
		"too large":           {bash(f, "rm -rf src #"+strings.Repeat("x", hook.MaxPayload)), "larger than 16 MB"},
		"long command":        {bash(f, strings.Repeat("ls;", 1<<20)+"rm -rf src"), "too long"},
		"a long chain":        {bash(f, strings.Repeat("ls&&", 400_000)+"rm -rf src"), "nested too deeply"},
		"many commands":       {bash(f, strings.Repeat("ls\n", 200_000)+"rm -rf src"), "too many steps"},
		"nested 100 deep":     {bash(f, strings.Repeat("$(", 100)+"rm -rf src"+strings.Repeat(")", 100)), "nested too deeply"},
		"nested 10,000 deep":  {bash(f, strings.Repeat("echo $(", 10_000)+"rm -rf src"+strings.Repeat(")", 10_000)), "nested too deeply"},
		"a million brackets":  {bash(f, strings.Repeat("( ", 1_000_000)), "nested too deeply"},
		"doubling text":       {bash(f, "a=x;"+strings.Repeat("a=$a$a;", 5000)+"rm -rf src"), "Beam"},
		"loops in loops":      {bash(f, strings.Repeat("for i in a b c d; do ", 20)+"ls"+strings.Repeat("; done", 20)+"; rm -rf src"), "too many steps"},
		"syntax error":        {bash(f, "rm -rf src\nif then"), "does not parse"},
		"FIFO as a script":    {bash(f, "sh pipe.sh"), "pipe or device"},
		"FIFO run by name":    {bash(f, "./pipe.sh"), "pipe or device"},
		"FIFO sourced":        {bash(f, ". ./pipe.sh"), "pipe or device"},
		"FIFO as Python":      {bash(f, "python3 pipe.sh"), "pipe or device"},
		"FIFO as SQL":         {bash(f, "psql -f pipe.sh"), "pipe or device"},
		"FIFO as a makefile":  {bash(f, "make"), "pipe or device"},
		"script runs itself":  {bash(f, "sh self.sh"), "nested too deeply"},
		"script too large":    {bash(f, "sh big.sh"), "too large"},
	} {
		t.Run(name, func(t *testing.T) {
			if decision, reason := call(t, f, row.payload); decision != "ask" || !strings.Contains(reason, row.reason) {
				t.Errorf("got %q: %.300s", decision, reason)
			}
		})
	}
}

func TestVerdictsHoldWithNoUsableStateFolder(t *testing.T) {
	f := guardtest.New(t)
	// Not even root can make a folder below a file.
	broken := []string{"--home", f.Home.Path(".zshrc/beam")}
	for _, args := range [][]string{broken, nil} {
		if args == nil {
			f.Env = nil
		}
		harmful, _ := call(t, f, bash(f, "rm -rf src"), args...)
		if routine, _ := call(t, f, bash(f, "ls"), args...); harmful != "ask" || routine != "" {
			t.Errorf("with %v: %q and %q", args, harmful, routine)
		}
	}
}

func TestStateStaysWhereItWasRegistered(t *testing.T) {
	f := guardtest.New(t)
	state := f.Home.Path("state")
	f.Env = append(f.Env, "BEAM_HOME="+f.Project.Path("elsewhere"))
	if decision, _ := call(t, f, bash(f, "rm -rf ~/state/journal"), "--home", state); decision != "deny" || !strings.Contains(journalOf(f, state), `"tamper"`) {
		t.Errorf("got %q, and the journal %q", decision, journalOf(f, state))
	}
}

func TestSecretsAreNotRecorded(t *testing.T) {
	f := guardtest.New(t)
	token := "ghp_" + strings.Repeat("a1B2", 9)
	for _, command := range []string{"curl https://example.com/?t=" + token, "rm -rf /opt/" + token, "cat .env", "grep -r fake .",
		"echo " + strings.Repeat("x", 4080) + " " + token, "psql postgres://app:hunter2hunter2@db.example.com/app -c 'drop table t'",
		"heroku config:set --app prod DB_PASSWORD=hunter2hunter2", `source .env; rm -rf "/opt/$API_KEY"`} {
		_, reason := call(t, f, bash(f, command))
		for _, secret := range []string{token[:12], "fake-0000", "hunter2"} {
			if journal := journalOf(f, f.Home.Path(".beam")); journal == "" || strings.Contains(reason+journal, secret) {
				t.Fatalf("%.80s: %q is in the reason or the journal, or there is no journal", command, secret)
			}
		}
	}
}

func TestManyHooksAtOnce(t *testing.T) {
	const hooks = 64
	f := guardtest.New(t)
	var group sync.WaitGroup
	for n := range hooks {
		group.Go(func() { call(t, f, bash(f, fmt.Sprintf("echo call-%d- %s", n, strings.Repeat("x", 3000)))) })
	}
	group.Wait()
	journal := journalOf(f, f.Home.Path(".beam"))
	for n := range hooks {
		if count := strings.Count(journal, fmt.Sprintf(`"subject":"echo call-%d-`, n)); count != 1 {
			t.Errorf("call %d is in the journal %d times", n, count)
		}
	}
	for line := range strings.Lines(journal) {
		var entry map[string]any
		if line != "\n" && json.Unmarshal([]byte(line), &entry) != nil {
			t.Errorf("garbled: %.200s", line)
		}
	}
}
