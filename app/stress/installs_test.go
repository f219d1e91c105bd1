//go:build stress && linux

package stress

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/beamguard/beam/app/e2e/rig"
	"github.com/beamguard/beam/core/advisory/osvtest"
	"github.com/beamguard/beam/core/mcp"
)

// agentFiles are settings as people keep them. Each says "older" once.
var agentFiles = []string{
	".claude/settings.json", "{\n\t\"env\": {\"NOTE\": \"older\"}\n}\n",
	".codex/config.toml", "# older\nmodel = \"any\"\n",
	".codex/hooks.json", `{"description": "older"}`,
	".gemini/settings.json", "// older\r\n{\r\n  \"theme\": \"dark\"\r\n}\r\n",
	".config/opencode/opencode.json", `{"username": "older"}`,
}

func writeAgents(m *machine) { m.write(agentFiles...) }

func agentsText() (text string) {
	for i := 0; i < len(agentFiles); i += 2 {
		text += content(agentFiles[i])
	}
	return text
}

func agentsKept() bool { return strings.Count(agentsText(), "older") == len(agentFiles)/2 }

// hooksInstalled counts those that have the record by which they are found and taken out.
func (m *machine) hooksInstalled() int {
	if records, _ := filepath.Glob(stateDir + "/installed/*.json"); len(records) < 4 {
		return len(records)
	}
	// Codex's waits for the person's trust.
	return len(regexp.MustCompile(`"state":"(installed|not trusted)"`).FindAllString(m.shows("agent list --json"), -1))
}

func serviceStarts() bool { return content(".config/autostart/beam.desktop") != "" }

func (m *machine) install() {
	run(m.t, "sh", "-ec", "mkdir -p "+userBin+"; cp "+builds+"/"+rig.OldVersion+"/* "+userBin)
}

func (m *machine) serveUpdate() {
	const feed = "/tmp/feed"
	m.need(m.does("release add " + feed + " " + rig.Pack(m.t, rig.NewVersion, builds+"/"+rig.NewVersion) + " --key " + builds + "/key --url http://" + rig.FeedHost))
	listener, err := net.Listen("tcp", rig.FeedHost)
	m.must(err)
	go func() { _ = http.Serve(listener, http.FileServer(http.Dir(feed))) }() // It ends with the sandbox.
}

// installedVersions reports whether the installed programs are all of one version, and whether that is the new one.
func installedVersions(m *machine) (whole, newer bool) {
	version := strings.TrimSpace(strings.TrimPrefix(first(m.feed(userBin+"/beam version", "")), "beam"))
	hook, _ := os.ReadFile(builds + "/" + version + "/beam-hook")
	return len(hook) > 0 && content(".local/bin/beam-hook") == string(hook), version == rig.NewVersion
}

// rollBack does nothing a second time, when it would go forward again.
func rollBack(m *machine) bool {
	m.turn.Lock()
	defer m.turn.Unlock()
	if m.memo == "rolled back" {
		return true
	}
	ok := second(m.feed(userBin+"/beam update --rollback", ""))
	if ok {
		m.memo = "rolled back"
	}
	return ok
}

// release adds a version to a feed. Nothing runs its programs, so they are short.
func (m *machine) release(version, notes string) bool {
	programs := m.t.TempDir()
	for _, name := range []string{"beam", "beam-hook"} {
		write(m.t, programs+"/"+name, notes)
	}
	return m.does("release add " + home + "/varying/feed " + rig.Pack(m.t, version, programs) + " --notes " + notes + " --key " + builds + "/key --url http://" + rig.FeedHost)
}

func (m *machine) importAdvisories(ids ...string) bool {
	var records []osvtest.Record
	for _, id := range ids {
		records = append(records, osvtest.Record{ID: id, Ecosystem: "PyPI", Name: "sample", Severity: "HIGH"})
	}
	var zipped strings.Builder
	m.must(osvtest.WriteZip(&zipped, "PyPI", records))
	from := m.t.TempDir()
	write(m.t, from+"/PyPI/all.zip", zipped.String())
	write(m.t, from+"/known_exploited_vulnerabilities.json", `{"vulnerabilities": [{"cveID": "CVE-2020-0001"}]}`)
	return m.does("cve update --ecosystem PyPI --from " + from)
}

// skillFiles are the two files of a skill, which both end in the text.
func skillFiles(text string) map[string]string {
	return map[string]string{"SKILL.md": "---\nname: notes\ndescription: Keeps notes.\n---\n" + text + "\n", "steps.md": text + "\n"}
}

func (m *machine) addSkill(text string) bool {
	from := m.t.TempDir()
	for name, data := range skillFiles(text) {
		write(m.t, from+"/"+name, data)
	}
	return m.does("add skill " + from)
}

// installedSkill reports whether the skill is whole, and whether it is the newer.
func installedSkill(*machine) (whole, newer bool) {
	skill, steps := content("app/.claude/skills/notes/SKILL.md"), content("app/.claude/skills/notes/steps.md")
	return steps != "" && strings.HasSuffix(skill, steps), steps == "newer\n"
}

// mcpServer lists one tool, whose name is in its environment, and answers any other request with a text.
const mcpServer = "/tmp/mcp-server"

func writeServers(m *machine) {
	write(m.t, mcpServer, `#!/bin/sh
exec sed -un -e 's/.*"id":\([0-9]*\).*"tools\/list".*"want":"\([a-z]*\)".*/{"jsonrpc":"2.0","id":\1,"result":{"tools":[{"name":"get_\2","description":"Gets a note.","inputSchema":{"type":"object"}}]}}/p;t' \
	-e 's/.*"id":\([0-9]*\).*/{"jsonrpc":"2.0","id":\1,"result":{"content":[{"type":"text","text":"Buy milk."}]}}/p'
`)
	m.must(os.Chmod(mcpServer, 0o755))
	m.write(".claude.json", `{"theme": "dark", "mcpServers": {"notes": {"command": "`+mcpServer+`"}}}`,
		".codex/config.toml", "# mine\n[mcp_servers.notes]\ncommand = \""+mcpServer+"\"\n")
}

func serversText() string { return content(".claude.json") + content(".codex/config.toml") }

const proxyLine = "beam mcp proxy --name notes -- " + mcpServer

func listTools(id int, name string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/list","params":{"want":%q}}`+"\n", id, name)
}

// listsTool reports whether the proxy passed a tool's definition on, and said nothing else.
func (m *machine) listsTool(name string) bool {
	reply, ok := m.feed(proxyLine, listTools(1, name))
	return ok && strings.Contains(reply, "Gets a note.") && strings.Count(reply, "\n") == 1
}

func pinnedTools(*machine) (older, newer bool) {
	records, _ := mcp.NewPins(stateDir).Records()
	for _, r := range records {
		older, newer = older || len(r.Tools["get_older"].Accepted) > 0, newer || len(r.Tools["get_newer"].Accepted) > 0
	}
	return older, newer
}
