package restore

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// git runs plumbing in one repository. An agent may have written that repository's settings, so nothing that they name is run.
type git struct {
	ctx          context.Context
	gitDir, root string
	// env is nil until the first command.
	env []string

	// reader is a running cat-file.
	reader  *exec.Cmd
	asks    io.WriteCloser
	answers *bufio.Reader
}

// git returns the runner for a git directory. root is its working tree, or "" if only objects are read.
func (j *job) git(gitDir, root string) *git {
	key := gitDir + "\x00" + root
	if j.gits[key] == nil {
		j.gits[key] = &git{ctx: j.ctx, gitDir: gitDir, root: root}
	}
	return j.gits[key]
}

func (g *git) command(args ...string) *exec.Cmd {
	if g.env == nil {
		g.configure()
	}
	cmd := exec.CommandContext(g.ctx, "git", args...)
	cmd.Dir, cmd.Env = cmp.Or(g.root, g.gitDir), g.env
	return cmd
}

func (g *git) configure() {
	base := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	base = append(base, "GIT_DIR="+g.gitDir, "GIT_LITERAL_PATHSPECS=1", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C")
	if g.root != "" {
		base = append(base, "GIT_WORK_TREE="+g.root)
	}
	g.env = base
	settings := []string{"core.hooksPath", os.DevNull, "core.fsmonitor", "", "gc.auto", "0", "log.showSignature", "false"}
	// Writing the index can run a clean filter. Finding none is an error to git.
	keys, _ := g.run("", "config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	for key := range strings.SplitSeq(keys, "\x00") {
		if strings.HasSuffix(key, ".required") {
			settings = append(settings, key, "false")
		} else if key != "" {
			settings = append(settings, key, "")
		}
	}
	for i := 0; i < len(settings); i += 2 {
		g.env = append(g.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i/2, settings[i]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i/2, settings[i+1]))
	}
	g.env = append(g.env, "GIT_CONFIG_COUNT="+strconv.Itoa(len(settings)/2))
}

// run returns a command's output, without its last newline.
func (g *git) run(input string, args ...string) (string, error) {
	return output(g.command(args...), input)
}

func output(cmd *exec.Cmd, input string) (string, error) {
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if line, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n"); err != nil && line != "" {
		err = errors.New("git says " + strings.TrimPrefix(line, "fatal: "))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

func (g *git) succeeds(args ...string) bool {
	_, err := g.run("", args...)
	return err == nil
}

var errGone = errors.New("git no longer has it")

// blob gives use an object's content, as much of it as that cares to read.
func (g *git) blob(hash string, use func(content io.Reader, size int64) error) error {
	if g.reader == nil {
		cmd := g.command("cat-file", "--batch")
		asks, askErr := cmd.StdinPipe()
		answers, answerErr := cmd.StdoutPipe()
		if err := errors.Join(askErr, answerErr); err != nil {
			return err
		}
		if err := cmd.Start(); err != nil {
			return fmt.Errorf("it is kept in git, and %w", err)
		}
		g.reader, g.asks, g.answers = cmd, asks, bufio.NewReader(answers)
	}
	_, _ = io.WriteString(g.asks, hash+"\n") // If git has ended, no answer comes.
	line, _ := g.answers.ReadString('\n')
	fields := strings.Fields(line)
	if len(fields) != 3 {
		return errGone
	}
	size, err := strconv.ParseInt(fields[2], 10, 64)
	if err != nil {
		return err
	}
	content := &io.LimitedReader{R: g.answers, N: size}
	err = use(content, size)
	// A newline follows, unless git ended halfway.
	if _, endErr := io.CopyN(io.Discard, g.answers, content.N+1); endErr != nil {
		return errGone
	}
	return err
}

func (g *git) close() {
	if g.reader != nil {
		_ = g.asks.Close()
		_ = g.reader.Wait() // Each answer was checked as it came.
	}
}

// value returns what a ref stands for: a hash, the name of a branch for HEAD, or "".
func (g *git) value(name string) string {
	if name == "HEAD" {
		if branch, err := g.run("", "symbolic-ref", "-q", name); err == nil {
			return branch
		}
		hash, _ := g.run("", "rev-parse", "-q", "--verify", name)
		return hash
	}
	hash, _ := g.run("", "show-ref", "--verify", "--hash", name)
	return hash
}
