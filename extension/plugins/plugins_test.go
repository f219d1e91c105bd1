package plugins

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// host loads both plugins as their agents do, and prints what each makes of a tool call and of its output.
const host = `
import { Beam } from "./opencode.js";
import openClaw from "./index.js";
const code = await Beam({ directory: "/app" }), claw = {};
openClaw.register({
  runtime: { agent: { resolveAgentWorkspaceDir: () => "/app" } },
  on: (name, handler) => (claw[name] = handler),
  registerAgentToolResultMiddleware: (handler) => (claw.result = handler),
});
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
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip("needs Node")
	}
	const passes = `[null,{"output":"plain"},null,null]`
	refuses := func(why string) []string {
		return []string{`["Beam could not check`, why, `{"output":"plain"},{"block":true,"blockReason":"Beam could not check`, `},null]`}
	}
	for name, row := range map[string]struct{ argv, want []string }{
		"silence": {[]string{node, "-e", fakeHook, ""}, []string{passes}},
		"deny":    {[]string{node, "-e", fakeHook, `{"decision":"deny","reason":"$(no) 'shell'"}`}, []string{`["$(no) 'shell'",`, `{"block":true,"blockReason":"$(no) 'shell'"}`}},
		"ask":     {[]string{node, "-e", fakeHook, `{"decision":"ask","reason":"why"}`}, []string{`["why",`, `{"requireApproval":{"title":"Beam","description":"why"}}`}},
		"mask":    {[]string{node, "-e", fakeHook, `{"output":{"output":"masked"}}`}, []string{`[null,{"output":"masked"},null,{"result":{"output":"masked"}}]`}},
		"missing": {[]string{filepath.Join(t.TempDir(), "beam-hook")}, refuses("ENOENT")},
		"crash":   {[]string{node, "-e", "process.exit(3)"}, refuses("ended with 3")},
		"garbage": {[]string{node, "-e", fakeHook, "not JSON"}, refuses("JSON")},
		"hang":    {[]string{node, "-e", "setInterval(() => {}, 1000)"}, refuses("no answer in time")},
	} {
		t.Run(name, func(t *testing.T) {
			dir, files := t.TempDir(), OpenClaw(row.argv)
			files["opencode.js"], files["host.js"] = OpenCode(row.argv), []byte(host)
			for file, text := range files {
				if name == "hang" {
					text = []byte(strings.Replace(string(text), "12_000", "50", 1))
				}
				if err := os.WriteFile(filepath.Join(dir, file), text, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			out, err := exec.CommandContext(t.Context(), node, filepath.Join(dir, "host.js")).CombinedOutput()
			for _, want := range row.want {
				if err != nil || !strings.Contains(string(out), want) {
					t.Fatalf("%s lacks %s (%v)", out, want, err)
				}
			}
		})
	}
}
