package install

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/repo/gittest"
)

const plainKey = "k9Xw2LmQ7pRt4VzB8nYc"

// mcpSettings has, for each agent, a program and an HTTP server as people write them.
var mcpSettings = map[string]string{
	".claude.json": `{
  "numStartups": 12345678901234567890,
  "mcpServers": {
    "files": {"type": "stdio", "command": "npx", "args": ["-y", "C:\\a b", "--", "--api-key", "KEY"], "env": {}},
    "docs": {
      "headers": { "Authorization": "Bearer KEY", "X-Team": "${TEAM:-a}" },
      "type": "http",
      "url": "https://docs.example.com/mcp"
    }
  },
  "projects": {"/elsewhere": {"mcpServers": {"bare": {"command": "srv", "args": []}}}}
}`,
	".codex/config.toml": `model = "m" # first

[mcp_servers.files] # second
  command   = 'npx' # third
  args = [
    "-y", # fourth
    "a#b",
  ]

[mcp_servers.files.env]
API_TOKEN = "KEY"

[mcp_servers."my docs"]
url = "https://docs.example.com/mcp"
bearer_token_env_var = "DOCS"
env_http_headers.X-Team = "TEAM"
startup_timeout_sec = 20

[mcp_servers."my docs".http_headers]
X-Api-Key = "KEY"

[mcp_servers]
inline = {command="srv", enabled=true} # fifth
dotted.command = "srv"
`,
	".gemini/settings.json": `{ // first
	"mcpServers": {
		"files": {
			"args": [ // second
				"-y" /* third */
			],
			"command": "npx" // fourth
		},
		"docs": {"httpUrl": "https://docs.example.com/mcp?api_key=KEY", "timeout": 5000}
	}
}
`,
	".copilot/mcp-config.json": `{"mcpServers":{"files":{"type":"local","command":"srv","tools":["*"]},"twin":{"type":"local","command":"srv","tools":["*"]},"docs":{"type":"http","url":"https://a.example.com/","headers":{},"tools":["*"]}}}`,
	".cursor/mcp.json":         `{"mcpServers": {"docs": {"url": "https://docs.example.com/mcp", "headers": {"Authorization": "Bearer ${env:DOCS}"}}}}`,
	".config/opencode/opencode.jsonc": `{"mcp": {
  "files": {"type": "local", "command": ["npx", "-y"], "environment": {"API_TOKEN": "{env:API_TOKEN}"},}, // first
  "docs": {"type": "remote", "url": "https://docs.example.com/mcp", "oauth": false, "headers": {"Authorization": "Bearer {env:DOCS}"}},
}}`,
	".openclaw/openclaw.json": `{mcp: {servers: {files: {command: 'npx', args: ['-y',], /* first */ }, docs: {url: 'https://docs.example.com/mcp', transport: 'streamable-http'}}}}`,
	".hermes/config.yaml": `# first
mcp_servers:
  files:
    command: npx
    args:
      - "-y" # second
      - 8080
  flow: {command: srv, args: [a]}
  docs:
    url: https://docs.example.com/mcp
    headers:
      Authorization: "Bearer KEY"
    timeout: 30
model: m # third
`,
}

func mcpHost(t *testing.T) (*gittest.Dir, Host, Hook) {
	home := gittest.Home(t)
	host := Host{Home: home.Root, Dir: home.Root, StateDir: home.Path(".beam"), Getenv: func(string) string { return "" },
		LookPath: func(string) (string, error) { return "", os.ErrNotExist }}
	return home, host, Hook{Path: "/opt/my tools/beam", StateDir: host.StateDir}
}

func mcpEntries(t *testing.T, host Host) []MCPEntry {
	t.Helper()
	entries, notChecked := MCPEntries(host, host.StateDir)
	if len(notChecked) > 0 {
		t.Fatal(notChecked)
	}
	return entries
}

// mixLineEnds ends every other line with CRLF.
func mixLineEnds(text string, first int) string {
	lines := strings.SplitAfter(text, "\n")
	for i := first; i < len(lines); i += 2 {
		lines[i] = strings.Replace(lines[i], "\n", "\r\n", 1)
	}
	return strings.Join(lines, "")
}

func TestProtectingIsReversedByteForByte(t *testing.T) {
	for name, clean := range mcpSettings {
		clean = strings.ReplaceAll(clean, "KEY", plainKey)
		for form, original := range map[string]string{"clean": clean, "windows": bom + strings.ReplaceAll(clean, "\n", "\r\n"),
			"mixed": mixLineEnds(clean, 0), "mixed the other way": mixLineEnds(clean, 1)} {
			for _, since := range []string{"nothing", "a new key", "no record"} {
				t.Run(name+"/"+form+"/"+since, func(t *testing.T) { testProtecting(t, name, original, since) })
			}
		}
	}
}

func testProtecting(t *testing.T, name, original, since string) {
	home, host, proxy := mcpHost(t)
	home.Write(name, original)
	content := func() string { text, _ := readText(home.Path(name)); return text }
	before := mcpEntries(t, host)
	for _, e := range slices.Concat(before, before) {
		home.Must(e.Protect(proxy, false))
	}
	for _, comment := range []string{"first", "second", "third", "fourth", "fifth"} {
		if strings.Contains(content(), comment) != strings.Contains(original, comment) {
			t.Errorf("the comment %q is lost:\n%s", comment, content())
		}
	}
	if strings.Count(original, "\n") == strings.Count(original, "\r\n") && strings.Contains(original, "\n") && strings.Count(content(), "\n") != strings.Count(content(), "\r\n") {
		t.Errorf("line ends are mixed: %q", content())
	}
	after := mcpEntries(t, host)
	if len(before) == 0 || len(after) != len(before) {
		t.Fatalf("%d servers became %d", len(before), len(after))
	}
	for i, e := range after {
		want := before[i].MCPServer
		if want.Proxy = proxy.Path; !same(e.MCPServer, want) || strings.Contains(fmt.Sprint(e.MCPServer), plainKey) {
			t.Errorf("%+v, want %+v", e.MCPServer, want)
		}
		if e.Transport == "http" && strings.Contains(fmt.Sprint(commandOf(e.value)), plainKey) {
			t.Error("a key has moved to a command line")
		}
		if record, _ := readText(e.wrapPath(host.StateDir)); record == "" || strings.Contains(record, plainKey) {
			t.Errorf("the record is %q", record)
		}
	}
	switch since {
	case "a new key":
		original = strings.ReplaceAll(original, plainKey, "n3W"+plainKey)
		home.Write(name, strings.ReplaceAll(content(), plainKey, "n3W"+plainKey))
	case "no record":
		home.Must(os.RemoveAll(host.StateDir))
	}
	for _, e := range after {
		home.Must(e.Unprotect(host.StateDir))
	}
	for i, e := range mcpEntries(t, host) {
		if since == "no record" && !same(withoutEmpties(e.value), withoutEmpties(before[i].value)) {
			t.Errorf("%v, want %v", e.value, before[i].value)
		}
	}
	if since != "no record" && content() != original {
		t.Errorf("got\n%s\nwant\n%s", content(), original)
	}
}

func TestServersAreFoundInEveryScope(t *testing.T) {
	home, host, proxy := mcpHost(t)
	const one = `{"mcpServers": {"%s": {"command": "srv"}}}`
	project := home.Init("app")
	project.Write(".mcp.json", fmt.Sprintf(one, "shared"), ".gitignore", ".cursor/\n", ".cursor/mcp.json", fmt.Sprintf(one, "ignored"))
	home.Write(".cursor/mcp.json", `{"mcpServers": {"old": {"type": "sse", "url": "https://a/sse"}, "signs-in": {"url": "https://a", "auth": {"CLIENT_SECRET": "`+plainKey+`"}}}}`,
		".claude/plugins/installed_plugins.json", `{"plugins": {"p@m": [{"installPath": `+inlineValue(home.Path("plugin"), "")+`}]}}`,
		"plugin/.mcp.json", `{"bare": {"command": "srv"}}`, ".gemini/extensions/e/gemini-extension.json", fmt.Sprintf(one, "extension"))
	home.Write(".copilot/settings.json", `{"enabledPlugins": {"p@m": true}, "extraKnownMarketplaces": {"m": {"source": {"path": `+inlineValue(home.Root, "")+`}}}}`,
		".claude-plugin/marketplace.json", `{"plugins": [{"name": "p", "source": "./plugin"}]}`)
	host.Dir = project.Root
	var got []string
	for _, e := range mcpEntries(t, host) {
		got = append(got, fmt.Sprintln(e.Agent, e.Name, e.Scope, e.Shared(host), e.Obstacle() == nil, e.PlaintextKeys))
		if e.Name == "ignored" {
			home.Must(e.Protect(proxy, false))
		}
	}
	const want = `claude shared project true true []
claude bare plugin false false []
gemini extension plugin false false []
copilot shared project true true []
copilot bare plugin false false []
cursor old user false false []
cursor signs-in user false false [auth.CLIENT_SECRET]
cursor ignored project false true []
`
	if strings.Join(got, "") != want {
		t.Errorf("got\n%s", strings.Join(got, ""))
	}
	host.Dir = home.Root
	if !slices.ContainsFunc(mcpEntries(t, host), func(e MCPEntry) bool {
		return e.File == filepath.Join(project.Root, ".cursor", "mcp.json") && e.Proxy != ""
	}) {
		t.Error("a protected server is not found from another folder")
	}
}
