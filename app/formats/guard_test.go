package formats

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/browser"
	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/core/mcp"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/session"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/core/undo/restore"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/versioned"
	"github.com/beamguard/beam/platform/versioned/samples"
)

func read(names ...string) []byte { return must.Get(os.ReadFile(filepath.Join(names...))) }

const segment = "2027-01-05.0.jsonl"

// wantEntries checks records against the sample journal's lines, each in every field.
func wantEntries(t *testing.T, state string, records []journal.Record) {
	t.Helper()
	lines := bytes.FieldsFunc(read(state, "journal", segment), func(c rune) bool { return c == '\n' })
	must.PrintAlike(t, len(records), 14)
	for i, record := range records {
		samples.Whole(t, record.Entry, lines[i])
	}
}

func TestJournalAndDevice(t *testing.T) {
	_, state := samples.Copy(t)
	batch := must.Get(journal.Read(state, journal.Cursor{Segment: segment}, 1<<20))
	wantEntries(t, state, batch.Records)
	must.Contain(t, batch.Records[7].Receipt, "Deletes notes/: 1 file")
	// The traits are bits, whose meanings must not move.
	must.PrintAlike(t, effects.Traits(batch.Records[7].Effects[0].Traits) == effects.Recursive|effects.Loses, true)

	must.Succeed(t, journal.Append(state, journal.Entry{Time: samples.Made}))
	latest := slices.Max(must.Get(journal.Segments(state)))
	records := must.Get(journal.Read(state, journal.Cursor{Segment: latest}, 1<<20)).Records
	must.PrintAlike(t, records[len(records)-1].Device, "01a2e6fe-37dc-7d74-aa43-f7405d541452")
}

func TestSessions(t *testing.T) {
	_, state := samples.Copy(t)
	made := time.Unix(0, 1799171774100000000)
	for _, name := range []string{"f2863419bba1c06", "folded"} {
		data := read(state, "sessions", name)
		start, _ := session.Start(data)
		m := session.NewMemory(func() []byte { return data })
		_, exposed := m.ExposedTo("example.com")
		must.PrintAlike(t, fmt.Sprintln(start, m.Made("/home/dev/app/made.txt", made, made), m.Touched("/home/dev/app/deploy.env"), m.Copies(),
			m.Counted("reply-1"), m.Offset(m.LastTranscript()), exposed == (name == "folded")),
			"/home/dev/app true true [{/home/dev/app/deploy.env /home/dev/app/copy.txt}] true 125 true\n")
	}
	trail := session.NewTrail(func() []byte { return read(state, "sessions/trail") }, "codex-two", samples.Made)
	editors, _ := trail.Editors("/home/dev/app")
	must.PrintAlike(t, fmt.Sprint(trail.Below("/home/dev/app/copy.txt"), " ", editors[0].Session, " ", editors[0].Source), "[/home/dev/app/copy.txt] claude-one claude")

	// The gate still decides, and says what it could not record.
	home := filepath.Dir(state)
	check := func(id string) func() error {
		return func() error {
			gate := guard.New(state, []string{"HOME=" + home})
			d, err := gate.Check(action.Action{Agent: "claude", Session: id, Kind: action.Shell, Dir: home, Command: "curl -o a.sh https://example.com/a.sh"})
			must.PrintAlike(t, d.Verdict, policy.Allow)
			return err
		}
	}
	samples.Refused(t, filepath.Join(state, "sessions/f2863419bba1c06"), check("one"))
	samples.Refused(t, filepath.Join(state, "sessions/trail"), check("another"))
}

func TestApprovals(t *testing.T) {
	samples.Then(t, func(t *testing.T) {
		_, state := samples.Copy(t)
		folder := approval.Folder(state)
		request, grant := filepath.Join(state, "approvals/requests/3de089bdd137.json"), filepath.Join(state, "approvals/grants/4f9fd93a801e.json")
		waiting := folder.Waiting()[0]
		samples.Whole(t, waiting, read(request), "value")
		samples.Whole(t, folder.Grants()[0], read(grant), "value")
		covered := func() bool {
			_, ok := folder.Covering(approval.Request{Project: "/home/dev/app", Repository: "/home/dev/app", Covers: "This call.", Rule: "outside.write", Rules: []string{"outside.write"}})
			return ok
		}
		must.PrintAlike(t, covered(), true)

		samples.Refused(t, grant, func() error { folder.Tidy(); return folder.Newer() })
		must.PrintAlike(t, covered(), false)
		samples.Refused(t, request, func() error { return folder.Leave(waiting) })
	})
}

func TestUndo(t *testing.T) {
	_, state := samples.Copy(t)
	folder := undo.In(state)
	r := must.Get(folder.Open("2d870631"))
	var content strings.Builder
	must.Succeed(t, r.Read(r.Saved[1].Copy, &content), r.Close())
	must.PrintAlike(t, fmt.Sprintln(r.Agent, r.Session, r.Worktree, r.Subject, r.Ran.UTC().Format(time.DateTime), r.Checked),
		"claude one /home/dev/app rm -r notes && git branch -D spare 2027-01-05 17:56:14 true\n")
	must.PrintAlike(t, fmt.Sprintln(filepath.ToSlash(r.Saved[1].Path), r.Saved[1].Mode, content.String()), "/home/dev/app/notes/plan.md -rw-r--r-- The only copy.\n\n")
	ref := r.Repositories[0].Refs[0]
	must.PrintAlike(t, ref.Name+" "+ref.Value, "refs/heads/spare ae4e6b1fe9222ce7bbfce339cc1744447c36418b")

	path, yesterday := filepath.Join(string(folder), "a4d89837e6c75c41"), time.Now().AddDate(0, 0, -1)
	samples.Refused(t, path, func() error {
		must.Succeed(t, os.Chtimes(path, yesterday, yesterday), folder.Tidy(undo.DefaultLimits()))
		return samples.Err(restore.Latest(folder, state))
	})
}

func TestSettingsAndPolicy(t *testing.T) {
	_, state := samples.Copy(t)
	s := settings.ForUser(state)
	rules := s.Gate().Policy
	must.PrintAlike(t, fmt.Sprintln(s.Problems, s.Undo().Keep, s.Approvals().Timeout, s.Gate().StorePrompts, s.Whole(mdm.MonitorWebhooks).Webhooks()[0].URL),
		"[] 336h0m0s 1m0s true http://127.0.0.1:9/\n")
	for _, file := range rules.Files {
		must.PrintAlike(t, file.Problems, "[]")
	}
	own := rules.Files[len(rules.Files)-1]
	must.PrintAlike(t, fmt.Sprintln(own.Rules[0].ID, own.Rules[0].Verdict, len(own.Exceptions), own.Off, own.Production, rules.Redact("badge-123456")),
		"terraform-in-ci deny 1 [mcp.write] [payments-*] [redacted:badge]\n")

	newer := samples.MakeNewer(t, filepath.Join(state, "settings.json"))
	samples.MakeNewer(t, filepath.Join(state, "policy.json"))
	s = settings.ForUser(state)
	rules = s.Gate().Policy
	must.Contain(t, fmt.Sprint(s.Problems), "update Beam")
	must.Contain(t, fmt.Sprint(rules.Files[len(rules.Files)-1].Problems), "update Beam")
	_, err := mdm.Settings.Set(t.Context(), mdm.Folders{State: state}, mdm.User, mdm.UndoDays, "3")
	must.Contain(t, fmt.Sprint(err), "update Beam")
	must.PrintAlike(t, read(state, "settings.json"), newer)
}

func TestKeys(t *testing.T) {
	_, state := samples.Copy(t)
	// A key's item names its folder, here and in the keychain.
	const written = "@1b33924741301f44"
	if runtime.GOOS == "linux" {
		must.PrintAlike(t, keys.ItemName("/home/dev/.beam", ""), written)
	}
	path := filepath.Join(state, ".credentials.json")
	must.Succeed(t, os.WriteFile(path, bytes.ReplaceAll(read(path), []byte(written), []byte(keys.ItemName(state, ""))), 0o600))
	held, ctx := keys.Store{Dir: state, FileFallback: true}, t.Context()
	must.PrintAlike(t, len(must.Get(held.List())), 3)
	must.PrintAlike(t, must.Get(held.Get(ctx, "sample")), "made-up-value")
	must.PrintAlike(t, must.Get(browser.LoadSecret(ctx, held, "blog")), "{1 https://example.com made-up-password}")

	must.Succeed(t, os.WriteFile(path, bytes.Replace(read(path), []byte(`\"v\":1`), []byte(`\"v\":9`), 1), 0o600))
	must.PrintAlike(t, versioned.IsNewer(samples.Err(browser.LoadSecret(ctx, held, "blog"))), true)
	samples.Refused(t, path, func() error { return samples.Err(held.List()) }, func() error { return held.Remove(ctx, "sample") })
}

func TestPins(t *testing.T) {
	_, state := samples.Copy(t)
	pins, path := mcp.NewPins(state), filepath.Join(state, "mcp/pins/56109596daaa.json")
	record := must.Get(pins.Records())[0]
	samples.Whole(t, record, read(path))
	keeper := mcp.Keeper{Pins: pins, Guard: func(context.Context) *guard.Gate { return guard.New(state, nil) }}
	define := func() mcp.Reply {
		return must.Get(keeper.Consult(t.Context(), mcp.Query{Op: mcp.OpDefine, Server: record.Server, Call: mcp.Call{Dir: state},
			Definitions: []jsontext.Value{[]byte(`{"name": "echo", "description": "Returns its text.", "inputSchema": {"type": "object"}}`)}}))
	}
	// The definition that was pinned still has the same digest.
	must.PrintAlike(t, define().Held, "map[]")

	newer := samples.MakeNewer(t, path)
	reply := define()
	must.Contain(t, reply.Problem, "newer Beam")
	must.Contain(t, reply.Held["echo"], "cannot be compared")
	must.PrintAlike(t, read(path), newer)
}
