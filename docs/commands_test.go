package docs_test

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/syntax"

	"github.com/beamguard/beam/app/cli"
	"github.com/beamguard/beam/app/mdconv"
	"github.com/beamguard/beam/docs/docstest"
)

var programs = map[string]func() *cobra.Command{"beam": cli.Commands, "beam-mdconv": mdconv.Command}

// A form says how complete a command has to be.
type form bool

const (
	// typed is a command to be run as it stands.
	typed form = true
	// mentioned is one in a sentence, which may leave out its operands or its last flag's value.
	mentioned form = false
)

// placeholder matches a word that the reader or the shell fills in.
var placeholder = regexp.MustCompile(`^@?[A-Z][A-Z_]*$|` + unknown)

// checkScript parses each of Beam's commands in a shell script against the real commands, and returns how many there are.
func checkScript(script string, f form) (count int, err error) {
	tree, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return 0, err
	}
	syntax.Walk(tree, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			var words []string
			for _, word := range call.Args {
				words = append(words, valueOf(word.Parts))
			}
			if words = unwrapped(words); words != nil {
				count, err = count+1, errors.Join(err, checkCommand(words, f))
			}
		}
		return true
	})
	return count, err
}

func valueOf(parts []syntax.WordPart) (value string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value += part.Value
		case *syntax.SglQuoted:
			value += part.Value
		case *syntax.DblQuoted:
			value += valueOf(part.Parts)
		default:
			value += unknown
		}
	}
	return value
}

// unwrapped returns the words from the name of one of Beam's programs, or nil if they start none.
func unwrapped(words []string) []string {
	at := slices.IndexFunc(words, func(word string) bool { return programs[path.Base(word)] != nil })
	if at < 0 || at > 0 && !slices.Contains([]string{"sudo", "env", "runuser"}, words[0]) {
		return nil
	}
	if at > 0 && at == len(words)-1 { // As in `sudo apt remove beam`.
		return nil
	}
	return words[at:]
}

func checkCommand(words []string, f form) error {
	program := programs[path.Base(words[0])]() // Anew each time, as flags keep their values.
	program.InitDefaultHelpCmd()
	program.InitDefaultVersionFlag()
	cmd, rest, err := program.Find(words[1:])
	if err != nil {
		return err
	}
	if cmd.HasSubCommands() && len(rest) > 0 && placeholder.MatchString(rest[0]) {
		return nil // Which command is meant is not known.
	}
	cmd.InitDefaultHelpFlag()
	flags := cmd.Flags()
	flags.AddFlagSet(cmd.InheritedFlags())
	var keys []string
	err = flags.ParseAll(rest, func(flag *pflag.Flag, value string) error {
		if key, _, _ := strings.Cut(value, "="); flag.Name == "set" {
			keys = append(keys, key)
		}
		if placeholder.MatchString(value) {
			return nil
		}
		return flags.Set(flag.Name, value)
	})
	if _, noValue := errors.AsType[*pflag.ValueRequiredError](err); err != nil && (f == typed || !noValue) {
		return err
	}
	operands := flags.Args()
	if len(operands) > 0 && slices.Contains([]string{"beam config get", "beam config set", "beam config unset"}, cmd.CommandPath()) {
		keys = append(keys, operands[0])
	}
	for _, key := range keys {
		if !placeholder.MatchString(key) && !isSetting(key) {
			return fmt.Errorf("there is no setting %s", key)
		}
	}
	if f == mentioned && (len(operands) == 0 || placeholder.MatchString(operands[0])) || flags.Changed("help") {
		return nil
	}
	return cmd.ValidateArgs(operands)
}

var (
	namesProgram = regexp.MustCompile(`(^|[\s/(])beam(-mdconv)? `)
	// usageNotation takes out what makes a usage line no shell: [OPTIONAL], MANY... and <NAME>.
	usageNotation = strings.NewReplacer(" [", " ", "]", "", "...", "", "<", "", ">", "")
)

func checkMention(text string) (count int, err error) {
	if !namesProgram.MatchString(text) {
		return 0, nil
	}
	return checkScript(usageNotation.Replace(text), mentioned)
}

func TestAWrongCommandIsFound(t *testing.T) {
	for _, wrong := range []string{"beam snop", "beam snap --dif", "beam monitor stat", "beam-mdconv --html", "sudo beam update --sytem",
		"beam log --limit many", "beam config get policy.mod", "beam explain --set policy.mod=observe ls", "x | beam undo [--sesion]"} {
		if _, err := checkMention(wrong); err == nil {
			t.Errorf("%s passes", wrong)
		}
	}
	for _, incomplete := range []string{"beam config get", "beam log --limit", `cp "$(beam extention)" .`} {
		if _, err := checkScript(incomplete, typed); err == nil {
			t.Errorf("%s passes", incomplete)
		}
	}
}

// tally reports the mistakes that a check finds, and fails a test that found too few commands to be reading them.
func tally(t *testing.T, atLeast int) func(where, text string, count int, err error) {
	total := 0
	t.Cleanup(func() {
		if total < atLeast {
			t.Errorf("only %d commands were found", total)
		}
	})
	return func(where, text string, count int, err error) {
		t.Helper()
		if total += count; err != nil {
			t.Errorf("%s: %s: %v", where, strings.TrimSpace(text), err)
		}
	}
}

var (
	// notCommands are the languages of the blocks that nobody types into a shell.
	notCommands    = strings.Fields("text txtar json jsonc jsonl yaml xml properties nginx dockerfile go js ts php python ruby")
	startsWithBeam = regexp.MustCompile(`(?m)^(\$ .*)?beam [a-z]`)
)

func TestCommandsInTheManualParse(t *testing.T) {
	note := tally(t, 400)
	for _, page := range docstest.Pages(t, root) {
		for _, span := range page.Spans {
			count, err := checkMention(span)
			note(page.Path, span, count, err)
		}
		for _, block := range page.Blocks {
			count, err := checkScript(block.Script(), typed)
			note(page.Path, block.Text, count, err)
			if block.Script() == "" && !block.ForWindows() && (!slices.Contains(notCommands, block.Language) || startsWithBeam.MatchString(block.Text)) {
				t.Errorf("%s: mark this block as sh or console, so that its commands are run, or as one of %v:\n%s", page.Path, notCommands, block.Text)
			}
		}
	}
}

func eachCommand(visit func(*cobra.Command)) {
	for _, program := range programs {
		for queue := []*cobra.Command{program()}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
			visit(queue[0])
		}
	}
}

func TestExamplesInHelpParse(t *testing.T) {
	note := tally(t, 200)
	eachCommand(func(cmd *cobra.Command) {
		count, err := checkScript(cmd.Example, typed)
		note(cmd.CommandPath()+" --help", cmd.Example, count, err)
	})
}

func TestCommandsInMessagesParse(t *testing.T) {
	note, quoted := tally(t, 200), regexp.MustCompile("`((?:sudo )?beam [^`\n]+)`")
	for _, m := range messages(t) {
		for _, command := range quoted.FindAllStringSubmatch(m.text, -1) {
			count, err := checkMention(command[1])
			note(m.file, command[1], count, err)
		}
	}
}
