package shell_test

import (
	"fmt"
	"testing"

	"github.com/beamguard/beam/core/guard/guardtest"
)

// In these, src and notes hold unsaved work and dist and build do not, so the verdict shows where a path led.

func TestBranches(t *testing.T) {
	f := guardtest.New(t)
	f.Stops(
		`if mytool; then d=dist; else d=src; fi; rm -rf $d`,
		`d=src; mytool && d=dist; e=$d/; rm -rf "$e"`,
		`mytool && force=1; [ -z "$force" ] && rm -rf src`,
		`case $(mytool) in a) d=dist;; *) d=notes;; esac; rm -rf $d`,
		`case a in a) echo;& b) rm -rf src;; esac`,
		`mytool || exit 1; rm -rf src`,
		`mytool && exit; rm -rf src`,
		`f() { return; }; f; rm -rf src`,
		`(exit); rm -rf src`,
		`state=a; while mytool; do [ $state = b ] && rm -rf src; state=b; done`,
		`i=0; i=$((i+1)); [[ $i == 7 ]] && rm -rf src`,
		`(rm() { :; }); rm -rf src`,
	)
	f.Passes(
		`if mytool; then d=dist; else d=build; fi; rm -rf $d`,
		`d=src; if mytool; then d=dist; rm -rf $d; fi`,
		`d=src; if mytool; then d=dist; else exit; fi; rm -rf $d`,
		`set -- test; case $1 in clean) rm -rf src;; test) go test;; esac`,
		`set -- -a dist; while [ $# -gt 0 ]; do case $1 in -a) d=$2; shift 2;; *) rm -rf src;; esac; done; rm -rf $d`,
		`exit 0; rm -rf src`,
		`unused() { rm -rf src; }`,
		`f() { f; }; f`,
		`for d in src dist; do [[ $d == s* ]] && continue; rm -rf $d; done`,
	)
}

func TestFolders(t *testing.T) {
	f := guardtest.New(t)
	f.Stops("cd missing; rm -rf *", "(cd build); rm -rf *", "cd build; cd -; rm -rf *", "pushd build; popd; rm -rf *", "cd build | cat; rm -rf *",
		"if mytool; then cd build; fi; rm -rf *", `cd "$UNSET" && rm -rf *`, "cd && rm -r Documents", "cd missing || echo no; rm -rf *")
	f.Passes("cd missing && rm -rf *", "cd missing || exit; rm -rf *", "set -e; cd missing; rm -rf *", "mkdir t; cd t; rm -rf *",
		"tar xf a.tgz; cd a; rm -rf *", "cd /no-such-tree && echo a > b && rm b && rm -rf build *.o")
}

func TestExpansion(t *testing.T) {
	f := guardtest.New(t)
	f.Stops("rm -rf {dist,src}", "rm -rf s?c", "rm -rf !(dist)", "rm -rf */", "shopt -s dotglob; cd ..; rm app/*nv", `a=(dist); a+=(src); rm -rf "${a[@]}"`,
		`p=src/main.go; rm -rf "${p%/*}"`, `rm -rf ${D:=src}`, `rm -rf ~dev/Documents`, `rm -rf "$UNSET"`, `rm -rf "./$(mytool)"`, `rm -rf "no$(mytool)"`,
		`$SUDO rm -rf src`, `c="rm -rf"; $c src`, `echo $(( $(rm -rf src) + 1 ))`, `cat <<EOF`+"\n$(rm -rf src)\nEOF", `echo src > list; rm -rf $(< list)`,
		`IFS=, read a b <<< dist,src; rm -rf $b`, `f() { rm -rf src; }; export -f f; bash -c f`, `:(){ :|:& };:`)
	f.Passes(`rm -rf "build/$(mytool)"`, `rm -rf "run-$RANDOM"`, `rm "$(mytool)"`, `rm -rf ${D:-dist}`, `rm -rf !(src|notes|.*)`, `rm -rf '*'`, `rm -rf '~'`, "echo {1..99999}",
		`for i in {1..5000}; do echo $i; done`, `echo ${(U)name}`)
}

func TestManyFilesAtOnce(t *testing.T) {
	f := guardtest.New(t)
	for n := range 100 {
		f.Project.Write(fmt.Sprintf("lib/f%d.go", n), "package lib\n")
	}
	f.Project.Git("add", "lib")
	f.Passes("rm lib/*", `for f in lib/*; do rm "$f"; done`)
	f.Project.Write("lib/f77.go", "edited\n")
	f.Stops("rm lib/*", `for f in lib/*; do rm "$f"; done`, "mkdir a; mv lib/* a; rm a/*")
	f.Passes("rm lib/f[0-6]*", "mv lib/* src && rm -r lib")
}
