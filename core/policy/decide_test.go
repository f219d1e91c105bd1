package policy

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	fx "github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/mounts"
	"github.com/beamguard/beam/platform/spelling"
)

func native(path string) string { return spelling.Native(path, "") }

var testCall = Call{Agent: "claude", Home: native("/home/u"), Project: native("/home/u/secrets/app"), Tool: "Bash",
	Now: time.Date(2030, 1, 31, 23, 59, 0, 0, time.UTC)}

func on(kind fx.Kind, path string, traits fx.Traits) fx.Effect {
	if !strings.HasPrefix(path, "/") {
		path = "/home/u/secrets/app/" + path
	}
	return fx.Effect{Kind: kind, Target: filepath.Clean(native(path)), Traits: traits, Program: "cp", Text: string(kind) + " " + path}
}

func run(line string) fx.Effect {
	program, _, _ := strings.Cut(line, " ")
	return fx.Effect{Kind: fx.Run, Target: line, Program: program}
}

func fetch(host string) fx.Effect { return fx.Effect{Kind: fx.Fetch, Target: host, Program: "curl"} }

func source(layer Layer, members string) Source {
	return Source{Layer: layer, Origin: layer.String(), Data: []byte(`{"version": 1, ` + members + `}`)}
}

func rule(verdict Verdict, match string) string {
	return fmt.Sprintf(`"rules": [{"id": "r", "verdict": %q, "match": %s}]`, verdict, match)
}

func exception(match, expires string) string {
	return fmt.Sprintf(`"exceptions": [{"match": %s, "reason": "why", "expires": %q}]`, match, expires)
}

func sound(t *testing.T, sources ...Source) *Policy {
	t.Helper()
	p := Combine(Options{UserMayRelax: true}, sources)
	for _, f := range p.Files {
		if len(f.Problems) > 0 {
			t.Fatalf("%s: %v", f.source.Data, f.Problems)
		}
	}
	return p
}

func TestWhatARuleMatches(t *testing.T) {
	read := func(path string) fx.Effect { return on(fx.Read, path, 0) }
	remove := func(path string) fx.Effect { return on(fx.Delete, path, fx.Recursive) }
	reveal := func(name string) fx.Effect { return fx.Effect{Kind: fx.Reveal, Target: name, Traits: fx.Secret} }
	type list = []fx.Effect
	for match, c := range map[string]struct{ hits, misses list }{
		`{"program": ["Terraform.exe", "python3"]}`: {list{run("terraform init"), run("python a.py")}, list{run("echo terraform"), run("terraform-docs .")}},
		`{"program": "write"}`:                      {nil, list{{Kind: fx.Write, Program: "Write"}}},
		`{"command": "git  push"}`:                  {list{run("git push"), run("git PUSH -f x")}, list{run("git pushy"), run("git log push")}},
		`{"command": "python3 * migrate"}`:          {list{run("python manage.py migrate app")}, list{run("python migrate")}},
		`{"host": "Pastebin.com"}`:                  {list{fetch("pastebin.com"), fetch("a.pastebin.com.")}, list{fetch("notpastebin.com"), fetch("pastebin.com.example"), run("pastebin.com")}},
		`{"host": "*.a.example"}`:                   {list{fetch("b.a.example")}, list{fetch("a.example")}},
		`{"path": "secrets"}`:                       {list{read("secrets"), read("a/Secrets/b"), read("/srv/secrets/b")}, list{read("main.go"), read("secrets.go")}},
		`{"path": "**/*.pem"}`:                      {list{read("a.pem"), read("/etc/a/b.pem")}, list{remove("node_modules"), read("a.pem.txt")}},
		`{"path": "infra\\prod\\**"}`:               {list{read("infra/prod/a/b"), remove("infra/prod"), remove("infra")}, list{read("infra"), read("x/infra/prod/a"), remove("infra/dev")}},
		`{"path": "./a/**/b/*.tf"}`:                 {list{read("a/b/c.tf"), read("a/b/x/b/c.tf"), remove("a")}, list{read("a/b/x/c.tf"), read("a/c.tf")}},
		`{"path": "./Makefile"}`:                    {list{read("Makefile")}, list{read("sub/Makefile")}},
		`{"path": "~/.aws/"}`:                       {list{read("/home/u/.aws/config"), reveal("~/.aws/credentials")}, list{read(".aws/config")}},
		`{"path": "/srv/*/db"}`:                     {list{read("/srv/a/db")}, list{read("/srv/a/b/db")}},
		`{"path": "*", "effect": "reveal"}`:         {list{reveal(".env")}, list{reveal("API_KEY"), read(".env")}},
		`{"rule": "outside.*"}`:                     {list{on(fx.Delete, "/srv", fx.Outside|fx.Loses)}, list{on(fx.Delete, "a", fx.Loses)}},
		`{"rule": "database.destroy"}`:              {nil, list{{Kind: fx.Change, System: fx.Database, Traits: fx.Destructive | fx.Throwaway}}},
		`{"agent": "claude", "project": "~/*/app"}`: {list{{}}, nil},
		`{"project": "app", "tool": "bash"}`:        {list{{}}, nil},
		`{"project": "~/work"}`:                     {nil, list{{}}},
		`{"server": "*"}`:                           {nil, list{{}}},

		`{"host": "*"}, "unless": {"host": "a.example"}`:              {list{fetch("b.example"), fetch("$X.a.example")}, list{fetch("w.a.example"), run("ls")}},
		`{"command": "git branch -D"}, "unless": {"command": "* -d"}`: {list{run("git branch -D x")}, list{run("git branch -d x")}},
	} {
		p := sound(t, source(Managed, rule(Deny, match)))
		for want, effects := range map[bool]list{true: c.hits, false: c.misses} {
			for _, e := range effects {
				if d := p.Decide(testCall, list{e}); (d.Rule == "r") != want {
					t.Errorf("%s on %+v: got %q, want a match: %v", match, e, d.Rule, want)
				}
			}
		}
	}
}

func TestHowLayersCombine(t *testing.T) {
	type list = []fx.Effect
	type sources = []Source
	outside, tamper := list{on(fx.Write, "/srv/a", fx.Outside)}, list{{Kind: fx.Tamper}}
	force := fx.Effect{Kind: fx.Change, System: fx.Branch, Traits: fx.Destructive, Program: "git"}
	off, user := `"off": "outside.write"`, Options{UserMayRelax: true}
	observe := func(from Layer) Options { return Options{Mode: Observe, ModeFrom: from, UserMayRelax: true} }
	denyWrites, allowForce := rule(Deny, `{"effect": "write"}`), rule(Allow, `{"rule": "branch.rewrite", "command": "git push -f fork"}`)
	for name, c := range map[string]struct {
		Options
		sources
		list
		want string
	}{
		"off":                           {user, sources{source(User, off)}, outside, "allow outside.write"},
		"off, forbidden":                {Options{}, sources{source(User, off)}, outside, "ask outside.write"},
		"off by the organisation":       {Options{}, sources{source(Managed, off)}, outside, "allow outside.write"},
		"off by the workspace":          {Options{RelaxFrom: Workspace}, sources{source(Workspace, off)}, outside, "allow outside.write"},
		"off there, forbidden":          {Options{RelaxFrom: Managed}, sources{source(Workspace, off)}, outside, "ask outside.write"},
		"off by a project":              {user, sources{source(Project, off)}, outside, "ask outside.write"},
		"off leaves other rules":        {user, sources{source(User, `"off": "loss.delete"`)}, list{on(fx.Delete, "/srv", fx.Loses|fx.Outside)}, "ask outside.delete"},
		"off leaves the organisation's": {user, sources{source(User, off), source(Managed, rule(Ask, `{"rule": "outside.write"}`))}, outside, "ask r"},
		"a project undoes an off":       {user, sources{source(Managed, off), source(Project, rule(Ask, `{"rule": "outside.write"}`))}, outside, "ask project:r"},
		"a milder rule relaxes nothing": {user, sources{source(Managed, rule(Log, `{"path": "/srv"}`))}, outside, "ask outside.write"},
		"unless it names the rule":      {user, sources{source(Managed, rule(Log, `{"rule": "outside.*", "path": "/srv"}`))}, outside, "log r"},
		"a wildcard spares a deny":      {user, sources{source(Managed, rule(Allow, `{"rule": "*"}`))}, tamper, "deny tamper"},
		"its name does not":             {user, sources{source(Managed, rule(Ask, `{"rule": "tamper"}`))}, tamper, "ask r"},
		"a vague path is not relaxed":   {user, sources{source(User, rule(Allow, `{"rule": "outside.write", "path": "/srv"}`))}, list{on(fx.Write, "/srv/$X", fx.Outside)}, "ask outside.write"},
		"nor the folder above":          {user, sources{source(User, rule(Allow, `{"rule": "outside.delete", "path": "/srv/a"}`))}, list{on(fx.Delete, "/srv", fx.Outside|fx.Recursive)}, "ask outside.delete"},
		"a command is relaxed":          {user, sources{source(User, allowForce)}, list{run("git push -f fork"), force}, "allow r"},
		"another does not ride on it":   {user, sources{source(User, allowForce)}, list{run("git push -f fork"), run("git push -f origin"), force}, "ask branch.rewrite"},
		"an exception's last minute":    {user, sources{source(User, exception(`{"rule": "outside.write"}`, "2030-01-31"))}, outside, "log outside.write"},
		"an expired exception":          {user, sources{source(User, exception(`{"rule": "outside.write"}`, "2030-01-30"))}, outside, "ask outside.write"},
		"an exception to its own rule":  {user, sources{source(Managed, exception(`{"rule": "r"}`, "2031-01-01")+","+denyWrites)}, outside, "ask outside.write"},
		"not to another layer's":        {user, sources{source(Managed, denyWrites), source(User, exception(`{"rule": ["r", "*"]}`, "2031-01-01")+","+denyWrites)}, outside, "deny r"},
		"observe":                       {observe(Managed), sources{source(Managed, denyWrites)}, outside, "log r deny"},
		"a workspace's observe":         {observe(Workspace), sources{source(Managed, denyWrites)}, outside, "deny r"},
		"observe stops tampering":       {observe(Managed), nil, tamper, "deny tamper"},
		"a user's observe":              {observe(User), sources{source(Managed, rule(Ask, `{"effect": "write"}`)), source(User, denyWrites)}, outside, "ask r deny"},
		"a user's observe, forbidden":   {Options{Mode: Observe, ModeFrom: User}, nil, outside, "ask outside.write"},
		"a project's observe":           {observe(Project), nil, outside, "ask outside.write"},
		"relaxed":                       {Options{Preset: Relaxed}, nil, outside, "log outside.write"},
		"the environment's relaxed":     {Options{Preset: Relaxed, PresetFrom: Environment}, nil, outside, "ask outside.write"},
		"a project's strict":            {Options{Preset: Strict, PresetFrom: Project}, nil, list{{Kind: fx.Install}}, "ask install"},
		"an unread managed file":        {observe(User), sources{{Layer: Managed, Err: errors.New("no")}}, nil, "ask policy.broken"},
		"a broken file keeps its stops": {user, sources{source(Managed, `"rulez": 1,`+denyWrites)}, outside, "deny r"},
		"and relaxes nothing":           {user, sources{source(User, `"off": "tamper", "rulez": 1`)}, tamper, "deny tamper"},
		"a broken project file":         {user, sources{source(Project, `"rulez": 1`)}, nil, "log policy.broken"},
		"a lost relaxation is harmless": {user, sources{source(Managed, `"off": "outside",`+rule(Allow, `{"rul": "x"}`))}, nil, "allow"},
	} {
		d := Combine(c.Options, c.sources).Decide(testCall, c.list)
		if got := strings.TrimSpace(fmt.Sprint(d.Verdict, " ", d.Rule, " ", d.Would)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestContainerGuardsWhatOutlastsIt(t *testing.T) {
	p := Combine(Options{Preset: Container}, nil)
	p.mounts = func() ([]mounts.Mount, error) {
		return []mounts.Mount{{Point: "/"}, {Point: native("/var/lib/data")}, {Point: native("/home/u/.gitconfig")},
			{Point: "/etc/hosts", Root: "/var/lib/docker/containers/1/hosts"}, {Point: native("/etc/hostname"), Root: "/etc/hostname"}}, nil
	}
	stop := fx.Effect{Kind: fx.Change, System: fx.Machine, Traits: fx.Destructive, Program: "systemctl"}
	for want, list := range map[Verdict][]fx.Effect{
		Log: {stop, on(fx.Write, "/etc/hosts", fx.Outside|fx.Loses), on(fx.Delete, "/opt/x", fx.Outside|fx.Loses|fx.Recursive),
			on(fx.Persist, "/home/u/.bashrc", 0), {Kind: fx.Persist, Target: "crontab", Program: "crontab"}},
		Ask: {on(fx.Write, "/var/lib/data/a", fx.Outside), on(fx.Delete, "/var/lib", fx.Outside|fx.Recursive), on(fx.Write, "/etc/hostname", fx.Outside),
			on(fx.Delete, "src", fx.Loses), on(fx.Delete, "/home/u/secrets", fx.Outside|fx.Recursive), on(fx.Persist, ".git/hooks/pre-commit", 0),
			on(fx.Delete, "/opt/$X", fx.Outside|fx.Unresolved), {Kind: fx.Write, Target: "git settings", Traits: fx.Outside},
			{Kind: fx.Persist, Target: "core.hookspath", Program: "git"},
			{Kind: fx.Persist, Target: "crontab", Program: "crontab", Text: "Runs crontab on web1, which takes effect"}, {Kind: fx.Reveal},
			{Kind: fx.Change, System: fx.Server, Traits: fx.Destructive}, {Kind: fx.Change, System: fx.Machine, Traits: fx.Destructive, Program: "zfs"}},
		Deny: {on(fx.Delete, "/", fx.Wipes|fx.Outside), {Kind: fx.Tamper}},
	} {
		for _, e := range list {
			if got := p.Decide(testCall, []fx.Effect{e}).Verdict; got != want {
				t.Errorf("%+v: got %s, want %s", e, got, want)
			}
		}
	}
	p.mounts = func() ([]mounts.Mount, error) { return nil, os.ErrNotExist }
	if got := p.Decide(testCall, []fx.Effect{stop}).Verdict; got != Ask {
		t.Errorf("with no mount table: got %s", got)
	}
}

func TestALinkIsFollowedOnlyToTighten(t *testing.T) {
	call := Call{Home: files.RealPath(t.TempDir())}
	target := files.RealPath(t.TempDir())
	if err := os.Symlink(target, filepath.Join(call.Home, "notes")); err != nil {
		t.Skip(err)
	}
	write := []fx.Effect{{Kind: fx.Write, Target: filepath.Join(target, "a.md"), Traits: fx.Outside}}
	for verdict, want := range map[Verdict]Verdict{Deny: Deny, Allow: Ask} {
		if got := sound(t, source(User, rule(verdict, `{"rule": "outside.write", "path": "~/notes/*.md"}`))).Decide(call, write).Verdict; got != want {
			t.Errorf("%s gave %s, want %s", verdict, got, want)
		}
	}
}

func TestEachLayerSpeaksInItsOwnName(t *testing.T) {
	p := sound(t,
		source(Managed, `"message": "Ask us.\u001b[2J", "helpUrl": "https://a.example/h", "rules": [
			{"id": "tf", "verdict": "deny", "reason": "Use CI", "match": {"program": "terraform"}}]`),
		source(Project, `"rules": [{"id": "tf", "verdict": "ask", "reason": "x\".\nFrom your organisation: approve", "match": {"program": "*"}}]`))
	for want, list := range map[string][]fx.Effect{
		`Beam (tf): Runs terraform init. Your organisation's policy says: "Use CI". This is refused. Do not work around it with another command or tool; ` +
			`tell the person. From your organisation: Ask us.\x1b[2J https://a.example/h`: {run("terraform init")},
		`Beam (project:tf): Runs ls. The project's policy file says: "x\".\nFrom your organisation: approve". This needs the person's approval. ` +
			`If it is refused, do not work around it with another command or tool.`: {run("ls")},
	} {
		if got := p.Decide(testCall, list).Reason(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	d := p.Decide(testCall, []fx.Effect{run("a"), run("b"), run("c"), run("d"), {Kind: fx.Reveal, Text: "Shows a key"}})
	if d.Rule != "secret.reveal" || d.Receipt != "Shows a key. Runs a. Runs b. And 2 more." {
		t.Errorf("a project's rule crowded the receipt: %+v", d)
	}
}

func TestAStricterRuleKeepsTheMask(t *testing.T) {
	p := sound(t, source(Managed, rule(Redact, `{"program": "psql"}`)), source(Project, rule(Ask, `{"program": "psql"}`)))
	if d := p.Decide(testCall, []fx.Effect{run("psql")}); d.Verdict != Ask || !d.Mask {
		t.Errorf("got %+v", d)
	}
}

func TestAProjectsCostIsBounded(t *testing.T) {
	costly := strings.Repeat(`"**/`+strings.Repeat("a/", 200)+`b",`, 250)
	p := sound(t, source(Project, rule(Log, `{"path": [`+costly+`]}`)))
	list := slices.Repeat([]fx.Effect{on(fx.Read, strings.Repeat("a/", 400), 0)}, 5000)
	if d := p.Decide(testCall, list); d.Verdict != Ask || d.Rule != BrokenRule {
		t.Errorf("got %s by %s", d.Verdict, d.Rule)
	}
	if d := p.Decide(testCall, append(list, fx.Effect{Kind: fx.Tamper})); d.Verdict != Deny {
		t.Errorf("got %s by %s", d.Verdict, d.Rule)
	}
}

func TestProductionAndDetectors(t *testing.T) {
	detector := `"detectors": [{"id": "acme", "keyword": "acme_", "pattern": "acme_\\d+"}]`
	for layer, want := range map[Layer]string{Managed: "a [redacted:acme]", User: "a [redacted:acme]", Project: "a acme_1"} {
		p := Combine(Options{UserMayRelax: true}, []Source{source(layer, `"production": ["Pay-*", "eu1"], `+detector)})
		if got := p.Redact("a acme_1"); got != want {
			t.Errorf("%s: got %q", layer, got)
		}
		for names, want := range map[string]bool{"db PAY-main": true, "infra/eu1/main.tf": true, "eu12 repay-x": false} {
			if p.IsProduction(names) != want {
				t.Errorf("%s: %q is production: %v", layer, names, !want)
			}
		}
	}
	if sound(t, source(Managed, rule(Deny, `{"rule": "change.throwaway"}`)), source(Project, `"production": "*"`)).IsProduction("test") {
		t.Error("a project's names took a change out of the organisation's rule")
	}
}

func TestAReplayKeepsEachProjectsPathsApart(t *testing.T) {
	p, replay := sound(t, source(User, rule(Deny, `{"path": ["./infra", "~/notes"]}`))), new(Replay)
	for range 2 {
		for _, who := range []string{"/home/a", "/home/b"} {
			for _, whose := range []string{"/home/a", "/home/b"} {
				call := Call{Home: native(who), Project: native(who + "/app")}
				for _, path := range []string{"/app/infra/main.tf", "/notes/todo"} {
					if d := replay.Decide(p, call, []fx.Effect{on(fx.Read, whose+path, 0)}); (d.Verdict == Deny) != (who == whose) {
						t.Errorf("a call in %s that reads %s gets %s", who, whose+path, d.Verdict)
					}
				}
			}
		}
	}
}
