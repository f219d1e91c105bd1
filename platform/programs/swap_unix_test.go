//go:build unix

package programs

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The model is what each name holds, and held before the last swap.
func TestInstallersAndUpdatesInAnyOrder(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		check := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		dir, err := os.MkdirTemp(root, "")
		check(err)
		f, all := Folder(dir), []string{Hook, Tray, CLI}
		lock, err := f.Lock()
		check(err)
		defer lock.Close()
		contents := func(f Folder) (text string) {
			for _, program := range f.Installed() {
				data, err := os.ReadFile(f.Path(program))
				check(err)
				text += string(data)
			}
			return text
		}
		install := func(program, version string) {
			check(errors.Join(os.WriteFile(dir+"/new", []byte(version), 0o700), os.Rename(dir+"/new", f.Path(program))))
		}
		install(Hook, "a")
		install(CLI, "a")
		wantPrevious := ""
		for i, step := range rapid.SliceOfN(rapid.SampledFrom(append(all, "update", "update", "rollback", "abandon")), 1, 8).Draw(t, "steps") {
			before, version := contents(f), fmt.Sprint(i)
			want := before
			switch previous, kept := f.Previous(); {
			case step == "update", step == "abandon":
				staged, err := f.Stage()
				check(err)
				for _, program := range f.Installed() {
					check(staged.Write(program, strings.NewReader(version)))
				}
				if step == "update" {
					check(f.Activate(t.Context(), staged))
					want, wantPrevious = strings.Repeat(version, len(before)), before
				}
			case step == "rollback" && kept:
				check(f.Activate(t.Context(), previous))
				want, wantPrevious = wantPrevious, before
			case step != "rollback":
				install(step, version)
				want, wantPrevious = contents(f), ""
			}
			f.Tidy()
			previous, kept := f.Previous()
			if contents(f) != want || kept != (wantPrevious != "") || kept && contents(previous) != wantPrevious {
				t.Fatalf("after %s the programs are %q, and before them %q; want %q and %q", step, contents(f), contents(previous), want, wantPrevious)
			}
			if left, _ := os.ReadDir(f.kept("")); len(left) > 4 { // With the lock and the link.
				t.Fatalf("more than two versions are kept: %v", left)
			}
		}
	})
}
