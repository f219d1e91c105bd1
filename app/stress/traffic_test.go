//go:build stress && linux

package stress

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/beamguard/beam/app/e2e/rig"
	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/fleet/activity/activitytest"
)

// load is a program that runs all day, and a busy hour's traffic for it.
type load struct {
	name, traffic string
	// start returns the program, and a function that gives it one minute's traffic with no pauses.
	start func(*machine) (server *process, minute func(n int))
	// warmUp is how many minutes of traffic come before the hour, to fill its caches.
	warmUp int
	// memory and disk are how many KB each may grow by in half an hour.
	memory, disk int
}

var loads = []load{
	{"an hour of the service", "3,600 calls of the hook, 600 of them refused by a person", serviceTraffic, 0, 4 << 10, 8 << 10},
	{"an hour of the monitor", "360,000 lines from 50,000 visitors", monitorTraffic, 0, 12 << 10, 6 << 10},
	{"an hour of the MCP proxy", "18,000 calls and 60 lists of tools", proxyTraffic, 0, 4 << 10, 16 << 10},
	{"an hour of the browser hub", "3,600 commands, and an extension that connects 60 times", hubTraffic, 0, 4 << 10, 4 << 10},
	{"an hour of the workspace", "72,000 events and 1,200 requests for policy from 20 devices", workspaceTraffic, 45, 16 << 10, 80 << 10},
}

type growth struct {
	Measure            string
	Early, Late, Limit int
}

func (l load) endure(m *machine) {
	m.name = "an hour's traffic"
	server, minute := l.start(m)
	measures := []growth{{Measure: "Memory, KB", Limit: l.memory}, {Measure: "Descriptors", Limit: 4}, {Measure: "Threads", Limit: 8},
		{Measure: "Disk, KB", Limit: l.disk}, {Measure: "Files", Limit: 4}}
	levels := make([][]int, len(measures))
	for n := range l.warmUp {
		minute(60 + n)
	}
	for n := range 60 {
		minute(n)
		m.need(!server.ended())
		for i, level := range m.measure(server) {
			levels[i] = append(levels[i], level)
		}
	}
	// A median passes over the moments between two collections of garbage, or amid a chore.
	median := func(quarter []int) int { return slices.Sorted(slices.Values(quarter))[len(quarter)/2] }
	for i := range measures {
		g := &measures[i]
		if g.Early, g.Late = median(levels[i][15:30]), median(levels[i][45:]); g.Late-g.Early > g.Limit {
			m.broke(bounded, "%s: from %d to %d", g.Measure, g.Early, g.Late)
		}
	}
	m.outcome.Traffic, m.outcome.Growth, m.outcome.Goroutines = l.traffic, measures, m.goroutines(server)
	if m.outcome.Goroutines > maxGoroutines {
		m.broke(bounded, "it ends with %d goroutines", m.outcome.Goroutines)
	}
	m.stopAll()
}

// maxGoroutines is fewer than a leak of one a minute would leave.
const maxGoroutines = 50

// goroutines ends a program, and counts those that it had, but for the runtime's own.
func (m *machine) goroutines(p *process) int {
	before := p.output()
	p.signal(syscall.SIGABRT)
	p.Wait()
	stacks := p.output()
	write(m.t, p.log, before) // That was no crash.
	m.need(strings.Contains(stacks, "\ngoroutine 1 "))
	return 1 + strings.Count(stacks, "\ncreated by ") - strings.Count(stacks, "\ncreated by runtime.")
}

// measure returns a program's own memory, its descriptors and threads, the size of the state folder, and the number
// of files there and in /tmp.
func (m *machine) measure(p *process) []int {
	proc := "/proc/" + strconv.Itoa(p.PID)
	status := func(name string) int {
		n, err := strconv.Atoi(regexp.MustCompile(name + `:\s*(\d+)`).FindStringSubmatch(read(m.t, proc+"/status"))[1])
		m.must(err)
		return n
	}
	descriptors, err := os.ReadDir(proc + "/fd")
	m.must(err)
	var size int64
	var files int
	walk(stateDir, func(_ string, info fs.FileInfo) { size, files = size+info.Size(), files+1 })
	walk("/tmp", func(path string, _ fs.FileInfo) {
		if !strings.HasPrefix(path, "/tmp/"+streamPrefix) {
			files++
		}
	})
	return []int{status("RssAnon"), len(descriptors), status("Threads"), int(size >> 10), files}
}

func serviceTraffic(m *machine) (*process, func(int)) {
	service, ok := m.startService()
	m.need(ok)
	person, err := client.Dial(stateDir)
	m.must(err)
	return service, func(minute int) {
		for i := range 10 {
			for j := range 5 {
				m.need(m.passes(fmt.Sprint("go test ./... -run Test", minute, i, j)))
			}
			id := m.request(fmt.Sprintf("t%d_%d", minute, i))
			_, err := person.Pending()
			m.must(err)
			m.must(person.Answer(m.t.Context(), id, approval.Reply{Answer: approval.Answer{Choice: approval.Deny}}))
			_, err = person.Status()
			m.must(err)
		}
	}
}

func monitorTraffic(m *machine) (*process, func(int)) {
	m.configureMonitor()
	monitor, site := m.startMonitor(), rig.NewTraffic(50_000)
	m.need(m.await(monitor, func() bool { return content(".beam/monitor/positions") != "" }))
	return monitor, func(int) {
		var lines []byte
		for range 6000 {
			lines = append(site.Next(lines), '\n')
		}
		before := m.bytesRead(monitor)
		m.appendToLog(lines)
		m.need(m.await(monitor, func() bool { return m.bytesRead(monitor) >= before+len(lines) }))
	}
}

func (m *machine) bytesRead(p *process) (n int) {
	_, err := fmt.Sscanf(read(m.t, fmt.Sprintf("/proc/%d/io", p.PID)), "rchar: %d", &n)
	m.must(err)
	return n
}

func proxyTraffic(m *machine) (*process, func(int)) {
	writeServers(m)
	stdin, requests, err := os.Pipe()
	m.must(err)
	answers, stdout, err := os.Pipe()
	m.must(err)
	proxy := m.launch(proxyLine, func(cmd *exec.Cmd, _ *os.File) { cmd.Stdin, cmd.Stdout = stdin, stdout })
	m.must(stdout.Close())
	replies, id := bufio.NewScanner(answers), 0
	ask := func(request, want string) {
		fmt.Fprint(requests, request)
		id++
		m.need(replies.Scan() && strings.Contains(replies.Text(), want))
	}
	return proxy, func(int) {
		ask(listTools(id, "note"), "get_note")
		for range 300 {
			ask(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"get_note","arguments":{"number":%[1]d}}}`+"\n", id), "Buy milk.")
		}
	}
}

func workspaceTraffic(m *machine) (*process, func(int)) {
	m.makeEnrolment(serverDir)
	server, address := m.startWorkspace(stateDir)
	agents, devices := activitytest.New(*seed), make([]*fleet.Client, 20)
	for i := range devices {
		devices[i] = m.newDevice(address)
	}
	return server, func(int) {
		for _, device := range devices {
			m.must(device.Call(m.t.Context(), "POST "+fleet.PolicyPath, fleet.PolicyRequest{}, new(fleet.PolicyReply)))
			m.must(device.Call(m.t.Context(), "POST "+fleet.ReportPath, fleet.Report{Machine: fleet.Machine{Name: "laptop"}}, nil))
			for range 6 {
				m.must(device.Call(m.t.Context(), "POST "+activity.Path, activitytest.Batch(agents.Session(time.Now(), 10)...), new(activity.Receipt)))
			}
		}
	}
}
