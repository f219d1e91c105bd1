package programs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/windows"

	"github.com/beamguard/beam/platform/sleep"
)

const (
	// outgoingName holds copies of the programs until all have been replaced.
	outgoingName = "outgoing"
	// hookPatience outlasts a hook that is waiting for a person.
	hookPatience = 5 * time.Minute
)

// checkOwner has nothing to do: a new file takes its access rights from its folder.
func (Folder) checkOwner() error { return nil }

func (f Folder) isPackaged() bool {
	programFiles, err := windows.KnownFolderPath(windows.FOLDERID_ProgramFiles, 0)
	return err == nil && strings.EqualFold(string(f), programFiles+`\Beam`)
}

func (f Folder) activate(ctx context.Context, version Folder) error {
	programs, outgoing, previous := f.Installed(), Folder(f.kept(outgoingName)), Folder(f.kept(previousName))
	// beam goes last. So if it is the same, an earlier try was cut short, and only its copies are all of one version.
	if !slices.Equal(outgoing.Installed(), programs) || !sameContent(outgoing.Path(CLI), f.Path(CLI)) {
		copies, err := f.copyOf(f, programs)
		if err == nil {
			err = copies.moveTo(outgoing)
		}
		if err != nil {
			return err
		}
	}
	if done, err := f.replace(ctx, version, programs); err != nil {
		_, undoErr := f.replace(context.WithoutCancel(ctx), outgoing, programs[:done])
		return errors.Join(err, undoErr)
	}
	return outgoing.moveTo(previous)
}

func sameContent(a, b string) bool {
	first, err := os.ReadFile(a)
	second, _ := os.ReadFile(b)
	return err == nil && bytes.Equal(first, second)
}

func (f Folder) moveTo(other Folder) error {
	other.remove()
	return os.Rename(string(f), string(other))
}

func (f Folder) copyOf(version Folder, programs []string) (Folder, error) {
	copies, err := f.Stage()
	if err != nil {
		return "", err
	}
	for _, program := range programs {
		file, err := os.Open(version.Path(program))
		if err == nil {
			err = errors.Join(copies.Write(program, file), file.Close())
		}
		if err != nil {
			return "", err
		}
	}
	return copies, nil
}

// replace returns how many of the programs it has replaced. All that needs room on the disk is done before the first.
func (f Folder) replace(ctx context.Context, version Folder, programs []string) (int, error) {
	copies, err := f.copyOf(version, programs)
	if err != nil {
		return 0, err
	}
	for done, program := range programs {
		fresh, name := copies.Path(program), f.Path(program)
		if program == Hook {
			err = renameWhenIdle(ctx, fresh, name)
		} else if err = os.Rename(fresh, name); err != nil {
			err = renameOverRunning(fresh, name)
		}
		if err != nil {
			return done, err
		}
	}
	return len(programs), nil
}

// renameWhenIdle waits for a moment at which the program is not running, as only then is it replaced in one step.
func renameWhenIdle(ctx context.Context, fresh, name string) error {
	ctx, cancel := context.WithTimeout(ctx, hookPatience)
	defer cancel()
	for {
		err := os.Rename(fresh, name)
		if err == nil {
			return nil
		}
		if !sleep.For(ctx, 5*time.Millisecond) {
			return fmt.Errorf("the hook was in use the whole time: %w", err)
		}
	}
}

// renameOverRunning moves a running program aside, which Windows allows. Tidy deletes it once it has ended.
func renameOverRunning(fresh, name string) error {
	aside := fresh + ".old"
	if err := os.Rename(name, aside); err != nil {
		return err
	}
	if err := os.Rename(fresh, name); err != nil {
		return errors.Join(err, os.Rename(aside, name))
	}
	return nil
}

func (f Folder) previous() (Folder, bool) { return Folder(f.kept(previousName)), true }

func (Folder) inUse() []string { return []string{previousName, outgoingName} }
