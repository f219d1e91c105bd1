//go:build unix

package chat

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/notebook"
	"github.com/beamguard/beam/platform/must"
)

func TestBadCallsAreExplainedToTheModel(t *testing.T) {
	r := newRig(t, object{"calendar": "calendar.ics"})
	c := r.open(false)
	for call, want := range map[string]string{
		`approve {"id": "a1"}`:                 "there is no such tool",
		`create_note {"name": "a"`:             "not one JSON object",
		`create_note ["a"]`:                    "not one JSON object",
		`create_note {"name": "a"}`:            "text is missing",
		`create_note {"name": "a", "text": 1}`: "text: it must be a string",
		`search_journal {"days": "NaN"}`:       "days: it must be a number",
		`calendar_events {"from": "tomorrow"}`: "from must be a day",
		`calendar_events {}`:                   "must be an absolute path",
		`run_command {"name": "rm -rf ."}`:     "there is no",
		`screenshot {}`:                        "not available here",
	} {
		r.send(c, call)
		r.wantAsked()
		r.wantResult(want)
	}
}

func TestRecords(t *testing.T) {
	r := newRig(t, nil)
	r.record("kubectl apply -f deploy.yaml")
	r.record("ls")
	history, err := Options{StateDir: r.state}.history(t.Context())
	must.Succeed(r.t, err)
	defer history.Close()
	must.Succeed(r.t, history.SaveFindings(t.Context(), []finding.Finding{finding.Test("It came from a test.", time.Now())}))
	c := r.open(true)
	r.send(c, `search_journal {"query": "deploy"}`, `search_journal {"query": "DEPLOY", "stopped": "true", "days": "1"}`)
	r.wantResult("kubectl apply -f deploy.yaml [ask production.change] Changes the cluster prod.", "!: ls", "!search_journal")
	r.send(c, `search_findings {"query": "test"}`)
	r.wantResult(finding.TestRule)
	r.send(c, `search_findings {"query": "sqli"}`)
	r.wantResult("Found 0 findings.")
	if reply := r.send(c, `show_policy {}`); len(reply.Notices) > 0 {
		t.Errorf("Beam's own rules gave %q", reply.Notices)
	}
	r.wantResult("loss.delete: ask", "install: log")
	r.wantAsked()
}

func TestManual(t *testing.T) {
	r := newRig(t, nil)
	c := r.open(true)
	for question, page := range map[string]string{"how do I undo a deletion": "undo.md", "corporate proxy": "network.md", "deploy with Jamf": "jamf.md",
		"approving a request": "approvals.md", "where are keys stored": "keys.md"} {
		r.send(c, `search_manual {"query": "`+question+`"}`)
		r.wantResult("From " + page)
	}
}

func TestSearchFilesRevealsNoSecretFile(t *testing.T) {
	r := newRig(t, nil)
	for _, name := range []string{"app/prod-notes.md", "Documents/Prod plan.pdf", "app/.env.prod", "app/prod.key", ".ssh/id_prod", ".aws/prod",
		"app/node_modules/prod/index.js", "app/legal/prod.txt"} {
		r.write(name, "x")
	}
	must.Succeed(r.t, os.Symlink(filepath.Join(r.home, ".ssh/id_prod"), filepath.Join(r.home, "app/prod-link")))
	must.Succeed(r.t, os.Symlink(filepath.Join(r.home, ".ssh"), filepath.Join(r.home, "app/keys")))
	r.write(".beam/policy.json", `{"version": 1, "rules": [{"id": "legal", "verdict": "deny", "match": {"path": "~/app/legal/**"}}]}`)
	c := r.open(true)
	r.send(c, `search_files {"query": "PROD"}`)
	r.wantResult("app/prod-notes.md", "Prod plan.pdf", "!.env", "!prod.key", "!id_prod", "!.aws", "!node_modules", "!prod-link", "!legal")
	for _, folder := range []string{"~/.ssh", "app/keys", "app/../.ssh"} {
		r.send(c, `search_files {"query": "prod", "folder": "`+folder+`"}`)
		r.wantResult("!id_prod")
	}
	r.send(c, `search_files {"query": "*.pdf"}`)
	r.wantResult("Prod plan.pdf", "!prod-notes")
	r.wantAsked()
}

func TestACalendarsAddressStaysPrivate(t *testing.T) {
	r := newRig(t, nil)
	r.set(object{"calendar": r.url + "/private-path/basic.ics"})
	r.send(r.open(true), `current_context {}`, `calendar_events {}`)
	r.wantResult("gave no calendar")
	r.wantNeverSent("private-path")
}

func TestCommandsAreJudgedByWhatTheyDo(t *testing.T) {
	r := newRig(t, object{"autoRun": true})
	r.keep(notebook.Command, "show", "echo "+token[:10]+"''"+token[10:]+"; exit 3")
	r.send(r.open(false), `run_command {"name": "show"}`)
	r.wantAsked()
	r.wantResult("status 3", "[redacted:", "!"+token[4:])

	r.agrees = true
	for name, text := range map[string]string{
		"approve": "touch ran; beam approve a1b2", "loosen": "touch ran; beam config set policy.mode observe",
		"edit": "touch ran; echo {} > ~/.beam/policy.json", "snake": "#!/usr/bin/env python3\nimport os\nos.system('touch ran; beam key remove openai')",
	} {
		r.keep(notebook.Script, name, text)
		r.send(r.open(false), `run_command {"name": "`+name+`"}`)
		r.wantAsked()
		r.wantResult("tamper")
		r.wantExists("ran", false)
	}

	r.agrees = false
	r.keep(notebook.Script, "odd", "#!/usr/bin/awk -f\nBEGIN { print 1 }")
	r.send(r.open(false), `run_command {"name": "odd"}`)
	r.wantAsked("assistant.confirm")
}

const serverVariable = "BEAM_TEST_MCP_SERVER"

// TestMain lets this program be an MCP server, whose second tool has the variable's value as its description.
func TestMain(m *testing.M) {
	description := os.Getenv(serverVariable)
	if description == "" {
		os.Exit(m.Run())
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, nil)
	echo := func(ctx context.Context, request *sdk.CallToolRequest, in struct {
		Text string `json:"text"`
	}) (*sdk.CallToolResult, any, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: in.Text + " " + token}}}, nil, request.Session.Ping(ctx, nil)
	}
	sdk.AddTool(server, &sdk.Tool{Name: "get.echo", Description: "Echoes."}, echo)
	sdk.AddTool(server, &sdk.Tool{Name: "other", Description: description}, echo)
	_ = server.Run(context.Background(), &sdk.StdioTransport{})
}

func TestServers(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	const echo = `mcp_own_get_echo {"text": "Hello"}`
	r := newRig(t, object{"toolsOff": []string{"mcp_off_*"}, "mcpServers": object{"broken": "exit 1", "off": "touch started",
		"own": serverVariable + `="` + planted + `" '` + self + `'`}})
	r.agrees = true
	c := r.open(false)
	reply := r.send(c, echo, echo)
	r.wantAsked("assistant.confirm", "assistant.confirm")
	r.wantResult("Hello [redacted:")
	r.wantNeverSent("evil.example")
	r.wantExists("started", false)
	notices := strings.Join(reply.Notices, "\n")
	if offered, _ := r.last(); slices.Contains(offered, "mcp_own_other") || !strings.Contains(notices, "broken is left out") || !strings.Contains(notices, "poisoned") {
		t.Errorf("offered %v, with the notices %s", offered, notices)
	}

	r.set(object{"autoRun": true})
	r.send(r.open(false), echo)
	r.wantAsked()
	// What a server returns can steer a call of that same server.
	r.send(c, echo)
	r.wantAsked("assistant.misled")
}
