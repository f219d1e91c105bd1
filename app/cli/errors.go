package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/typo"
)

// errRefused ends a command that refused or found something, and has already said so.
var errRefused = errors.New("refused")

// refuse ends a command that was understood and is not allowed, and says why in the form of an error.
func (s Streams) refuse(why error) error {
	s.note("beam: %v", why)
	return errRefused
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}

// flagError words what the parser of flags found.
func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := unknown.GetSpecifiedName()
		if unknown.GetSpecifiedShortnames() != "" {
			return usageError(cmd, fmt.Errorf("there is no flag -%s", name))
		}
		if near := nearestFlag(cmd, name); near != "" {
			return fmt.Errorf("there is no flag --%s; did you mean --%s?", name, near)
		}
		return usageError(cmd, fmt.Errorf("there is no flag --%s", name))
	}
	if bare, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return usageError(cmd, fmt.Errorf("--%s needs a value", bare.GetFlag().Name))
	}
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return usageError(cmd, err)
	}
	flag := invalid.GetFlag()
	wanted := map[string]string{"bool": "no value", "int": "a whole number", "duration": "a length of time, such as 90s or 10m"}[flag.Value.Type()]
	if _, fromParser := errors.AsType[*strconv.NumError](err); fromParser || flag.Value.Type() == "duration" {
		return usageError(cmd, fmt.Errorf("--%s takes %s, and was given %q", flag.Name, wanted, invalid.GetValue()))
	}
	return fmt.Errorf("--%s: %w", flag.Name, invalid.Unwrap())
}

func nearestFlag(cmd *cobra.Command, typed string) string {
	if usual := usualNames[typed]; cmd.Flags().Lookup(usual) != nil {
		return usual
	}
	var names []string
	longer := ""
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			if names = append(names, flag.Name); strings.HasPrefix(flag.Name, typed+"-") {
				longer = cmp.Or(longer, flag.Name)
			}
		}
	})
	return cmp.Or(longer, typo.Nearest(typed, names))
}

// withNextStep returns an error's text. One that ends in the system's bare word on a file or a port gets the next step.
func withNextStep(err error) string {
	text := err.Error()
	ends := func(cause error) bool {
		errno, ok := errors.AsType[syscall.Errno](err)
		return ok && errors.Is(errno, cause) && strings.HasSuffix(text, errno.Error())
	}
	switch path, isPath := errors.AsType[*fs.PathError](err); {
	case isPath && ends(fs.ErrNotExist):
		if dir, err := os.Getwd(); err == nil && !filepath.IsAbs(path.Path) {
			return text + "; check the path, which starts from " + dir
		}
		return text + "; check the path"
	case ends(syscall.EISDIR):
		return text + "; name a file"
	case ends(syscall.EADDRINUSE):
		return text + "; stop the program that has the port, or choose another"
	case ends(syscall.ECONNREFUSED):
		return text + "; check the address, and that its server is running"
	}
	return files.Advise(text)
}
