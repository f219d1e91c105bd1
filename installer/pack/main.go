// Command pack makes the parts of a release that no packaging tool does. installer/dist.mk runs it from the root of
// the checkout. It is not shipped.
package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"
)

const usage = `usage:
  pack man VERSION DIR    write the man pages and the shell completions
  pack notices FILE       bring the table of modules in FILE up to date
  pack licences FILE      write the licence texts of those modules
  pack sbom VERSION FILE  write the same list as CycloneDX
  pack archive FILE DIR...  put what is in the folders into a .tar.gz or .zip`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1) //nolint:forbidigo // This is a main.
	}
}

func run(args []string) error {
	is := func(command string, operands int) bool { return len(args) == 1+operands && args[0] == command }
	switch {
	case is("man", 2):
		return writeManual(args[2], args[1], releaseTime())
	case is("notices", 1):
		return writeFromModules(args[1], func(modules []module) ([]byte, error) {
			old, err := os.ReadFile(args[1])
			if err != nil {
				return nil, err
			}
			return notices(string(old), modules)
		})
	case is("licences", 1):
		return writeFromModules(args[1], licenceTexts)
	case is("sbom", 2):
		return writeFromModules(args[2], func(modules []module) ([]byte, error) { return sbom(args[1], releaseTime(), modules) })
	case len(args) > 2 && args[0] == "archive":
		return writeArchive(args[1], args[2:], releaseTime())
	}
	return errors.New(usage)
}

func writeFromModules(file string, render func([]module) ([]byte, error)) error {
	modules, err := linkedModules()
	if err != nil {
		return err
	}
	content, err := render(modules)
	if err != nil {
		return err
	}
	return os.WriteFile(file, content, 0o644)
}

// releaseTime is the commit's where make gives it, so that a second build has the same bytes.
func releaseTime() time.Time {
	if seconds, err := strconv.ParseInt(os.Getenv("SOURCE_DATE_EPOCH"), 10, 64); err == nil {
		return time.Unix(seconds, 0).UTC()
	}
	return time.Now().UTC()
}
