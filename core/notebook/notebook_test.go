package notebook_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/beamguard/beam/core/notebook"
	"github.com/beamguard/beam/platform/must"
)

var token = "ghp_" + strings.Repeat("aB3dE6gH9", 4)

func open(t *testing.T, dir string) *notebook.Notebook {
	n := must.Get(notebook.Open(t.Context(), dir))
	t.Cleanup(func() { _ = n.Close() })
	return n
}

func load(t *testing.T, export string) (*notebook.Notebook, error) {
	path := filepath.Join(t.TempDir(), "export.json")
	must.Get(0, os.WriteFile(path, []byte(export), 0o600))
	n, err := notebook.Load(t.Context(), path)
	if err == nil {
		t.Cleanup(func() { _ = n.Close() })
	}
	return n, err
}

func dataOf(t *testing.T, n *notebook.Notebook) (export, data string) {
	raw, _, err := n.Export(t.Context())
	_, data, _ = strings.Cut(string(must.Get(raw, err)), `"data"`)
	return string(raw), data
}

func TestSecretsAreMaskedOrRefused(t *testing.T) {
	dir := t.TempDir()
	n := open(t, dir)
	for _, kind := range notebook.Kinds {
		it, err := n.Add(t.Context(), notebook.Item{Kind: kind, Name: "a", Text: "use " + token})
		exact := kind == notebook.Snippet || kind == notebook.Command || kind == notebook.Script
		if exact != (err != nil) || strings.Contains(it.Text, token) {
			t.Errorf("a %s gave %q, %v", kind, it.Text, err)
		}
	}
	must.Get(0, os.MkdirAll(filepath.Join(dir, "scripts"), 0o700))
	must.Get(0, os.WriteFile(filepath.Join(dir, "scripts", "own.sh"), []byte("login "+token), 0o700))
	if export, _ := dataOf(t, n); strings.Contains(export, token) || !strings.Contains(export, "own.sh") {
		t.Errorf("the export is %s", export)
	}
}

func TestAScriptStaysInItsFolderAndReplacesNothing(t *testing.T) {
	n := open(t, t.TempDir())
	script := func(name string) error {
		_, err := n.Add(t.Context(), notebook.Item{Kind: notebook.Script, Name: name, Text: "true"})
		return err
	}
	for _, name := range []string{"../settings.json", "/tmp/a", `a\b`, "..", ".hidden", "-rf", "a b", "", "a\x00"} {
		if script(name) == nil {
			t.Errorf("%q was taken", name)
		}
	}
	if must.Get(0, script("a.sh")); !errors.Is(script("A.SH"), notebook.ErrExists) {
		t.Error("a script was replaced")
	}
}

func TestWritersAtOnceGetNumbersOfTheirOwn(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for range 4 {
		n := open(t, dir)
		writers.Go(func() {
			for range 5 {
				must.Get(n.Add(t.Context(), notebook.Item{Kind: notebook.Task, Text: "a", List: "Shared"}))
			}
		})
	}
	writers.Wait()
	if tasks := must.Get(open(t, dir).All(t.Context(), notebook.Task)); len(tasks) != 20 || tasks[19].Number != 20 {
		t.Errorf("the tasks are %v", tasks)
	}
}

func TestAnExportLoadsAsItWas(t *testing.T) {
	dir := t.TempDir()
	n := open(t, dir)
	for _, kind := range notebook.Kinds[:len(notebook.Kinds)-1] {
		must.Get(n.Add(t.Context(), notebook.Item{Kind: kind, Name: "Äb", Text: "one\n\ttwo \u202e", List: "äB", Link: "id"}))
	}
	export, want := dataOf(t, n)
	for _, variant := range []string{export, "\ufeff" + strings.ReplaceAll(export, "\n", "\r\n\r\n"), strings.ReplaceAll(export, `"tasks"`, `"Tasks"`)} {
		if _, got := dataOf(t, must.Get(load(t, variant))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEveryScriptThatIsExportedLoads(t *testing.T) {
	dir := t.TempDir()
	must.Get(0, os.MkdirAll(filepath.Join(dir, "scripts"), 0o700))
	for name, text := range map[string]string{"empty.sh": "", "program": "\x7fELF\x00\xff", "a.sh": "true", "a.sh~": "old"} {
		must.Get(0, os.WriteFile(filepath.Join(dir, "scripts", name), []byte(text), 0o700))
	}
	export, _ := dataOf(t, open(t, dir))
	if scripts := must.Get(must.Get(load(t, export)).All(t.Context(), notebook.Script)); len(scripts) != 1 {
		t.Errorf("the scripts are %v", scripts)
	}
}

func TestABadExportIsRefusedByItsCause(t *testing.T) {
	for export, want := range map[string]string{
		``: "EOF", `[]`: "not a version-2", `{}`: "no version", `{"version": 3, "data": 1}`: "newer Beam", `{"version": 2}`: "no data",
		`{"version": 2, "data": {"taks": []}}`:                                                             "taks",
		`{"version": 2, "data": {"tasks": [{"text": "a"}]}}`:                                               "entry 1 of its tasks: a task needs a number",
		`{"version": 2, "data": {"tasks": [{"number": 1, "text": "a"}, {"number": 1, "text": "b"}]}}`:      "task #1 exists already",
		`{"version": 2, "data": {"scripts": [{"name": "a", "text": "a"}, {"name": "../a", "text": "a"}]}}`: "entry 2 of its scripts",
	} {
		if _, err := load(t, export); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", export, err, want)
		}
	}
}

func TestANotebookInMemoryOutlivesACancelledChange(t *testing.T) {
	n := must.Get(load(t, `{"version": 2, "data": {"tasks": [{"number": 7, "text": "a"}]}}`))
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := n.Update(ctx, must.Get(n.All(ctx, notebook.Task)), func(it *notebook.Item) { it.Text = "b"; cancel() }); err == nil {
		t.Error("the change was made")
	}
	if added := must.Get(n.Add(t.Context(), notebook.Item{Kind: notebook.Task, Text: "c"})); added.Number != 8 || must.Get(n.Get(t.Context(), notebook.Task, "7")).Text != "a" {
		t.Errorf("the next task is %v", added)
	}
}
