package docs_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tailscale/hujson"

	"github.com/beamguard/beam/core/audit"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/docs/docstest"
	"github.com/beamguard/beam/mdm"
)

// isSetting reports whether name is a setting's key, or the start of some, such as monitor.pause.
func isSetting(name string) bool {
	return slices.ContainsFunc(mdm.Settings, func(s mdm.Setting) bool { return s.Key == name || strings.HasPrefix(s.Key, name+".") })
}

func inSettingsGroup(name string) bool {
	group, _, _ := strings.Cut(name, ".")
	return isSetting(group)
}

func TestNamedSettingsExist(t *testing.T) {
	// Rules and files have dotted names too, as in policy.edit and policy.json. The source spells each of those out.
	known, camelCase := map[string]bool{}, regexp.MustCompile(`(?:^|[^\w.])([a-z]+(?:\.[a-z]+)+[A-Z]\w*)`)
	for _, m := range messages(t) {
		known[m.text] = true
		for _, name := range camelCase.FindAllStringSubmatch(m.text, -1) {
			if strings.HasSuffix(m.file, ".go") && inSettingsGroup(name[1]) && !isSetting(name[1]) {
				t.Errorf("%s names %s, which is no setting", m.file, name[1])
			}
		}
	}
	dotted := regexp.MustCompile(`^([a-z]+(?:\.[a-z]\w*)+)(?:$|[:=])`)
	for _, page := range docstest.Pages(t, root) {
		for _, span := range page.Spans {
			if name := dotted.FindStringSubmatch(span); name != nil && inSettingsGroup(name[1]) && !isSetting(name[1]) && !known[name[1]] && !isFileName(name[1]) {
				t.Errorf("%s names %s, which is no setting or rule", page.Path, name[1])
			}
		}
	}
}

func isFileName(name string) bool {
	return slices.Contains([]string{".json", ".xml", ".go"}, filepath.Ext(name))
}

// load reads an example as the kind of file that its keys show it to be, and returns that kind.
func load(t *testing.T, example string) (kind string, err error) {
	standard, err := hujson.Standardize([]byte(example))
	if err != nil {
		return "", err
	}
	var fields map[string]any
	_ = json.Unmarshal(standard, &fields) // Any other JSON is no file of Beam's.
	has := func(test func(key string) bool) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(fields)), test)
	}
	saved := func(name string) string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(example), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	settings := func(name string) (string, error) {
		problems, err := mdm.Settings.Check(mdm.Managed, saved(name))
		if len(problems) > 0 {
			err = fmt.Errorf("%v", problems)
		}
		return name, err
	}
	switch {
	case fields["verdict"] != nil && fields["match"] != nil:
		return load(t, `{"version": 1, "rules": [`+example+`]}`)
	case fields["rules"] != nil || fields["exceptions"] != nil || fields["detectors"] != nil || fields["off"] != nil:
		if problems := policy.Combine(policy.Options{}, []policy.Source{{Layer: policy.Managed, Data: []byte(example)}}).Files[0].Problems; len(problems) > 0 {
			err = fmt.Errorf("%v", problems)
		}
		return "policy.json", err
	case fields["ignore"] != nil:
		_, err := audit.ReadIgnores(saved("ignore.json"))
		return "ignore.json", err
	case has(inSettingsGroup):
		return settings("settings.json")
	case fields["version"] != nil && has(func(key string) bool { return isSetting("monitor." + key) }):
		return settings("monitor.json")
	}
	return "", nil
}

func TestExampleFilesLoad(t *testing.T) {
	for _, wrong := range []string{`{"policy.mod": "observe"}`, `{"version": 1, "level": "high"}`, `{"verdict": "block", "match": {}}`, `{"ignore": [{}]}`, `{`} {
		if _, err := load(t, wrong); err == nil {
			t.Errorf("%s passes", wrong)
		}
	}
	kinds := map[string]bool{}
	for _, page := range docstest.Pages(t, root) {
		for _, block := range page.Blocks {
			if strings.HasPrefix(block.Language, "json") && block.Language != "jsonl" {
				kind, err := load(t, block.Text)
				if kinds[kind] = true; err != nil {
					t.Errorf("%s: %v, in\n%s", page.Path, err, block.Text)
				}
			}
		}
	}
	if !kinds["policy.json"] || !kinds["settings.json"] || !kinds["monitor.json"] || !kinds["ignore.json"] {
		t.Errorf("the examples were taken only for %v", kinds)
	}
}
