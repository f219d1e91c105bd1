package guard_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/packages/wanted"
	"github.com/beamguard/beam/core/policy"
)

func checkWith(t *testing.T, f *guardtest.Fixture, g *guard.Gate, command string) policy.Decision {
	t.Helper()
	a := guardtest.Shell(command)
	a.Agent, a.Dir = "claude", f.Dir
	d, err := g.Check(a)
	f.Home.Must(err)
	return d
}

func TestWhichPackagesAreLookedUp(t *testing.T) {
	f := guardtest.New(t)
	f.Project.Write("package.json", "\ufeff"+`{"name": "app", "workspaces": ["packages/*"], "dependencies": {"mine": "1", "linked": "file:../linked"}, "devDependencies": {"@acme/kit": "1"}}`,
		"packages/ui/package.json", `{"name": "@app/ui"}`, "packages/web/package.json", `{"name": "web"}`, "node_modules/.bin/tsc", "",
		"pyproject.toml", "[project]\nname = \"tool\"\ndependencies = [\"My_Lib>=1\"]\n[[tool.pdm.source]]\n", "requirements.txt", "listed==1 # why\r\nbare\r\n")
	for command, want := range map[string]string{
		"npm i -D a @s/b@1.2.3 c@^2 d@next":                "a @s/b@1.2.3 c@^2 d@next",
		"npm install --omit dev --loglevel error -w web a": "a",
		"npm --loglevel error install --save-exact a":      "a",
		"npm i x@npm:a@1": "a@1",
		"npm i -g mine":   "mine",
		"npm i mine @acme/kit @app/ui web linked":  "mine@1 @acme/kit@1",
		"cd packages/web && pnpm add @app/ui mine": "mine@1",
		"npm i mine@2": "mine@2",
		"npm i ./a ../b /c d.tgz e/f github:g/h i@workspace:* j@file:j https://example.com/k jsr:@l/m": "",
		"npm i; npm ci; yarn; pnpm install --frozen-lockfile; bun install; npm run add a":              "",
		"npm i --dry-run a; npm view a; npm uninstall a; echo npm i a":                                 "",
		`npm i "$(cat list)" a@$(mytool)`:                                                              "a@?",
		"pnpm -w add a; pnpm add -w b; pnpm --filter web add c":                                        "a b c",
		"yarn add a; yarn global add b; yarn workspace web add c":                                      "a b c",
		"bun add -d a; sudo npm i -g b; bash -c 'npm i c'":                                             "a b c",
		"npx tsc; npx mine; npx --no-install a; pnpm exec a; yarn a; bunx tsc; npx ./a.js":             "",
		"npx -y a@1 b --registry x":                                                                    "a@1",
		"npx -p a -p b c; npx --package=d -c 'e'":                                                      "a b d",
		"npm exec a; bunx b; bun x c; yarn dlx d; pnpm dlx tsc":                                        "a b c d tsc",
		"npm create a@latest b; npm init @s/c; yarn create @t; npm init -y":                            "create-a@latest @s/create-c @t/create",
		"npm i --registry http://r a; NPM_CONFIG_REGISTRY=http://s npm i b":                            "a(http://r) b(http://s)",
		"npm config set @s:registry http://r --location project && npm i @s/a":                         "@s/a(?)",
		"npm link a; npm ln b@1; npm link; npm link ../c @app/ui; yarn link d; pnpm link e":            "a b@1",
		"docker run --rm node npm i a":                                                                 "a(?)",

		"pip install -U A_b 'c[x,y]>=1,<2' d==1.0 'e; python_version<\"4\"'":                                     "a-b c@>=1,<2 d@==1.0 e",
		"python3 -m pip install --target vendor --timeout 60 -q a":                                               "a",
		"pip install -r r.txt -e src . './b[c]' d.whl 'e @ https://example.com/e.zip' git+https://example.com/f": "",
		"pip install my-lib listed": "my-lib listed",
		"uv add my-lib listed bare tool; pip install --no-index a; pip list; pip uninstall a":                         "",
		"pip install -i http://r a; pip install --extra-index-url http://r b; pip install -f dir c":                   "a(http://r) b(?) c(?)",
		"uv add --dev a; uv add --group lint b; uv pip install -p 3.12 c; uv tool install d":                          "a b c d",
		"uv sync; uv run pytest; uv pip list; uv -q python install 3.13; uvx python@3.12 -V; poetry install":          "",
		"uvx a@1.0 b; uvx --from c d; uv tool run e; uv run --with 'f>=1,<2,g' x.py":                                  "a@1.0 c e f@>=1,<2 g",
		"pipx install a; pipx run --spec b c; pipx inject d e; pipx run f x":                                          "a b e f",
		"uv tool upgrade a; uv tool update -p 3.12 b; uv tool upgrade --all; pipx upgrade c; pipx reinstall d":        "a b c d",
		"uv self update; uv python upgrade 3.13; pixi upgrade a; pipx upgrade-all; poetry update my-lib":              "",
		"poetry add -G dev a@^1; pipenv install b; pdm add c; pixi add d":                                             "a@^1 b c(?)",
		"poetry install --with dev --without docs; pdm install -G test; pip wheel -w dist .; uv run --no-group dev x": "",
		"rm -rf ~ && npm i a": "",
	} {
		var got []string
		g := f.Gate()
		g.LookUp = func(packages []wanted.Package) ([]wanted.Facts, error) {
			for _, p := range packages {
				got = append(got, strings.TrimSuffix(strings.TrimSuffix(p.Name+"@"+p.Version, "@")+"("+p.Registry+")", "()"))
			}
			return make([]wanted.Facts, len(packages)), nil
		}
		if checkWith(t, f, g, command); strings.Join(got, " ") != want {
			t.Errorf("%s\n\tgot %q, want %q", command, got, want)
		}
	}
}

func TestWhatIsKnownOfAPackageDecides(t *testing.T) {
	f := guardtest.New(t)
	f.Project.Write("package.json", `{"dependencies": {"lodahs": "1"}}`)
	daysOld := func(n float64) time.Time { return time.Now().Add(-time.Duration(n * float64(24*time.Hour))) }
	for _, c := range []struct {
		command       string
		facts         wanted.Facts
		want, receipt string
	}{
		{"npm i a", wanted.Facts{Created: daysOld(7.1)}, "log install", "Runs `npm i a`."},
		{"npm i a", wanted.Facts{Created: daysOld(3.1)}, "ask install.new", "npm package a, which was first published 3 days ago."},
		{"npx a", wanted.Facts{Malware: "MAL-1"}, "deny install.malware", "is known malware (MAL-1)"},
		{"pip install a", wanted.Facts{MissingFrom: "pypi.org"}, "ask install.missing", "PyPI package a, which does not exist on pypi.org."},
		{"npm ci && npx a", wanted.Facts{MissingFrom: "r"}, "log install", ""},
		{"npm link a", wanted.Facts{MissingFrom: "r"}, "log install", ""},
		{"npm link a", wanted.Facts{Malware: "MAL-1"}, "deny install.malware", ""},
		{"uv tool upgrade reqeusts", wanted.Facts{MissingFrom: "r"}, "log install", ""},
		{"uv tool upgrade a", wanted.Facts{Malware: "MAL-1"}, "deny install.malware", ""},
		{"npm i axois", wanted.Facts{Created: daysOld(0.1)}, "ask install.lookalike", "near miss of the popular axios and was first published less than a day ago"},
		{"npm i lodahs@2", wanted.Facts{}, "log install", ""},
		{"npm i lodahs@2", wanted.Facts{Malware: "MAL-2", Version: "2.0.1"}, "deny install.malware", "in version 2.0.1 (MAL-2)"},
		{"npm i a b", wanted.Facts{Unchecked: "malware (offline)"}, "log install", "Not checked for a, b: malware (offline)."},
	} {
		g := f.Gate()
		g.LookUp = func(packages []wanted.Package) (facts []wanted.Facts, _ error) {
			for range packages {
				facts = append(facts, c.facts)
			}
			return facts, nil
		}
		if d := checkWith(t, f, g, c.command); string(d.Verdict)+" "+d.Rule != c.want || !strings.Contains(d.Receipt, c.receipt) {
			t.Errorf("%s with %+v: got %s %s: %s", c.command, c.facts, d.Verdict, d.Rule, d.Receipt)
		}
	}
}

func TestWithNoLookupTheNameDecides(t *testing.T) {
	f := guardtest.New(t)
	g, lookups := f.Gate(), 0
	g.LookUp = func([]wanted.Package) ([]wanted.Facts, error) { lookups++; return nil, errors.New("no service") }
	if d := checkWith(t, f, g, "npm i left-thing"); d.Verdict != policy.Log || !strings.Contains(d.Receipt, "Not checked for left-thing: malware, existence and age (no service).") {
		t.Errorf("got %s: %s", d.Verdict, d.Receipt)
	}
	g.Ask = func(approval.Request) approval.Answer { return approval.Answer{Choice: approval.Once} }
	if d := checkWith(t, f, g, "uv add reqeusts"); d.Rule != "install.lookalike" || d.Outcome != policy.Approved || lookups != 2 {
		t.Errorf("got %s, %s, after %d lookups", d.Rule, d.Outcome, lookups)
	}
	many := "npm i"
	for i := range guard.MaxWanted + 1 {
		many += " p" + strconv.Itoa(i)
	}
	if d := f.Explain(many); d.Rule != "unchecked" {
		t.Errorf("too many packages: got %s %s", d.Verdict, d.Rule)
	}
}
