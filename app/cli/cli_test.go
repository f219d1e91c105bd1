package cli

import (
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/operator"
)

func eachCommand(visit func(cmd *cobra.Command, args []string)) {
	root := newRoot(&app{Streams: Streams{Out: io.Discard, Err: io.Discard}})
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for queue := []*cobra.Command{root}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		visit(queue[0], strings.Fields(queue[0].CommandPath())[1:])
	}
}

func TestEveryCommandDeclaresWhatTheGuardEnforces(t *testing.T) {
	eachCommand(func(cmd *cobra.Command, args []string) {
		declared, enforced := cmd.Annotations[agentAnnotation], strconv.FormatBool(operator.AgentMayRun(args))
		if declared != enforced {
			t.Errorf("%s declares %q for %s, but the guard says %s", cmd.CommandPath(), declared, agentAnnotation, enforced)
		}
		if len(cmd.Aliases) > 0 {
			t.Errorf("%s has aliases, which the guard does not know", cmd.CommandPath())
		}
	})
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	eachCommand(func(cmd *cobra.Command, args []string) {
		var help strings.Builder
		code := Main(t.Context(), "", append(args, "--help"), Streams{Out: &help, Err: io.Discard})
		if _, examples, _ := strings.Cut(help.String(), "Examples:"); code != 0 || !strings.Contains(examples, cmd.CommandPath()) {
			t.Errorf("%s --help gave %d:\n%s", cmd.CommandPath(), code, &help)
		}
	})
}

var testNow = time.Date(2030, 3, 10, 15, 0, 0, 0, time.FixedZone("", 2*3600))

func TestParseMoment(t *testing.T) {
	for text, want := range map[string]string{
		"2h": "03-10 13:00", "1h30m": "03-10 13:30", " 7D ": "03-03 15:00", "1.5d": "03-09 03:00", "1w": "03-03 15:00",
		"Today": "03-10 00:00", "yesterday": "03-09 00:00", "2030-01-31": "01-31 00:00",
		"2030-01-31 14:30": "01-31 14:30", "2030-01-31T14:30:00": "01-31 14:30", "2030-01-31T14:30:00.5Z": "01-31 16:30",
		"7": "error", "-2h": "error", "-1d": "error", "nand": "error", "1e30w": "error", "d": "error", "01/02/2030": "error", "2030-02-30": "error",
	} {
		got := "error"
		if moment, err := parseMoment(text, testNow, false); err == nil {
			got = moment.In(testNow.Location()).Format("01-02 15:04")
		}
		if got != want {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func FuzzParseAge(f *testing.F) {
	f.Add("1.5d")
	f.Fuzz(func(t *testing.T, text string) {
		if age, ok := parseAge(text); ok && age < 0 {
			t.Fatalf("%q is an age of %v", text, age)
		}
	})
}
