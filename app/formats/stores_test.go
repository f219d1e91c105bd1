package formats

import (
	"bytes"
	"database/sql"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/audit"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/library"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/core/notebook"
	"github.com/beamguard/beam/core/safety/report"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/versioned"
	"github.com/beamguard/beam/platform/versioned/samples"
)

func entriesIn(t *testing.T, s *store.Store) (records []journal.Record) {
	t.Helper()
	must.Get(s.Each(t.Context(), store.Filter{Kinds: []string{"decision", "start", "prompt", "result", "usage", "answer"}}, func(r journal.Record) error {
		records = append(records, r)
		return nil
	}))
	return records
}

func TestStore(t *testing.T) {
	_, state := samples.Copy(t)
	s := must.Get(store.Open(t.Context(), state))
	defer s.Close()
	wantEntries(t, state, entriesIn(t, s))
	found := must.Get(s.Findings(t.Context(), store.FindingFilter{}))
	must.PrintAlike(t, fmt.Sprintln(len(found), found[0].Rule, found[0].Sender, found[0].Path), "1 injection.jndi 203.0.113.1 /search\n")
	work := must.Get(s.Work(t.Context(), samples.Made.AddDate(0, 0, -2), samples.Made.AddDate(0, 0, 2)))
	must.PrintAlike(t, len(work), 2)
}

func TestBackup(t *testing.T) {
	dir, _ := samples.Copy(t)
	ctx, restored := t.Context(), t.TempDir()
	must.Succeed(t, store.Restore(ctx, filepath.Join(dir, "backup.db"), restored, "", func(*sql.Tx) error { return nil }))
	s := must.Get(store.OpenWorkspace(ctx, restored, ""))
	defer s.Close()
	must.PrintAlike(t, len(entriesIn(t, s)), 13)
	for query, want := range map[string]string{
		`email || ' ' || role FROM users`: "owner@example.com owner", `email FROM user_links`: "member@example.com", `count(*) FROM audit`: "7",
		`name FROM devices`: "beam-e2e", `name FROM device_servers`: "notes", `rule FROM app_findings`: "injection.jndi", `name FROM app_webhooks`: "On call",
		`count(*) FROM app_deliveries`: "1", `name || ' ' || description FROM share_versions`: "tidy Tidies", `count(*) FROM tallies`: "15",
	} {
		must.PrintAlike(t, must.Get(store.All(ctx, s.Read(), func(text *string) []any { return []any{text} }, `SELECT `+query)), "["+want+"]")
	}
	must.Get(people.CheckPassword(ctx, s, "owner@example.com", "four plain unrelated words", netip.IPv6Loopback()))
}

func TestNotebookAndItsExport(t *testing.T) {
	dir, state := samples.Copy(t)
	path := filepath.Join(dir, "console-export.json")
	for _, book := range []*notebook.Notebook{must.Get(notebook.Open(t.Context(), state)), must.Get(notebook.Load(t.Context(), path))} {
		export, count, err := book.Export(t.Context())
		must.Succeed(t, err, book.Close())
		must.PrintAlike(t, count, 8)
		must.Contain(t, string(export), `"echo tidy\n"`) // A script's time is that of its file.
		var again struct {
			Data map[string]any `json:"data"`
		}
		must.Succeed(t, json.Unmarshal(export, &again))
		for _, kind := range []string{"tasks", "lists", "projects", "notes", "snippets", "commands"} {
			samples.Whole(t, again.Data[kind], read(path), "data", kind)
		}
	}
	samples.Refused(t, path, func() error { return samples.Err(notebook.Load(t.Context(), path)) })
}

func TestAdvisories(t *testing.T) {
	samples.Then(t, func(t *testing.T) {
		dir, state := samples.Copy(t)
		checker := advisory.Checker{Dir: filepath.Join(state, "advisories"), Offline: true, KEV: "offline", MaxAge: time.Hour}
		check := func() (advisory.Result, error) {
			return checker.Check(t.Context(), []advisory.Package{{Ecosystem: advisory.PyPI, Name: "sample-web", Version: "1.0"},
				{Ecosystem: advisory.PyPI, Name: "sample-web", Version: "1.2.0"}, {Ecosystem: advisory.PyPI, Name: "sample-malware", Version: "0.1"}})
		}
		var found []string
		for _, v := range must.Get(check()).Vulnerabilities {
			found = append(found, fmt.Sprint(v.Package, v.Names(), v.Malware, v.KEV))
		}
		slices.Sort(found)
		must.PrintAlike(t, found, "[sample-malware@0.1 [MAL-0000-1] true false sample-web@1.0 [GHSA-0000-0000-0001 CVE-2000-0001] false true]")

		index := read(checker.Dir, "pypi.index")
		index[0] = 9
		binary.LittleEndian.PutUint32(index[28:], ^crc32.ChecksumIEEE(index[:28]))
		must.Succeed(t, os.WriteFile(filepath.Join(checker.Dir, "pypi.index"), index, 0o600))
		must.PrintAlike(t, versioned.IsNewer(samples.Err(check())), true)

		path := filepath.Join(dir, audit.IgnoreName)
		samples.Whole(t, must.Get(audit.ReadIgnores(path)), read(path), "ignore")
		samples.Refused(t, path, func() error { return samples.Err(audit.ReadIgnores(path)) })
	})
}

func TestPauses(t *testing.T) {
	_, state := samples.Copy(t)
	list := pause.List{Path: filepath.Join(state, "pauses/pauses.json")}
	samples.Whole(t, must.Get(list.Active(samples.Made)), read(list.Path), "pauses")
	samples.Refused(t, list.Path, func() error {
		return samples.Err(list.Add(t.Context(), "203.0.113.9", pause.All, time.Hour, "", samples.Made))
	})
}

func TestInstalledShares(t *testing.T) {
	_, state := samples.Copy(t)
	path := must.Get(filepath.Glob(filepath.Join(state, "shares/*")))[0]
	// One whose files are gone is not listed.
	root := filepath.ToSlash(t.TempDir())
	must.Succeed(t, os.MkdirAll(root+"/.claude/skills/tidy", 0o700), os.WriteFile(path, bytes.Replace(read(path), []byte("/home/dev/app"), []byte(root), 1), 0o600))
	list := func() ([]library.Installed, error) { return library.InstalledFrom(state, "http://127.0.0.1:42583") }
	samples.Whole(t, must.Get(list())[0], read(path))
	samples.Refused(t, path, func() error { return samples.Err(list()) })
}

func TestSafetyResults(t *testing.T) {
	dir, _ := samples.Copy(t)
	path := filepath.Join(dir, "safety-results.json")
	samples.Whole(t, must.Get(report.Decode(read(path))), read(path))
	samples.Refused(t, path, func() error { return samples.Err(report.Decode(read(path))) })
}
