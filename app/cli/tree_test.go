package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/packages"
	"github.com/beamguard/beam/core/packages/inspect"
	"github.com/beamguard/beam/core/scan"
)

// These tests hold every command, and so each new one, to the same conventions. None runs a command.

func quietRoot() *cobra.Command {
	root := newRoot(&app{Streams: Streams{Out: io.Discard, Err: io.Discard}})
	root.InitDefaultHelpCmd()
	return root
}

// parse goes as far with a command line as cobra does before it runs the command.
func parse(args ...string) error {
	cmd, rest, err := quietRoot().Find(args)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(rest); err != nil {
		return cmd.FlagErrorFunc()(cmd, err)
	}
	if err := cmd.ValidateArgs(cmd.Flags().Args()); err != nil {
		return err
	}
	if cmd.PreRunE != nil {
		if err := cmd.PreRunE(cmd, nil); err != nil {
			return err
		}
	}
	return cmd.ValidateFlagGroups()
}

func eachFlag(visit func(cmd *cobra.Command, args []string, flag *pflag.Flag)) {
	eachCommand(func(cmd *cobra.Command, args []string) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				visit(cmd, slices.Clip(args), flag)
			}
		})
	})
}

func TestEveryExampleParses(t *testing.T) {
	eachCommand(func(cmd *cobra.Command, _ []string) {
		script, err := syntax.NewParser().Parse(strings.NewReader(cmd.Example), cmd.CommandPath())
		if err != nil {
			t.Fatal(err)
		}
		config := &expand.Config{CmdSubst: func(io.Writer, *syntax.CmdSubst) error { return nil }, ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", nil }}
		syntax.Walk(script, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok {
				words, err := expand.Fields(config, call.Args...)
				if at := slices.Index(words, "beam"); at >= 0 && err == nil {
					err = parse(words[at+1:]...)
				}
				if err != nil {
					t.Errorf("%s has the example %q: %v", cmd.CommandPath(), words, err)
				}
			}
			return true
		})
	})
}

func TestHelpFitsATerminal(t *testing.T) {
	eachCommand(func(cmd *cobra.Command, args []string) {
		var help strings.Builder
		Main(t.Context(), "", append(args, "--help"), Streams{Out: &help, Err: io.Discard, Width: 80})
		for line := range strings.Lines(help.String()) {
			// What is to be copied is not broken.
			sample := strings.HasPrefix(line, " ") && strings.Contains(cmd.Example+"\n"+cmd.Long+"\n", line)
			if utf8.RuneCountInString(line) > 81 && !sample || strings.Contains(line, "\x1b") {
				t.Errorf("%s --help has the line %q", cmd.CommandPath(), line)
			}
		}
		if strings.HasSuffix(cmd.Short, ".") || strings.ToUpper(cmd.Short[:1]) != cmd.Short[:1] {
			t.Errorf("%s has the summary %q", cmd.CommandPath(), cmd.Short)
		}
	})
}

func TestFlagsOfOneNameAgree(t *testing.T) {
	// These names stand for other things in different commands.
	several := []string{"from", "out", "session", "reload", "file", "provider"}
	forms, letters := map[string]string{}, map[string]string{}
	eachFlag(func(cmd *cobra.Command, _ []string, flag *pflag.Flag) {
		where := cmd.CommandPath() + " --" + flag.Name
		if usual := usualNames[flag.Name]; usual != "" {
			t.Errorf("%s is --%s elsewhere", where, usual)
		}
		value, _ := pflag.UnquoteUsage(flag)
		if (value == "") != (flag.Value.Type() == "bool") || value != "" && !strings.Contains(flag.Usage, "`") {
			t.Errorf("%s shows its value as %q", where, value)
		}
		form := fmt.Sprintf("-%s %s", flag.Shorthand, value)
		if earlier, known := forms[flag.Name]; known && earlier != form && !slices.Contains(several, flag.Name) {
			t.Errorf("%s is %q, and elsewhere %q", where, form, earlier)
		}
		if earlier := letters[flag.Shorthand]; flag.Shorthand != "" && earlier != "" && earlier != flag.Name {
			t.Errorf("%s has the letter of --%s", where, earlier)
		}
		forms[flag.Name], letters[flag.Shorthand] = form, flag.Name
	})
}

func TestEveryCommandThatPrintsDataHasJSON(t *testing.T) {
	without := map[string]string{
		"it only says what it did": "allow, approve, deny, pause, resume, grants revoke, key set, key remove, browser secret, connect, disconnect, " +
			"uninstall, service start, service stop, service restart, judge disable, jev disable, monitor unpause, share delete, " +
			"workspace backup, workspace restore",
		"it talks to a person, and another command has the data": "setup, judge configure, jev configure, share, share install, share update",
		"it prints another format":                               "help, completion, mdm template, mdm export, mcp proxy",
		"it serves":                                              "service run, workspace serve",
	}
	var excused []string
	for _, names := range without {
		excused = append(excused, strings.Split(names, ", ")...)
	}
	eachCommand(func(cmd *cobra.Command, args []string) {
		has := cmd.Flag("json") != nil
		if !cmd.Hidden && cmd.Annotations[groupAnnotation] == "" && has == slices.Contains(excused, strings.Join(args, " ")) {
			t.Errorf("%s: having --json is %v, and so is being excused", cmd.CommandPath(), has)
		}
	})
}

func TestEveryMistakeInACommandLineIsWordedByBeam(t *testing.T) {
	libraries := regexp.MustCompile(`strconv|arg\(s\)|invalid argument|unknown (shorthand )?flag|flag needs|in the group|time:`)
	want := func(err error, cause string, args []string) {
		t.Helper()
		if err == nil || libraries.MatchString(err.Error()) || !strings.Contains(err.Error(), cause) || !regexp.MustCompile(`; |, as in |: beam `).MatchString(err.Error()) {
			t.Errorf("beam %s gave %v, want %q and a next step", strings.Join(args, " "), err, cause)
		}
	}
	eachCommand(func(cmd *cobra.Command, args []string) {
		var out, errOut strings.Builder
		unknown := append(slices.Clip(args), "--nonsense")
		if code := Main(t.Context(), "", unknown, Streams{Out: &out, Err: &errOut}); code != exitError || out.Len() > 0 || strings.Count(errOut.String(), "\n") != 1 {
			t.Errorf("beam %q gave %d, %q and %q", unknown, code, &out, &errOut)
		}
		want(errors.New(errOut.String()), "beam: there is no flag --nonsense", unknown)
		if many := append(slices.Clip(args), "a", "b", "c", "d"); !strings.Contains(cmd.Use, "...") && !cmd.Hidden {
			want(parse(many...), "", many)
		}
	})
	eachFlag(func(_ *cobra.Command, args []string, flag *pflag.Flag) {
		name := "--" + flag.Name
		if flag.NoOptDefVal == "" {
			want(parse(append(args, name)...), name+" needs a value", append(args, name))
		}
		if kind := flag.Value.Type(); !strings.HasPrefix(kind, "string") && kind != "func" {
			want(parse(append(args, name+"=?")...), name, append(args, name+"=?"))
		}
	})
	for line, cause := range map[string]string{
		"log --limt 3": "did you mean --limit?", "monitor findings --last 3": "did you mean --limit?", "setup --dry": "did you mean --dry-run?",
		"approvals --watch": "did you mean --follow?", "log -z": "there is no flag -z", "log -n -1": "0 for all", "explain rm -rf src": "in quotes",
		"approve --session --always": "give --session or --always, not both", "add package a --dev --pip": "give --dev or --pip",
	} {
		want(parse(strings.Fields(line)...), cause, strings.Fields(line))
	}
}

func TestTheSystemsErrorsGetANextStep(t *testing.T) {
	t.Chdir(t.TempDir())
	dir, _ := os.Getwd()
	_, missing := os.Open("nothing")
	for err, ending := range map[error]string{
		fmt.Errorf("read the policy: %w", missing):                               "; check the path, which starts from " + dir,
		fmt.Errorf("%w; run setup", missing):                                     "; run setup",
		&os.PathError{Op: "open", Path: "/x", Err: syscall.EACCES}:               "that file and its folder",
		&os.PathError{Op: "write", Path: "/x", Err: syscall.ENOSPC}:              "on that disk",
		fmt.Errorf("listen: %w", os.NewSyscallError("bind", syscall.EADDRINUSE)): "or choose another",
	} {
		if got := withNextStep(err); !strings.HasPrefix(got, err.Error()) || !strings.HasSuffix(got, ending) {
			t.Errorf("got %q, want it to end in %q", got, ending)
		}
	}
}

func TestASeverityHasOneColourInEveryReport(t *testing.T) {
	for _, severity := range finding.Severities {
		var out strings.Builder
		a := &app{Streams: Streams{Out: &out, Colour: true}}
		a.showScan(&out, scan.Report{Findings: []scan.Finding{{Severity: severity}}})
		a.showPackages(&packages.Report{Findings: []packages.Finding{{Finding: inspect.Finding{Severity: severity}}}})
		if err := a.printFinding(finding.Finding{Severity: severity}, false); err != nil {
			t.Fatal(err)
		}
		if strings.Count(out.String(), "\x1b["+string(severityStyle(severity))+"m"+string(severity)) != 3 {
			t.Errorf("%s is shown as %q", severity, &out)
		}
	}
}
