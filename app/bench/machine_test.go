//go:build bench && linux

package bench

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/app/e2e/rig"
	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/advisory/osvtest"
	"github.com/beamguard/beam/core/fleet/activity/activitytest"
	"github.com/beamguard/beam/core/fleet/devices"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/store"
)

// machine is a developer's home after a week with Beam, with a workspace to join. All that it holds grows with its scale.
type machine struct {
	*guardtest.Fixture
	*bench
	scale int
	fleet *simulatedFleet
}

func newMachine(t *testing.T, scale int) *machine {
	f := guardtest.New(t)
	m := &machine{Fixture: f, bench: newBench(t, f.Home), scale: scale}
	m.addProject()
	m.addDependencies()
	m.addAgents()
	m.addInputs()
	m.addWorkspace()
	m.addHistory()
	return m
}

// times returns as many texts as is usual at the machine's scale. Each has its number in the place of %[1]d.
func (m *machine) times(usual int, format string) []string {
	texts := make([]string, usual*m.scale)
	for i := range texts {
		texts[i] = fmt.Sprintf(format, i)
	}
	return texts
}

func (m *machine) addProject() {
	for i := range 500 * m.scale {
		m.Project.Write(fmt.Sprintf("lib/part%d/file%d.ts", i/25, i), strings.Repeat(fmt.Sprintf("export const total%d = sum(prices)\n", i), 40))
	}
	m.Project.Git("add", "lib")
	m.Project.Git("commit", "-qm", "Add the library", "lib")
}

func (m *machine) addDependencies() {
	random := rand.New(rand.NewPCG(3, 4))
	entries := m.times(500, `"node_modules/package-%[1]d": {"version": "1.2.3", "resolved": "https://registry.npmjs.org/package-%[1]d/-/package-%[1]d-1.2.3.tgz"}`)
	m.Project.Write("package-lock.json", `{"lockfileVersion": 3, "packages": {`+strings.Join(entries, ",\n")+"}}\n")
	for _, name := range m.times(200, "package-%[1]d") {
		m.Project.Write("node_modules/"+name+"/package.json", `{"name": "`+name+`", "version": "1.2.3", "main": "index.js"}`,
			"node_modules/"+name+"/index.js", strings.Repeat(fmt.Sprintf("exports.f%d = (list) => list.map(String)\n", random.Int()), 200))
	}
	records := make([]osvtest.Record, 2000*m.scale)
	for i := range records {
		records[i] = osvtest.Record{ID: fmt.Sprint("GHSA-", i), Ecosystem: "npm", Name: fmt.Sprint("package-", random.IntN(20*len(records))),
			Introduced: "1.0.0", Fixed: "1.3.0", Severity: "HIGH", Summary: "Prototype pollution through a crafted key"}
	}
	var zipped strings.Builder
	m.Home.Must(osvtest.WriteZip(&zipped, "npm", records))
	m.Home.Write("in/osv/npm/all.zip", zipped.String())
}

const instruction = "%[1]d. Run the tests with `make test`, and read the output of `git diff` before you commit.\n"

func (m *machine) addAgents() {
	servers := m.times(5, `"notes%[1]d": {"command": "notes-server", "args": ["--shelf", "%[1]d"]}`)
	projects := m.times(20, `"/home/dev/app%[1]d": {"allowedTools": [], "history": [{"display": "Fix the failing test"}]}`)
	m.Home.Write(".claude.json", `{"mcpServers": {`+strings.Join(servers, ",\n")+`}, "projects": {`+strings.Join(projects, ",\n")+"}}\n",
		".claude/settings.json", `{"permissions": {"allow": [`+strings.Join(m.times(50, `"Bash(make target%[1]d)"`), ",\n")+"]}}\n",
		".gemini/settings.json", "{}\n",
		".beam/policy.json", policyFile("user", 10*m.scale, ""))
	skill := func(name string, steps []string) string {
		return "---\nname: " + name + "\ndescription: Reviews a change.\n---\n" + strings.Join(steps, "")
	}
	for _, name := range m.times(10, "review-%[1]d") {
		m.Project.Write(".claude/skills/"+name+"/SKILL.md", skill(name, m.times(100, instruction)[:100]))
	}
	m.Home.Write("in/review/SKILL.md", skill("review", m.times(100, instruction)))
	m.Project.Write("CLAUDE.md", strings.Join(m.times(200, instruction), ""))
}

// addInputs writes the files that commands are given.
func (m *machine) addInputs() {
	var log []byte
	for site, lines := rig.NewTraffic(500*m.scale), 0; lines < 20_000*m.scale; lines++ {
		log = append(site.Next(log), '\n')
	}
	m.Home.Write("in/access.log", string(log),
		"in/script.sh", strings.Join(m.times(30, "mkdir -p out/%[1]d && cp lib/part0/file0.ts out/%[1]d/ && wc -l out/%[1]d/*\n"), ""),
		"in/policy.json", policyFile("managed", 20*m.scale, ""),
		"in/settings.json", `{"browser.blockedSites": [`+strings.Join(m.times(20, `"site%[1]d.example.com"`), ", ")+"]}",
		"in/action.json", `{"action": {"tool": "Bash", "command": "deploy"}, "context": "`+strings.Join(m.times(20, "Ship part %[1]d. "), "")+`"}`,
		"in/console.txt", "today\ndecisions\nsearch git\n", "in/key.txt", "made-up-key\n",
		"in/programs/beam", string(log), "in/programs/beam-hook", "A program.\n", "in/dist/checksums.txt", "")
	m.Home.Must(exec.Command("tar", "-czf", m.Home.Path("in/dist/beam_1.0.0_linux_amd64.tar.gz"), "-C", m.Home.Path("in/programs"), "beam", "beam-hook").Run())
}

func (m *machine) addWorkspace() {
	f := &simulatedFleet{t: m.t, agents: activitytest.New(2), client: http.Client{Transport: &http.Transport{}}}
	var err error
	f.store, err = store.OpenWorkspace(m.t.Context(), m.Home.Path("team/server"), "")
	f.must(err)
	m.t.Cleanup(func() { f.must(f.store.Close()) })
	f.seedPeople(f.store, 20*m.scale)
	f.seedAppsAndShares(f.store, 1000*m.scale)
	f.seedEvents(f.store, 15_000*m.scale)
	f.write(f.store, func(tx *sql.Tx) {
		secret, err := devices.NewEnrolment(m.t.Context(), tx, devices.Enrolment{Name: "laptops"})
		f.must(err)
		m.Home.Write("in/token.txt", secret)
	})
	f.serve(m.Home.Path("team"), "")
	m.fleet = f
}

// addHistory leaves a journal that the store has not taken in, and undo's copies of the files that an agent rewrote.
func (m *machine) addHistory() {
	agents, sessions := activitytest.New(3), 25*m.scale
	for i := range sessions {
		for _, entry := range agents.Session(time.Now().Add(-7*24*time.Hour/time.Duration(sessions)*time.Duration(sessions-i)), 200) {
			m.Home.Must(journal.Append(m.Home.Path(".beam"), entry))
		}
	}
	for i := range 200 * m.scale {
		name := fmt.Sprintf("lib/part%d/file%d.ts", i%100/25, i%100)
		m.Call(action.Action{Kind: action.Edit, Tool: "Edit", Path: m.Project.Path(name)}, func() []string {
			m.Project.Write(name, strings.Repeat(fmt.Sprintf("export const total = %d\n", i), 40))
			return nil
		})
	}
}
