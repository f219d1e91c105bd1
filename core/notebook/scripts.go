package notebook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/programs"
)

func isScriptName(name string) bool {
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	return filepath.IsLocal(name) && name[0] != '.' && name[0] != '-' && !strings.ContainsFunc(name, foreign)
}

// allScripts passes over what else may lie in the folder: an editor's backups, folders, and what cannot be shown as text.
func (n *Notebook) allScripts() (scripts []Item, err error) {
	entries, err := os.ReadDir(n.scripts)
	if err != nil && !files.Missing(err) {
		return nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(n.scripts, entry.Name())
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() > MaxText || !isScriptName(entry.Name()) {
			continue
		}
		text, err := files.ReadLimited(path, MaxText)
		if err != nil {
			return nil, err
		}
		if plain.IsText(string(text)) && len(bytes.TrimSpace(text)) > 0 {
			scripts = append(scripts, Item{Kind: Script, Name: entry.Name(), Text: string(text), Created: info.ModTime(), Path: path})
		}
	}
	return scripts, nil
}

func (n *Notebook) script(name string) (Item, error) {
	scripts, err := n.allScripts()
	if err != nil {
		return Item{}, err
	}
	i := slices.IndexFunc(scripts, func(it Item) bool { return it.Name == name })
	if i < 0 {
		i = slices.IndexFunc(scripts, func(it Item) bool { return key(it.Name) == key(name) })
	}
	if i < 0 {
		return Item{}, fmt.Errorf("%w %s", ErrNotFound, label(Script, name))
	}
	return scripts[i], nil
}

func (n *Notebook) addScript(it Item) (Item, error) {
	if _, err := n.script(it.Name); err == nil {
		return Item{}, fmt.Errorf("the %s %w", label(Script, it.Name), ErrExists)
	}
	if err := os.MkdirAll(n.scripts, 0o700); err != nil {
		return Item{}, err
	}
	if err := files.Create(filepath.Join(n.scripts, it.Name), []byte(strings.TrimSuffix(it.Text, "\n")+"\n"), 0o700); err != nil {
		return Item{}, err
	}
	return n.script(it.Name)
}

func (n *Notebook) deleteScript(ctx context.Context, it Item) error {
	if err := n.checkUnchanged(ctx, it); err != nil {
		return err
	}
	return os.Remove(it.Path)
}

func (n *Notebook) checkUnchanged(ctx context.Context, it Item) error {
	stored, err := n.Get(ctx, it.Kind, it.Name)
	if err == nil && stored != it {
		return it.changedError()
	}
	return err
}

// Runnable returns the command of that name, or else the script.
func (n *Notebook) Runnable(ctx context.Context, name string) (Item, error) {
	it, err := n.Get(ctx, Command, name)
	if errors.Is(err, ErrNotFound) {
		it, err = n.Get(ctx, Script, name)
	}
	if errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("%w command or script %q", ErrNotFound, name)
	}
	return it, err
}

// Run runs what Runnable returned, if it is still the same, in a folder and with no input. It asks nobody: the caller has
// shown its Text and has leave. A status other than 0 is no error.
func (n *Notebook) Run(ctx context.Context, it Item, dir string, output io.Writer) (status int, err error) {
	if err := n.checkUnchanged(ctx, it); err != nil {
		return 0, err
	}
	var cmd *exec.Cmd
	switch {
	case it.Kind == Command:
		cmd = programs.Shell(ctx, it.Text)
	case it.Path != "":
		cmd = programs.Script(ctx, it.Path)
	default:
		return 0, fmt.Errorf("the %s is not a file on this machine, so it cannot be run", label(it.Kind, it.Name))
	}
	programs.Apart(cmd)
	// What it leaves running in the background holds the output open, and is not waited for.
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, output, output, time.Second
	err = cmd.Run()
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	if cmd.ProcessState != nil {
		return cmd.ProcessState.ExitCode(), nil
	}
	return 0, err
}
