//go:build e2e

package e2e

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/beamguard/beam/app/e2e/rig"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/packages/registry/registrytest"
)

// manualGroups are the sandboxes in which the manual is followed. The first takes the pages that no other names.
var manualGroups = []struct {
	name, pages     string
	start, turnPage func(*reader)
}{
	{"machine", "", func(*reader) {}, (*reader).newMachine},
	{"browser", "browser browser-security beam-browser web-publish", (*reader).startBrowser, func(*reader) {}},
	{"workspace", "library workspace-accounts workspace-apps workspace-export workspace-operations", (*reader).startWorkspace, (*reader).newMachine},
}

func groupOf(page string) string {
	for _, group := range manualGroups {
		if slices.Contains(strings.Fields(group.pages), page) {
			return group.name
		}
	}
	return manualGroups[0].name
}

const (
	nginxLog    = "/var/log/nginx/access.log"
	plainLine   = `203.0.113.7 - - [02/Jan/2027:10:00:00 +0000] "GET / HTTP/1.1" 200 512 "-" "curl/8.5.0"` + "\n"
	exampleKey  = "four-plain-unrelated-words\n"
	emptyPolicy = `{"version": 1}`
)

// manualPages holds what a page supposes that its reader has, beyond a project.
var manualPages = map[string]func(*reader){
	"README": func(r *reader) {
		r.agentDeletes()
		r.found = `^beam explain`
	},
	"ansible": func(r *reader) { r.has("settings.json", `{"version": 1}`) },
	"approvals": func(r *reader) {
		r.own["3f9c"] = func() string {
			run(r.t, "sh", "-c", "echo more >>src/main.js")
			return requestIn(r.t, r.hook("codex", "rm -r src; echo "+strings.TrimSpace(run(r.t, "date", "+%N"))))
		}
		r.own["81d0"] = func() string { return strings.Fields(run(r.t, "beam", "grants", "list"))[0] }
	},
	"beam-app-monitoring": func(r *reader) { r.has("access.log", plainLine, "/srv/app/package.json", "{}") },
	"beam-judge": func(r *reader) {
		r.has("action.json", r.block(`"action"`))
		run(r.t, "beam", "judge", "configure", "--provider", "http", "--url", "https://decide.example.com/v1/check", "--timeout-ms", "15000")
		r.found = `^beam explain`
	},
	"beam-setup": func(r *reader) { r.found = `^beam (explain|doctor)` /* Codex waits for its user's trust. */ },
	"console": func(r *reader) {
		r.own[`| beam console`] = func() string { return `| beam console; [ $? = 1 ]` } // The page says that a refused line gives 1.
	},
	"deploy": func(r *reader) {
		public := strings.TrimSpace(run(r.t, "beam", "release", "keygen", "beam.key", "--no-password"))
		r.has("settings.json", strings.ReplaceAll(r.block("update"), "RW...", public), "policy.json", emptyPolicy)
	},
	"development": func(r *reader) { check(r.t, os.Symlink(userBin, "bin")) },
	"judges": func(r *reader) {
		r.has("key.txt", exampleKey)
	},
	"keys": func(r *reader) { r.has("key.txt", exampleKey) },
	"mcp": func(r *reader) {
		r.has(home+"/.claude.json", `{"mcpServers": {"files": {"command": "npx", "args": ["-y", "some-server"]}}}`)
		// Each proxy ends with its client, which here has nothing to say.
		r.own["npx -y some-server"] = func() string { return mcpFilesystem + " . </dev/null" }
		r.own["--bearer-from DOCS_TOKEN"] = func() string { return "--bearer-from DOCS_TOKEN </dev/null" }
		r.has(shellState, "DOCS_TOKEN="+exampleKey)
	},
	"monitor": func(r *reader) {
		r.has(nginxLog+".2", plainLine, "server.js", `console.log("listening")`)
		run(r.t, "gzip", "-f", nginxLog+".2")
	},
	"monitor-service": func(r *reader) {
		r.own["runuser -u beam-monitor -- "] = func() string { return "" } // The sandbox has one account.
		check(r.t, os.MkdirAll("/var/lib/beam/lists", 0o755))
	},
	"monitor-frameworks": func(r *reader) {
		r.has("/var/log/shop/access.log", "", "/var/log/shop/access_log.2027-01-02.log", "", "log/access.log", "", "log/production.log", "", "storage/logs/access.log", "")
	},
	"monitor-pausing": func(r *reader) { check(r.t, os.MkdirAll("/etc/nginx/beam", 0o755)) },
	"network":         func(r *reader) { r.has("/etc/ssl/corp-root.pem", r.network.ExtraCA) },
	"package-scanning": func(r *reader) {
		for _, name := range []string{"zod", "some-cli", "left-pad"} {
			r.registry.NPM(registrytest.Release{Name: name, Version: "1.3.0"})
		}
		r.registry.Python(registrytest.Release{Name: "requests", Version: "2.32.3"})
		check(r.t, os.Remove("package-lock.json"))
		run(r.t, "python3", "-m", "venv", "--without-pip", "--system-site-packages", ".venv")
	},
	"packages": func(r *reader) {
		r.own["PUBLIC_KEY"] = func() string { return strings.TrimSpace(run(r.t, "tail", "-1", "beam.key.pub")) }
		run(r.t, "sh", "-ec", "sha256sum package.json >checksums.txt; beam release keygen beam.key --no-password; minisign -Sm checksums.txt -s beam.key")
	},
	"pilot": func(r *reader) {
		r.agentDeletes()
		r.before["jq "] = func() { run(r.t, "sh", "-c", "rm *.json; beam log --count --json >ann.json") }
	},
	"policy": func(r *reader) {
		r.has("draft.json", emptyPolicy)
		r.found = `^beam explain`
	},
	"policy-files": func(r *reader) { r.has("draft.json", r.block("terraform-in-ci")) },
	"run": func(r *reader) {
		check(r.t, os.MkdirAll(home+"/work", 0o755))
		check(r.t, os.Symlink(project, home+"/work/app"))
	},
	"scan": func(r *reader) { r.hasSkill("downloaded-skill"); r.hasSkill(home + "/.claude/skills/notes") },
	"sdk": func(r *reader) {
		r.own["./beam-sdk_1.4.2.tgz"] = func() string { return "--install-links --no-audit " + sourceDir + "/extension/node" }
		r.has("package.json", "{}")
		check(r.t, os.Remove("package-lock.json"))
	},
	"settings": func(r *reader) { r.has("draft/settings.json", r.block("/etc/beam/settings.json")) },
	"skills": func(r *reader) {
		r.hasSkill("release-checklist")
		r.hasSkill("/tmp/github/OWNER/REPO/skills/pdf")
		run(r.t, "sh", "-ec", `cd /tmp/github/OWNER/REPO; git init -q; git add .; git commit -qm Start; ln -s REPO ../REPO.git
			git config --global url.file:///tmp/github/.insteadOf https://github.com/`)
	},
	"undo": (*reader).agentDeletes,
	"update-feed": func(r *reader) {
		r.has("programs/beam", "a program", "programs/beam-hook", "another")
		check(r.t, os.Symlink(rig.Pack(r.t, "1.4.2", "programs"), "dist"))
		r.own["keygen beam.key"] = func() string { return "keygen beam.key --no-password" } // Each use of a password takes seconds.
		r.before["head "] = func() { check(r.t, os.Link("feed/beam.manifest", "beam.manifest")) }
	},
	"mdconv":             func(r *reader) { r.has("post.md", "# Woven roots\n\nThere is a *moment*.\n") },
	"windows":            func(r *reader) { r.found = `rd /s` },
	"workspace-accounts": (*reader).hasWorkspaceInUse,
	"workspace-operations": func(r *reader) {
		r.hasWorkspaceInUse()
		run(r.t, "openssl", "req", "-config", "/dev/null", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=beam.example.com", "-keyout", "key.pem", "-out", "cert.pem")
		r.own["--listen :443"] = func() string { return "--listen :4443" } // The sandbox's account may take no low port.
		r.before["BEAM_WORKSPACE_DATABASE_FILE"] = func() { r.has("/run/secrets/database", startPostgres(r.t)) }
		r.before["beam workspace restore"] = func() { check(r.t, os.RemoveAll(home+"/.beam/server")) }
	},

	"browser": func(r *reader) {
		r.own["@57"] = func() string { return refIn(r.t, run(r.t, "beam", "snap"), `input:checkbox "Anyone can register"`) }
	},
	"browser-security": func(r *reader) { run(r.t, "beam", "open", "https://example.com/") },
	"web-publish": func(r *reader) {
		r.has("cover.jpg", "a picture", "values.json", `{"label=Title": "Woven roots"}`,
			"adapter.json", read(r.t, sourceDir+"/resources/skills/web-publish/adapter.example.json"))
		run(r.t, "beam", "adapter", "example.com", "@adapter.json")
	},

	"library": func(r *reader) {
		r.hasSkill(".claude/skills/release-checklist")
		r.has("CLAUDE.md", "Use tabs.\n", ".claude/commands/review.md", "Review the diff.\n")
		connectDevice(r.t, r.owner, "connect", r.workspace.URL)
		r.before["beam share install"] = func() { check(r.t, os.RemoveAll(".claude/skills")) }
		r.own["release-checklist@3"] = func() string { return "release-checklist@1" }
	},
	"workspace-apps": func(r *reader) {
		r.owner.open("/monitor/settings")
		r.owner.press("Turn on")
		r.owner.fill("name", "shop")
		r.owner.press("Add the app")
		token := r.owner.text("#token")
		r.own["beam_app_..."] = func() string { return token }
		r.has("/run/secrets/llm", exampleKey)
	},
	"workspace-export": (*reader).hasExportToken,
}

// newMachine gives the reader a home with Claude Code's folder and a project, and nothing that an earlier page left.
func (r *reader) newMachine() {
	run(r.t, "beam", "service", "stop")
	check(r.t, os.Chdir(home))
	entries, err := os.ReadDir(home)
	for _, entry := range entries {
		if entry.Name() != ".local" {
			err = errors.Join(err, os.RemoveAll(entry.Name()))
		}
	}
	check(r.t, err)
	makeProject(r.t, project)
	r.has(home+"/.beam/settings.json", r.settings(), home+"/.claude/settings.json", "{}", nginxLog, plainLine,
		"package-lock.json", `{"packages": {"node_modules/left-pad": {"version": "1.3.0"}}}`)
}

// startBrowser starts Chromium, and a person who allows whatever it asks.
func (r *reader) startBrowser() {
	c := startChrome(r.t, chromeOptions{Flags: []string{"--proxy-server=" + r.network.Proxy, "--ignore-certificate-errors",
		// Chromium's own requests fail in the browser, so that the proxy sees only the manual's.
		"--proxy-bypass-list=*.google.com;*.googleapis.com;*.gstatic.com", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}})
	c.attended.Store(true)
	changes, stop := c.broker.Watch()
	go func() {
		defer stop()
		for r.t.Context().Err() == nil {
			<-changes
			for _, p := range c.broker.Pending() {
				_ = c.broker.Answer(r.t.Context(), p.ID, approval.Reply{Answer: approval.Answer{Choice: approval.Once}, Code: p.Code}, 0) // The command fails without it.
			}
		}
	}()
}

func (r *reader) startWorkspace() {
	r.workspace = startWorkspace(r.t, "")
	r.owner = r.workspace.owner()
}

// hasWorkspaceInUse puts one that has an owner in the reader's own state folder.
func (r *reader) hasWorkspaceInUse() {
	check(r.t, r.workspace.command("backup", home+"/in-use.db").Run())
	run(r.t, "beam", "workspace", "restore", home+"/in-use.db")
}

func (r *reader) hasExportToken() {
	r.owner.open("/settings")
	r.owner.fill("name", "SIEM")
	r.owner.press("Make a token")
	r.has(shellState, "LAST_ID=0 TOKEN="+r.owner.text("#token"))
}

// has takes pairs of a path and its content.
func (r *reader) has(pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		write(r.t, pair[0], pair[1])
	}
}

func (r *reader) hasSkill(dir string) {
	r.has(dir+"/SKILL.md", "---\nname: "+dir[strings.LastIndex(dir, "/")+1:]+"\ndescription: Helps with a task\n---\nRun the tests first.\n")
}

// block returns the page's first example file that holds a text.
func (r *reader) block(text string) string {
	for _, block := range r.page.Blocks {
		if strings.HasPrefix(block.Language, "json") && strings.Contains(block.Text, text) {
			return block.Text
		}
	}
	r.t.Fatalf("%s has no example with %s", r.page.Path, text)
	return ""
}

// hook has a command judged, which it does not run, and returns the reply.
func (r *reader) hook(agent, command string) string {
	reply, _ := attempt(r.t, shellPayload(project, "session", command), "beam-hook", agent)
	return reply
}

// agentDeletes sets Beam up, and has an agent delete a file.
func (r *reader) agentDeletes() {
	const command = "rm package.dat"
	run(r.t, "beam", "setup", "--yes", "--agent", "claude")
	r.hook("claude", command)
	check(r.t, os.Remove("package.dat"))
	attempt(r.t, strings.Replace(shellPayload(project, "session", command), "PreToolUse", "PostToolUse", 1), "beam-hook", "claude")
}
