package plugins

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// load loads both plugins as their agents do.
const load = `
import { Beam } from "./opencode.js";
import openClaw from "./index.js";
const code = await Beam({ directory: "/app" }), claw = {}, options = {};
openClaw.register({
  runtime: { agent: { resolveAgentWorkspaceDir: () => "/app" } },
  on: (name, handler, given) => ([claw[name], options[name]] = [handler, given]),
  registerAgentToolResultMiddleware: (handler) => (claw.result = handler),
});
`

// host prints what each plugin makes of a tool call and of its output.
const host = load + `
const args = { text: "x".repeat(1 << 20) }, output = { output: "plain" };
await code["tool.execute.after"]({}, output);
console.log(JSON.stringify([
  await code["tool.execute.before"]({}, { args }).catch((error) => error.message), output,
  await claw.before_tool_call({ params: args }, {}), await claw.result({}, {}),
]));
`

// fakeHook reads its input, and prints its first argument.
const fakeHook = `process.stdin.resume().on("end", () => process.stdout.write(process.argv[1]))`

func TestPlugins(t *testing.T) {
	node := findNode(t)
	const passes = `[null,{"output":"plain"},null,null]`
	refuses := func(why string) []string {
		return []string{`["Beam could not check`, why, `{"output":"plain"},{"block":true,"blockReason":"Beam could not check`, `},null]`}
	}
	for name, row := range map[string]struct{ argv, want []string }{
		"silence":  {[]string{node, "-e", fakeHook, ""}, []string{passes}},
		"deny":     {[]string{node, "-e", fakeHook, `{"decision":"deny","reason":"$(no) 'shell'"}`}, []string{`["$(no) 'shell'",`, `{"block":true,"blockReason":"$(no) 'shell'"}`}},
		"ask":      {[]string{node, "-e", fakeHook, `{"decision":"ask","reason":"why"}`}, []string{`["why",`, `{"requireApproval":{"title":"Beam","description":"why","allowedDecisions":["allow-once","deny"]}}`}},
		"long ask": {[]string{node, "-e", fakeHook, `{"decision":"ask","reason":"` + strings.Repeat("x", 513) + `"}`}, []string{`"description":"` + strings.Repeat("x", 511) + `…"`}},
		"mask":     {[]string{node, "-e", fakeHook, `{"output":{"output":"masked"}}`}, []string{`[null,{"output":"masked"},null,{"result":{"output":"masked"}}]`}},
		"missing":  {[]string{filepath.Join(t.TempDir(), "beam-hook")}, refuses("ENOENT")},
		"crash":    {[]string{node, "-e", "process.exit(3)"}, refuses("ended with 3")},
		"garbage":  {[]string{node, "-e", fakeHook, "not JSON"}, refuses("JSON")},
		"hang":     {[]string{node, "-e", "setInterval(() => {}, 1000)"}, refuses("no answer in time")},
	} {
		t.Run(name, func(t *testing.T) {
			shorter := strings.NewReplacer()
			if name == "hang" {
				shorter = strings.NewReplacer("12_000", "50", "290_000", "50")
			}
			wantPrinted(t, row.argv, host, shorter, row.want...)
		})
	}
}

func TestOnlyAToolCallWaitsForAPerson(t *testing.T) {
	const slowHook = `setTimeout(() => process.stdout.write('{"decision":"deny","reason":"late","output":{"output":"late"}}'), 300); process.stdin.resume()`
	wantPrinted(t, []string{findNode(t), "-e", slowHook}, host+"console.log(options.before_tool_call.timeoutMs);", strings.NewReplacer("12_000", "1"),
		`["late",{"output":"plain"},{"block":true,"blockReason":"late"},null]`+"\n300000\n")
}

// Node does not end while a hook that it started is alive, and this hook never ends by itself.
func TestACancelledCallEndsTheHook(t *testing.T) {
	const cancels = load + `
const stop = new AbortController();
const calls = [code["tool.execute.before"]({ sessionID: "s" }, {}).catch((error) => error.message), claw.before_tool_call({}, { abortSignal: stop.signal })];
stop.abort();
await code.event({ event: { type: "session.idle", properties: { sessionID: "s" } } });
console.log(JSON.stringify(await Promise.all(calls)));
`
	wantPrinted(t, []string{findNode(t), "-e", "setInterval(() => {}, 1000)"}, cancels, strings.NewReplacer(),
		`["The call was cancelled`, `{"block":true,"blockReason":"The call was cancelled`)
}

func findNode(t *testing.T) string {
	t.Helper()
	node, err := exec.LookPath("node")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("needs Node")
	} else if err != nil {
		t.Fatal(err)
	}
	return node
}

// wantPrinted runs a script beside both plugins, whose waits may be made shorter.
func wantPrinted(t *testing.T, argv []string, script string, shorter *strings.Replacer, wants ...string) {
	t.Helper()
	dir, files := t.TempDir(), OpenClaw(argv)
	files["opencode.js"], files["host.js"] = OpenCode(argv), []byte(script)
	for file, text := range files {
		if err := os.WriteFile(filepath.Join(dir, file), []byte(shorter.Replace(string(text))), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, findNode(t), filepath.Join(dir, "host.js")).CombinedOutput()
	for _, want := range wants {
		if err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("%s lacks %s (%v)", out, want, err)
		}
	}
}
