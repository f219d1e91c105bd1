package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/cli"
	"github.com/beamguard/beam/platform/must"
)

var listOnce = sync.OnceValues(linkedModules)

func write(t *testing.T, path, content string, mode os.FileMode) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
}

func TestNoticesNameWhatIsLinked(t *testing.T) {
	page := must.Get(os.ReadFile("../../THIRD_PARTY_NOTICES.md"))
	if current := must.Get(notices(string(page), must.Get(listOnce()))); !bytes.Equal(page, current) {
		t.Error("THIRD_PARTY_NOTICES.md does not list the modules that the programs link; run `make notices`")
	}
}

func TestEveryModuleHasItsLicenceText(t *testing.T) {
	modules := must.Get(listOnce())
	texts := string(must.Get(licenceTexts(modules)))
	wanted := []string{"SIL OPEN FONT LICENSE", ": glfw/LICENSE.md"}
	for _, m := range modules {
		wanted = append(wanted, "======== "+m.path+" "+m.version+": ")
	}
	for _, want := range wanted {
		if !strings.Contains(texts, want) {
			t.Errorf("the texts lack %q", want)
		}
	}
}

func TestALicenceThatIsUnknownOrAsksMoreIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"All rights reserved.": "no licence was recognised",
		"This Source Code Form is subject to the terms of the Mozilla Public License, v. 2.0. If a copy of the MPL " +
			"was not distributed with this file, You can obtain one at http://mozilla.org/MPL/2.0/.": "MPL-2.0",
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "LICENSE"), text, 0o644)
		if _, err := licencesIn(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestSBOMSaysWhichProgramLinksWhat(t *testing.T) {
	var bom struct {
		Dependencies []struct {
			Ref       string   `json:"ref"`
			DependsOn []string `json:"dependsOn"`
		} `json:"dependencies"`
	}
	if err := json.Unmarshal(must.Get(sbom("1.2.3", time.Now(), must.Get(listOnce()))), &bom); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"stdlib": "beam beam-hook beam-mdconv beam-tray", "fyne.io/fyne/v2": "beam-tray", "pgregory.net/rapid": "",
		"github.com/inconshreveable/mousetrap": "beam beam-mdconv", // On Windows alone.
	} {
		var linkers []string
		for _, program := range bom.Dependencies {
			if slices.ContainsFunc(program.DependsOn, func(url string) bool { return strings.HasPrefix(url, "pkg:golang/"+path+"@") }) {
				linkers = append(linkers, program.Ref)
			}
		}
		if got := strings.Join(linkers, " "); got != want {
			t.Errorf("%s is in %q, want %q", path, got, want)
		}
	}
}

// Markdown would swallow such things as <NAME> and *.
func TestManPagesHoldAllOfTheHelp(t *testing.T) {
	dir := t.TempDir()
	if err := writeManual(dir, "1.2.3", time.Now()); err != nil {
		t.Fatal(err)
	}
	markup := regexp.MustCompile(`\\f[BIRP]|\\&|\\|` + "`")
	for queue := []*cobra.Command{cli.Commands()}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		cmd := queue[0]
		if cmd.Hidden {
			continue
		}
		page := must.Get(os.ReadFile(filepath.Join(dir, "man", strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1")))
		shown := markup.ReplaceAllString(string(page), "")
		help := strings.Join([]string{cmd.Use, cmd.Short, cmd.Long, cmd.Example, cmd.LocalFlags().FlagUsages(), cmd.InheritedFlags().FlagUsages()}, " ")
		for word := range strings.FieldsSeq(markup.ReplaceAllString(help, "")) {
			if !strings.Contains(shown, word) {
				t.Errorf("the page of %s lacks %q", cmd.CommandPath(), word)
			}
		}
	}
}

func TestArchivesDoNotDependOnTheMachine(t *testing.T) {
	for _, name := range []string{"beam.tar.gz", "beam.zip"} {
		var archives [2][]byte
		for i, umask := range []os.FileMode{0o022, 0o077} {
			dir, file := t.TempDir(), filepath.Join(t.TempDir(), name)
			write(t, filepath.Join(dir, "beam"), "program", 0o777&^umask)
			write(t, filepath.Join(dir, "LICENSE"), "text", 0o666&^umask)
			if err := writeArchive(file, []string{dir}, time.Unix(1e9, 0)); err != nil {
				t.Fatal(err)
			}
			archives[i] = must.Get(os.ReadFile(file))
		}
		if !bytes.Equal(archives[0], archives[1]) {
			t.Errorf("%s differs between two builds", name)
		}
	}
}
