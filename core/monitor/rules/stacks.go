package rules

import (
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/resources/monitor"
)

const maxManifest = 1 << 20

type stack struct {
	Name string `json:"name"`
	// On is the more general stack that this one is built on.
	On string `json:"on"`
	// Files maps globs, separated by spaces, to what one such file must hold. Any entry is enough.
	Files map[string]string `json:"files"`
}

// stacks are in the order of detection: a framework before its language, and a server before its front end's tools.
var stacks = sync.OnceValue(func() []stack {
	var file struct {
		Stacks []stack `json:"stacks"`
	}
	_ = json.Unmarshal(monitor.Stacks, &file) // The file is built in, and a test detects each stack.
	return file.Stacks
})

// Stacks returns the names that Load takes, sorted.
func Stacks() []string {
	var names []string
	for _, s := range stacks() {
		names = append(names, s.Name)
	}
	slices.Sort(names)
	return names
}

// DetectStack names the stack of the app in dir, or returns "" if it cannot tell.
func DetectStack(dir string) string {
	app := os.DirFS(dir)
	for _, s := range stacks() {
		for globs, content := range s.Files {
			for glob := range strings.FieldsSeq(globs) {
				names, _ := fs.Glob(app, glob) // The only error is a bad glob.
				if slices.ContainsFunc(names, func(name string) bool { return content == "" || holds(app, name, content) }) {
					return s.Name
				}
			}
		}
	}
	return ""
}

func holds(app fs.FS, name, expression string) bool {
	if info, err := fs.Stat(app, name); err != nil || !info.Mode().IsRegular() {
		return false // Opening a pipe would wait for ever.
	}
	file, err := app.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxManifest)) // What could be read is judged.
	found, _ := regexp.Match("(?i)"+expression, data)
	return found
}

// fit says whether the app runs what a rule is about.
type fit uint8

const (
	mayRun fit = iota
	runs
	doesNotRun
)

func fitOf(app string, targets []string) fit {
	switch {
	case app == "" || len(targets) == 0:
		return mayRun
	case slices.Contains(targets, app) || slices.Contains(targets, builtOn(app)):
		return runs
	case slices.ContainsFunc(targets, func(target string) bool { return builtOn(target) == app }):
		return mayRun // An app known only as "java" may be Spring.
	}
	return doesNotRun
}

func builtOn(name string) string {
	for _, s := range stacks() {
		if s.Name == name {
			return s.On
		}
	}
	return ""
}

const (
	otherFolders = "wp-admin wp-content wp-includes wp-json cgi-bin"
	otherEndings = "php php5 php7 phtml jsp jspx do action asp aspx ashx asmx cfm cgi"
)

// isOtherStacksPath reports whether a path is of a page that no JavaScript app has.
func isOtherStacksPath(path string) bool {
	// Through dots or escapes it may lead to one of the app's own routes or files.
	if strings.Contains(path, "..") || strings.Contains(path, "%") {
		return false
	}
	return slices.ContainsFunc(strings.Split(strings.ToLower(path), "/"), func(part string) bool {
		dot := strings.LastIndexByte(part, '.')
		return words.Has(otherFolders, part) || dot >= 0 && words.Has(otherEndings, part[dot+1:])
	})
}
