package mdm

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/beamguard/beam/platform/managed"
)

// testTable adds to Beam's settings for policy and secrets one of every other type, and some that live in monitor.json.
var testTable = append(Table{
	{Key: "undo.days", Type: Int, Min: 1, Max: 90, Default: "7", Layers: Anyone},
	{Key: "workspace.url", Type: String, Layers: Organisation | 1<<User | 1<<Environment},
	{Key: "monitor.files", Type: List, Default: "[]", File: MonitorFile, Layers: Anyone},
	{Key: "monitor.llm", Type: Object, Default: "{}", File: MonitorFile, Layers: Anyone},
	{Key: "monitor.maxCpuPercent", Type: Int, Min: 1, Max: 100, Default: "25", File: MonitorFile, Layers: Anyone},
}, Settings[:Settings.index(StopPrompts)+1]...)

// layers holds what each source says. A name is a layer's, with "/" and a file's name unless that is settings.json,
// or "store". The environment and the flags are separated by spaces.
type layers map[string]string

const untrusted = "(untrusted)"

func (ls layers) load(t interface{ Fatal(...any) }, root string, hook bool) *Config {
	in := Input{
		Folders: Folders{State: filepath.Join(root, "state"), Project: filepath.Join(root, "project")},
		Env:     strings.Fields(ls["environment"]), Flags: strings.Fields(ls["flags"]), Hook: hook,
	}
	content := func(layer Layer, file string) (string, bool) {
		text, ok := ls[strings.TrimSuffix(layer.String()+"/"+file, "/settings.json")]
		return text, ok
	}
	for layer := Workspace; layer <= Project; layer++ {
		for file := SettingsFile; file <= PolicyFile; file++ {
			if text, ok := content(layer, file.Name()); ok {
				path := in.Path(layer, file)
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	m := machine{dir: "managed", read: func(name string, _ int64) ([]byte, error) {
		switch text, ok := content(Managed, name); {
		case !ok:
			return nil, fs.ErrNotExist
		case text == untrusted:
			return nil, errors.New("not trusted")
		default:
			return []byte(text), nil
		}
	}}
	if text, ok := ls["store"]; ok {
		m.stores = []managed.Store{{Origin: "store", JSON: []byte(text)}}
	}
	return testTable.load(in, m, Project)
}

// summary has a line for each setting that is not plainly at its default, and for each problem.
func summary(c *Config) string {
	var lines []string
	for _, e := range c.Entries {
		line := fmt.Sprintf("%s=%s %s", e.Key, e.Value, e.From.Layer)
		if e.LockedBy != nil {
			line += " locked:" + e.LockedBy.Layer.String()
		}
		for _, u := range e.Unapplied {
			line += fmt.Sprintf(" not:%s", u.Layer)
		}
		if !strings.HasSuffix(line, " default") {
			lines = append(lines, line)
		}
	}
	for _, p := range c.Problems {
		p.Origin = p.Layer.String()
		lines = append(lines, p.String())
	}
	return strings.Join(lines, "\n")
}

func TestLayers(t *testing.T) {
	const (
		observe = `{"policy.mode": "observe"}`
		enforce = `{"policy.mode": "enforce"}`
		// What any problem in the organisation's settings.json leads to.
		noRelaxing = "policy.userMayRelax=false managed\n"
	)
	for name, test := range map[string]struct {
		layers
		hook bool
		want string
	}{
		"nothing": {},
		"each layer overrides the last": {layers: layers{
			"managed": `{"undo.days": 1}`, "store": `{"undo.days": 2, "locked": []}`, "workspace": `{"undo.days": 3}`,
			"user": `{"undo.days": 4}`, "project": `{"undo.days": 5}`, "environment": "BEAM_UNDO_DAYS=6", "flags": "undo.days=8",
		}, want: "undo.days=8 flags not:managed not:managed not:workspace not:user not:project not:environment"},
		"a managed lock beats all": {layers: layers{
			"managed": `{"undo.days": 1, "locked": ["undo.days"]}`, "workspace": `{"undo.days": 3, "locked": ["undo.days"]}`,
			"user": `{"undo.days": 4}`, "project": `{"undo.days": 5}`, "environment": "BEAM_UNDO_DAYS=6", "flags": "undo.days=8",
		}, want: "undo.days=1 managed locked:managed not:workspace not:user not:project not:environment not:flags"},
		"a lock before its value": {
			layers: layers{"workspace": `{"locked": ["policy.mode"], "policy.mode": "observe"}`, "project": enforce},
			want:   "policy.mode=observe workspace locked:workspace not:project"},
		"a lock with no value": {
			layers: layers{"managed": `{"locked": ["policy.mode"]}`, "user": observe},
			want:   "policy.mode=enforce default locked:managed not:user"},
		"a user cannot lock": {
			layers: layers{"user": `{"undo.days": 1, "locked": ["undo.days"]}`, "flags": "undo.days=2"},
			want:   "undo.days=2 flags not:user\nuser: line 1: only the organisation may lock a setting"},
		"a store locks what it sets": {
			layers: layers{"store": `{"secrets.maskOutput": 0, "monitor.files": ["a"]}`, "user": `{"secrets.maskOutput": true}`},
			want:   "monitor.files=[\"a\"] managed locked:managed\nsecrets.maskOutput=false managed locked:managed not:user"},
		"a project only tightens": {
			layers: layers{"user": `{"policy.preset": "container"}`,
				"project": `{"policy": {"mode": "observe", "preset": "relaxed"}, "capture.promptText": true, "secrets.stopPrompts": false}`},
			want: "policy.mode=enforce default not:project\npolicy.preset=container user not:project\n" +
				"capture.promptText=false default not:project\nsecrets.stopPrompts=true default not:project"},
		"a project tightens":          {layers: layers{"user": observe, "project": enforce}, want: "policy.mode=enforce project not:user"},
		"a project repeats a value":   {layers: layers{"managed": observe, "project": observe}, want: "policy.mode=observe managed"},
		"the CLI's variable loosens":  {layers: layers{"environment": "BEAM_POLICY_MODE=observe"}, want: "policy.mode=observe environment"},
		"variables that are not ours": {layers: layers{"environment": "BEAM_HOME=/x BEAM_SDK_VERSION=2 BEAM_POLICY_MODE= BEAM=1"}},
		"the hook's variables only tighten": {hook: true,
			layers: layers{"environment": "BEAM_POLICY_MODE=observe BEAM_POLICY_PRESET=strict BEAM_WORKSPACE_URL=x"},
			want:   "workspace.url= default not:environment\npolicy.mode=enforce default not:environment\npolicy.preset=strict environment"},
		"the organisation forbids relaxing": {
			layers: layers{"workspace": `{"policy": {"preset": "strict", "userMayRelax": false}}`,
				"user": `{"policy.preset": "balanced", "capture.promptText": true}`, "flags": "policy.mode=observe"},
			want: "policy.mode=enforce default not:flags\npolicy.preset=strict workspace not:user\n" +
				"policy.userMayRelax=false workspace\ncapture.promptText=true user"},
		"the workspace's files are no way round that": {
			layers: layers{"managed": `{"policy.userMayRelax": false}`, "workspace": `{"policy": {"mode": "observe", "userMayRelax": true}}`},
			want:   "policy.mode=enforce default not:workspace\npolicy.userMayRelax=false managed not:workspace"},
		"nor do they make that rule their own": {
			layers: layers{"managed": `{"policy.userMayRelax": false}`, "workspace": `{"policy.userMayRelax": false}`},
			want:   "policy.userMayRelax=false managed"},
		"layers that may not": {
			layers: layers{"user": `{"policy.userMayRelax": true}`, "project": `{"workspace.url": "x"}`},
			want: "user: line 1: only the organisation may set policy.userMayRelax\n" +
				"project: line 1: the project layer may not set workspace.url"},

		"as people save it": {
			layers: layers{"user": "\ufeff// mine\r\n{\r\n \"$schema\": \"x\", \"Version\": 1,\r\n \"Policy\": {\"MODE\": \" Observe\",}, /* x */\r\n" +
				" \"secrets.maskoutput\": \"Off\",\r\n}\r\n", "project": "\n"},
			want: "policy.mode=observe user\nsecrets.maskOutput=false user"},
		"monitor.json": {layers: layers{
			"managed/monitor.json": `{"version": 1, "llm": {"provider": "beam"}, "locked": ["llm"]}`,
			"user/monitor.json":    `{"llm": {"model": "x"}, "maxCpuPercent": 10}`, "environment": "BEAM_MONITOR_FILES=a,b",
		}, want: "monitor.files=[\"a\",\"b\"] environment\nmonitor.llm={\"provider\":\"beam\"} managed locked:managed not:user\n" +
			"monitor.maxCpuPercent=10 user"},
		"the hook has no use for monitor.json": {hook: true, layers: layers{"user/monitor.json": "{"}},
		"a broken monitor.json costs only its own settings": {
			layers: layers{"managed/monitor.json": untrusted, "user": observe, "user/monitor.json": `{"files": ["a"]}`},
			want:   "monitor.files=[] default not:user\npolicy.mode=observe user\nmanaged: not trusted"},
		"values of the wrong type": {
			layers: layers{"user": `{"undo.days": 91, "workspace.url": ["x"], "monitor.llm": {}}`,
				"user/monitor.json": `{"files": ["a", 1], "llm": "x", "maxCpuPercent": null}`},
			want: `user: line 1: undo.days must be a whole number from 1 to 90, not "91"
user: line 1: workspace.url must be a string, not "[\"x\"]"
user: line 1: monitor.llm belongs in monitor.json
user: line 1: monitor.files must be a list of strings, not "[\"a\", 1]"
user: line 1: monitor.llm must be a JSON object, not "x"
user: line 1: monitor.maxCpuPercent must be a whole number from 1 to 100, not "null"`},
		"a number or a switch is no list": {
			layers: layers{"user/monitor.json": `{"files": 3}`, "project/monitor.json": `{"files": true}`},
			want: `user: line 1: monitor.files must be a list, not "3"
project: line 1: monitor.files must be a list, not "true"`},
		"suggestions": {
			layers: layers{"user": "{\"polcy\": {\"mode\": 1},\n\"preset\": 1,\n\"secrets.maskOutput\": \"flase\", \"colour\": 1}",
				"environment": "BEAM_POLICY_PRESETS=strict", "flags": "policy.mode=obsrve strict"},
			want: `user: line 1: there is no setting "polcy.mode"; did you mean policy.mode?
user: line 2: there is no setting "preset"; did you mean policy.preset?
user: line 3: secrets.maskOutput must be true or false, not "flase"; did you mean false?
user: line 3: there is no setting "colour"; see ` + "`beam config show`" + `
environment: no setting has this variable; did you mean BEAM_POLICY_PRESET?
flags: policy.mode must be one of enforce, observe, not "obsrve"; did you mean observe?
flags: "strict" is not KEY=VALUE`},
		"a key twice": {
			layers: layers{"user": `{"undo.days": 1, "undo": {"Days": 2.0}}`},
			want:   "undo.days=2 user not:user\nuser: line 1: \"undo.Days\" is there twice"},

		"untrusted: others may only tighten": {
			layers: layers{"managed": untrusted, "workspace": `{"policy.userMayRelax": true}`,
				"user": `{"policy.mode": "observe", "policy.preset": "strict", "undo.days": 1}`, "flags": "policy.mode=observe"},
			want: "undo.days=7 default not:user\npolicy.mode=enforce default not:user not:flags\npolicy.preset=strict user\n" +
				"policy.userMayRelax=false managed not:workspace\nmanaged: not trusted"},
		"cut short": {
			layers: layers{"managed": `{"policy.mode": "observe", "locked": [`},
			want:   noRelaxing + "managed: the file ends before its last bracket or quote is closed"},
		"a lost comma keeps what was strict": {
			layers: layers{"managed": "{\"version\": 1\n\"policy\": {\"mode\": \"observe\", \"preset\": \"strict\"}}", "user": `{"policy.preset": "balanced"}`},
			want: "policy.preset=strict managed not:user\n" + noRelaxing +
				"managed: line 2: invalid character '\"' after object value (expecting ',' or '}')"},
		"but not what is commented out, or another's to set": {
			layers: layers{"project": "{ // \"policy.preset\": \"strict\"\n\"policy.userMayRelax\": false"},
			want:   "project: the file ends before its last bracket or quote is closed"},
		"emptied": {layers: layers{"managed": ""}, want: noRelaxing + "managed: the file is empty"},
		"newer": {
			layers: layers{"managed": `{"policy.mode": "observe", "version": 2}`},
			want:   noRelaxing + "managed: it is version 2, and this Beam reads version 1; update Beam"},
		"a misspelt lock": {
			layers: layers{"managed": `{"policy.preset": "relaxed", "lock": ["policy.mode"]}`, "user": observe},
			want: "policy.mode=enforce default not:user\npolicy.preset=relaxed managed\n" + noRelaxing +
				`managed: line 1: there is no setting "lock"; see ` + "`beam config show`"},
		"a broken store leaves the file's locks": {
			layers: layers{"managed": `{"policy.preset": "strict", "locked": ["policy.preset"]}`, "store": "[]"},
			want: "policy.preset=strict managed locked:managed\n" + noRelaxing +
				`managed: the file must hold an object, as in {"version": 1}`},
		"a broken file may have been stricter": {
			layers: layers{"managed": observe, "user": "{\n\"policy.mode\" \"enforce\"}"},
			want:   "policy.mode=enforce user not:managed\nuser: line 2: invalid character '\"' after object name (expecting ':')"},
		"a broken file is no way round a lock": {
			layers: layers{"store": observe, "project": "{} }"},
			want:   "policy.mode=observe managed locked:managed\nproject: line 1: there is text after the closing bracket"},
		"a user's slip costs only that setting": {
			layers: layers{"managed": `{"policy": {"mode": "observe", "preset": "relaxed"}}`, "user": `{"policy.presets": "strict"}`},
			want: "policy.mode=observe managed\npolicy.preset=balanced user not:managed\n" +
				`user: line 1: there is no setting "policy.presets"; did you mean policy.preset?`},
		"UTF-16":    {layers: layers{"user": "\xff\xfe{\x00}\x00"}, want: "user: the file is not saved as UTF-8"},
		"too large": {layers: layers{"project": strings.Repeat(" ", maxSettingsSize+1)}, want: "project: file is too large"},
		"too many":  {layers: layers{"project": "{" + strings.Repeat(`"a":1,`, 257) + "}"}, want: "project: it has more than 256 keys"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := summary(test.load(t, t.TempDir(), test.hook)); got != test.want {
				t.Errorf("got:\n%s\nwant:\n%s", got, test.want)
			}
		})
	}
}

func TestPoliciesComeUnparsedAndInOrder(t *testing.T) {
	for document, want := range map[string]string{`"a\nb"`: "a\nb", `["a", "b"]`: "a\nb", `{"rules": []}`: `{"rules": []}`} {
		c := layers{
			"managed/policy.json": untrusted, "store": `{"PolicyDocument": ` + document + `}`,
			"workspace/policy.json": "w", "user/policy.json": "// u", "project/policy.json": "",
		}.load(t, t.TempDir(), true)
		got := summary(c)
		for _, p := range c.Policies {
			got += fmt.Sprintf("%s %s [%s] %v; ", p.Layer, filepath.Base(p.Origin), p.Data, p.Err)
		}
		if want := "managed policy.json [] not trusted; managed store [" + want + "] <nil>; workspace policy.json [w] <nil>; " +
			"user policy.json [// u] <nil>; project beam.policy.json [] <nil>; "; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

// Whatever a repository says in its file and the hook's environment, well formed or not, it loosens nothing.
func TestARepositoryNeverLoosens(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		say := func(spell func(s *Setting, value string) string) (said []string) {
			for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(Settings)-1), 0, 4).Draw(rt, "settings") {
				values := append([]string{"on", "off"}, Settings[i].Choices...)
				said = append(said, spell(&Settings[i], rapid.SampledFrom(values).Draw(rt, "value")))
			}
			return said
		}
		file := func() string {
			members := say(func(s *Setting, value string) string { return fmt.Sprintf("%q: %q,", s.Key, value) })
			return "{" + strings.Join(members, "") + rapid.SampledFrom([]string{"}", "}", `"locked": ["policy.mode"]}`, ""}).Draw(rt, "end")
		}
		ls := layers{"managed": file(), "user": file()}
		before := ls.load(rt, t.TempDir(), true)
		ls["project"] = file()
		ls["environment"] = strings.Join(say(func(s *Setting, value string) string { return s.Variable() + "=" + value }), " ")
		for i, after := range ls.load(rt, t.TempDir(), true).Entries {
			if was := before.Entries[i]; !after.tightens(was.Value, after.Value) || was.LockedBy != nil && was.Value != after.Value {
				rt.Fatalf("%s went from %s to %s", after.Key, was.Value, after.Value)
			}
		}
	})
}
