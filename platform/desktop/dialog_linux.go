package desktop

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

func dialogInstalled() error {
	if _, err := exec.LookPath("zenity"); err != nil {
		return fmt.Errorf(`%w: install the package "zenity"`, ErrNoDialog)
	}
	return nil
}

// ask gives zenity's OK button, which is its default, to the label that agrees to nothing. The text goes in on
// standard input, where it is no markup, has no size limit and does not show in the list of processes.
func ask(ctx context.Context, d Dialog) (string, error) {
	args := []string{"--text-info", "--title=" + d.Title, "--width=760", "--height=480", "--font=Monospace 10",
		"--cancel-label=" + d.Refuse, "--ok-label=" + cmp.Or(d.Aside, "Close")}
	for _, label := range d.Agree {
		args = append(args, "--extra-button="+label)
	}
	printed, ok, err := zenity(ctx, d.Text, args...)
	switch {
	case ok:
		return d.Aside, nil
	case slices.Contains(d.labels(), printed):
		return printed, nil
	}
	return d.Refuse, err
}

func askText(ctx context.Context, title, question string) (string, bool, error) {
	// Here zenity reads backslashes as escapes, and an underscore as the mark of a shortcut.
	question = strings.NewReplacer(`\`, `\\`, "_", "__").Replace(question)
	return zenity(ctx, "", "--entry", "--title="+title, "--text="+question, "--width=420")
}

// zenity returns what the program printed, and whether its OK button was pressed.
func zenity(ctx context.Context, input string, args ...string) (printed string, ok bool, err error) {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, "zenity", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), &stdout, &stderr, systemPatience
	// Its own variables can change what its exit codes mean, and in another locale it refuses text that is not ASCII.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "ZENITY_") || strings.HasPrefix(entry, "DIALOG_")
	}), "LC_ALL=C.UTF-8")
	// The dialog must not outlive Beam. The signal comes when the thread that started it ends.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	err = cmd.Run()
	printed = strings.TrimSuffix(stdout.String(), "\n")
	switch {
	case err == nil:
		return printed, true, nil
	case strings.Contains(stderr.String(), "open display"): // Its exit code is then that of Cancel.
		return "", false, fmt.Errorf("%w: the display would not let it in", ErrNoDialog)
	case cmd.ProcessState.ExitCode() == 1:
		return printed, false, nil
	}
	return "", false, fmt.Errorf("%w: zenity: %w: %s", ErrNoDialog, err, strings.TrimSpace(stderr.String()))
}
