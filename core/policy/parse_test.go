package policy

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	fx "github.com/beamguard/beam/core/effects"
)

func TestEachMistakeIsNamedAndItsEntryLeftOut(t *testing.T) {
	deny := func(match string) string { return rule(Deny, match) }
	for members, want := range map[string]string{
		"\n\n" + deny(`{"effect": "read", "paths": "a"}`): `3: there is no key "paths"; did you mean "path"?`,
		deny(`{"effect": "delet"}`):                       `did you mean "delete"?`,
		deny(`{"rule": "nothing.*"}`):                     `there is no rule "nothing.*"; see`,
		deny(`{"path": "a", "PATH": "b"}`):                `"path" is there twice`,
		deny(`{}`):                                        `this match is empty`,
		deny(`{"effect": "read", "path": []}`):            `empty list`,
		deny(`{"effect": "read", "path": " "}`):           `a text must have between`,
		deny(`{"effect": "read", "path": null}`):          `expected a text in quotes`,
		deny(`{"host": "https://a.example/"}`):            `must be a host alone`,
		deny(`{"host": "a.example:443"}`):                 `must be a host alone`,
		deny(`{"host": "a.example", "path": "/raw"}`):     `both a path and a host`,
		deny(`{"program": "git push"}`):                   `match its arguments with "command"`,
		deny(`{"program": "a,b"}`):                        `a list gives a choice`,
		deny(`{"command": "curl * | sh"}`):                `more than one command`,
		deny(`{"path": "*.{pem,key}"}`):                   `only wildcard`,
		deny(`{"path": "$HOME/a"}`):                       `write ~/`,
		deny(`{"path": "../a"}`):                          `has .. in it`,
		deny(`{"project": "work/app"}`):                   `is relative`,
		deny(`{"tool": "mcp__a__b"}`):                     `give "server"`,
		deny(`{"program": "a"}, "unless": {"host": "b"}`): `add its key to match`,
		rule("block", `{"tool": "*"}`):                    `no verdict "block"; choose from allow, log, redact, ask, deny`,
		rule(Allow, `{"path": "~"}`):                      `must name the built-in rules`,

		`"rules": [{"id": "r", "match": {"tool": "*"}}]`:                      `"verdict" is missing`,
		`"rules": [{"id": "wipe", "verdict": "log", "match": {"tool": "*"}}]`: `another rule has the id`,
		`"rules": [{"id": "a b", "verdict": "log", "match": {"tool": "*"}}]`:  `an id has at most`,
		`"rules": [{"id": "r", "verdict": "log", "match": {"tool": "*"}}`:     `invalid character`,
		`"rules": {}`: `expected a list`,

		exception(`{"path": "a"}`, "2030-01-01"):                  `must name its rule`,
		exception(`{"rule": "wip"}`, "2030-01-01"):                `did you mean "wipe"?`,
		exception(`{"rule": "wipe", "pth": "a"}`, "2030-01-01"):   `did you mean "path"?`,
		exception(`{"rule": "wipe"}`, "01/02/2030"):               `written as 2030-01-31`,
		`"exceptions": [{"match": {"rule": "*"}, "reason": "a"}]`: `"expires" is missing`,
		`"off": ["loss.*"]`:                                       `there is no rule "loss.*"`,
		`"helpUrl": "javascript:x"`:                               `starts with https://`,
		`"production": "eu/prod"`:                                 `more than one name`,
		`"off": [] } {`:                                           `text after the closing bracket`,
		`"message": "a"` + "\n\"off\"":                            `2: invalid character`,
	} {
		f := parse(source(Managed, members), true)
		if len(f.Problems) != 1 || !strings.Contains(f.Problems[0].String(), want) {
			t.Errorf("%s\ngot  %v\nwant %s", members, f.Problems, want)
		}
		if len(f.Rules)+len(f.Exceptions)+len(f.Off)+len(f.HelpURL) > 0 && !strings.Contains(want, "invalid character") {
			t.Errorf("%s was kept", members)
		}
	}
}

func TestAFileThatCannotBeReadIsBroken(t *testing.T) {
	for data, want := range map[string]string{
		"": "it is empty", `{"version": 2}`: "update Beam", "[]": "expected an object", `{"version": 1`: "ends before",
		"\xff\xfe{\x00}\x00": "save it as UTF-8", strings.Repeat(" ", MaxSize+1): "larger than", `{"$schema":` + strings.Repeat("[", 100_000): "depth",
	} {
		f := parse(Source{Layer: Managed, Data: []byte(data)}, true)
		if len(f.Problems) != 1 || !f.Problems[0].Broken || !strings.Contains(f.Problems[0].Message, want) {
			t.Errorf("%.20q: got %v, want %s", data, f.Problems, want)
		}
	}
	if f := parse(source(Managed, `"off": [`+strings.Repeat(`"x",`, 2*maxProblems)+`], "rulez": 1`), true); len(f.Problems) != maxProblems || f.relaxes {
		t.Errorf("got %d problems, and relaxes is %v", len(f.Problems), f.relaxes)
	}
}

// manualsExample is the first file in the manual, which has every key.
func manualsExample(t testing.TB) string {
	page, err := os.ReadFile("../../docs/policy-files.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(strings.ReplaceAll(string(page), "\r", ""), "```jsonc\n")
	text, _, _ = strings.Cut(text, "```")
	return text
}

func TestAFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	read := func(text string) *File {
		f := sound(t, Source{Layer: Managed, Data: []byte(text)}).Files[0]
		f.source, f.Detectors = Source{}, nil
		return f
	}
	clean := manualsExample(t)
	saved := "\ufeff" + strings.NewReplacer("\n", " /* a */\r\n", `"match"`, `"Match"`, `"deny"`, `"DENY"`, `"helpUrl"`, `"helpurl"`, `"mcp.write"`, `"MCP.write"`).Replace(clean)
	if want, got := read(clean), read(saved); len(want.Rules) == 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func FuzzProjectFile(f *testing.F) {
	f.Add(manualsExample(f))
	f.Add(`{"version":1,"rules":[{"id":"a","verdict":"log","match":{"rule":"*","path":["~","/","c:/**/*","."]}}]}`)
	list := []fx.Effect{run("rm -rf a"), fetch("a.example"), on(fx.Delete, "a", fx.Loses|fx.Recursive)}
	f.Fuzz(func(t *testing.T, text string) {
		p := Combine(Options{UserMayRelax: true}, []Source{{Layer: Project, Data: []byte(text)}})
		if d := p.Decide(testCall, list); !d.Verdict.Stops() || d.Help != "" || !strings.Contains(d.Receipt, ".") || p.Redact("a b") != "a b" {
			t.Errorf("got %+v", d)
		}
		p.With(Source{Layer: Managed, Data: []byte(text)}).Decide(testCall, list)
	})
}

func BenchmarkTwoHundredRules(b *testing.B) {
	var rules strings.Builder
	for i := range 200 {
		match := [...]string{`"program": "tool%d"`, `"path": "dir%d/**"`, `"host": "h%d.example"`, `"command": "git x%d *"`}[i%4]
		fmt.Fprintf(&rules, `{"id": "r%d", "verdict": "deny", "reason": "Not here", "match": {`+match+"}},\n", i, i)
	}
	sources := []Source{source(Managed, `"rules": [`+rules.String()+`]`)}
	for b.Loop() {
		Combine(Options{}, sources).Decide(testCall, []fx.Effect{run("git status"), run("cat a"), on(fx.Read, "a", 0)})
	}
}
