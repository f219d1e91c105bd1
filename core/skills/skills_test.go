package skills

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/beamguard/beam/platform/must"
)

func TestParseRepository(t *testing.T) {
	for source, want := range map[string]string{
		"acme/skills":                                             "https://github.com/acme/skills  .",
		"git@example.com:acme/skills.git#v2":                      "git@example.com:acme/skills.git v2 .",
		"https://github.com/acme/skills/tree/main/docs/pdf/":      "https://github.com/acme/skills main docs/pdf",
		"https://github.com/acme/skills/blob/v1/pdf/SKILL.md?x=1": "https://github.com/acme/skills v1 pdf",
		"https://gitlab.com/a/b/c/-/tree/main/pdf":                "https://gitlab.com/a/b/c main pdf",
		"http://example.com/a.git":                                "", "ext::sh -c x": "", "--upload-pack=x@a:b": "", "a/b#--x": "", "./missing": "", "/missing": "", "a/b/c": "", "pdf": "",
	} {
		got := ""
		if r, ok := parseRepository(source); ok {
			got = r.address + " " + r.ref + " " + r.folder
		}
		if got != want {
			t.Errorf("%s gave %q, want %q", source, got, want)
		}
	}
}

func FuzzParseRepository(f *testing.F) {
	f.Add("https://github.com/a/b/tree/c/d#e")
	f.Fuzz(func(t *testing.T, source string) {
		if r, ok := parseRepository(source); ok && strings.HasPrefix(r.address, "-") {
			t.Fatalf("%q is an option", r.address)
		}
	})
}

func TestFetchFromGit(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "Loom.git")
	commit := func(text string) string {
		must.Succeed(t, errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, mainFile), []byte(text), 0o644)))
		var id string
		for _, line := range []string{"init", "add .", "-c user.name=a -c user.email=a@example.com -c commit.gpgsign=false commit -m a", "rev-parse HEAD"} {
			var err error
			id, err = git(t.Context(), append([]string{"-C", dir}, strings.Fields(line)...)...)
			must.Succeed(t, err)
		}
		return id
	}
	first, second := commit("one"), commit("two")
	address := "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/")
	for source, want := range map[string]string{address: "loom two " + second, address + "#" + first: "loom one " + first} {
		skill, err := Fetch(t.Context(), source, "")
		must.Succeed(t, err)
		if got := skill.Name + " " + string(skill.Files[0].Data) + " " + skill.Commit; got != want || len(skill.Files) != 1 {
			t.Errorf("%s gave %s in %d files", source, got, len(skill.Files))
		}
	}
	if _, err := Fetch(t.Context(), address+"#nonesuch", ""); err == nil || !strings.Contains(err.Error(), "nonesuch") {
		t.Errorf("a missing branch gave %v", err)
	}
}

func TestUnsafePathsAreNeverWritten(t *testing.T) {
	place := Place{Root: t.TempDir(), Name: "skill"}
	for _, name := range []string{"../a", "/a", `..\a`, "C:a", "a//b", ".Git/config", "nul.txt", "COM1", "a.", "a\n", "skill.MD", "", ".", "SKILL.md/a"} {
		if _, err := (Installer{t.TempDir()}).Install(place, Content{{Path: mainFile}, {Path: name}}, true); err == nil {
			t.Errorf("%q was installed", name)
		}
	}
	if left, _ := os.ReadDir(place.Root); len(left) > 0 {
		t.Errorf("%v was left", left)
	}
}

func TestThePersonsFileIsReplacedOnlyByForceAndKept(t *testing.T) {
	installer, place := Installer{t.TempDir()}, Place{Root: t.TempDir(), Name: "CLAUDE.md"}
	version := func(text string) Content { return Content{{Path: ".", Data: []byte(text)}} }
	must.Succeed(t, os.WriteFile(place.Path(), []byte("mine"), 0o644))
	if _, err := installer.Install(place, version("one"), false); !errors.Is(err, ErrThePersons) {
		t.Fatalf("got %v", err)
	}
	backup, err := installer.Install(place, version("one"), true)
	must.Succeed(t, err)
	_, err = installer.Install(place, version("two"), false)
	must.Succeed(t, err)
	for path, want := range map[string]string{backup: "mine", place.Path(): "two"} {
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %q, want %q", path, got, want)
		}
	}
}
