package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/core/undo/restore"
)

type undoOptions struct{ session, all, json bool }

func newUndo(a *app) *cobra.Command {
	var opts undoOptions
	oneID := func(cmd *cobra.Command, ids []string) error {
		if len(ids) > 1 {
			return usageError(cmd, errors.New("name one saved call"))
		}
		return nil
	}
	cmd := &cobra.Command{
		Use:   "undo [ID]",
		Short: "Bring back what an agent deleted, overwrote or discarded",
		Long: `Bring back what an agent deleted, overwrote or discarded: files with their modes, links, staged
changes, branches and stashes. With no ID it is the latest call that ran in this worktree, and
running it again goes one call further back.

Undo deletes nothing, and saves whatever it writes over, so it can itself be undone.`,
		Example: `  beam undo
  beam undo list
  beam undo 3fa2c91e
  beam undo --session`,
		Annotations: agentMayRun(false),
		Args:        oneID,
		RunE:        func(cmd *cobra.Command, ids []string) error { return a.runUndo(cmd.Context(), ids, opts) },
	}
	cmd.PersistentFlags().BoolVar(&opts.json, "json", false, "print JSON")
	cmd.Flags().BoolVar(&opts.session, "session", false, "undo every call of that call's agent session in its worktree")
	list := &cobra.Command{
		Use:         "list",
		Short:       "List the calls that were saved in this worktree, newest first",
		Example:     "  beam undo list\n  beam undo list --all --json",
		Annotations: agentMayRun(true),
		Args:        noArguments,
		RunE:        func(*cobra.Command, []string) error { return a.runUndoList(opts) },
	}
	list.Flags().BoolVar(&opts.all, "all", false, "list those of every project")
	cmd.AddCommand(list, &cobra.Command{
		Use:         "show [ID]",
		Short:       "Show the files and refs that were saved for a call, but not their content",
		Example:     "  beam undo show\n  beam undo show 3fa2c91e --json",
		Annotations: agentMayRun(true),
		Args:        oneID,
		RunE:        func(_ *cobra.Command, ids []string) error { return a.runUndoShow(ids, opts) },
	}, &cobra.Command{
		Use:         "purge [ID...]",
		Short:       "Delete the saved copies, all or some, once you agree on a terminal",
		Example:     "  beam undo purge\n  beam undo purge 3fa2c91e",
		Annotations: agentMayRun(false),
		RunE:        func(_ *cobra.Command, ids []string) error { return a.runUndoPurge(ids) },
	})
	return cmd
}

// savedCalls is the undo folder, as seen from the current folder.
type savedCalls struct {
	folder undo.Folder
	dir    string
	all    []undo.Call
}

func (a *app) savedCalls() (s savedCalls, err error) {
	stateDir, err := a.stateDir()
	if err != nil {
		return s, err
	}
	// The call may have deleted the very folder that the shell is in.
	if s.dir, err = os.Getwd(); err != nil {
		s.dir = os.Getenv("PWD")
	}
	s.folder = undo.In(stateDir)
	s.all, err = s.folder.List()
	return s, err
}

func (s savedCalls) find(id string) (undo.Call, error) {
	call, err := undo.Find(s.all, id)
	if errors.Is(err, undo.ErrUnknown) {
		err = fmt.Errorf("%w; see `beam undo list --all`", err)
	}
	return call, err
}

// pick returns the call that is named, or else the latest that can be undone.
func (s savedCalls) pick(ids []string) (undo.Call, error) {
	if len(ids) > 0 {
		return s.find(ids[0])
	}
	call, err := restore.Latest(s.folder, s.dir)
	switch {
	case !errors.Is(err, restore.ErrNothing):
	case len(restore.Here(s.all, s.dir)) > 0:
		err = fmt.Errorf("%w: the saved calls are undone already, changed nothing or were not seen to run; see `beam undo list`", err)
	case len(s.all) > 0:
		err = fmt.Errorf("%w; `beam undo list --all` shows what was saved in other projects", err)
	default:
		err = fmt.Errorf("%w: no call has been saved", err)
	}
	return call, err
}

func (a *app) runUndo(ctx context.Context, named []string, opts undoOptions) error {
	s, err := a.savedCalls()
	if err != nil {
		return err
	}
	call, err := s.pick(named)
	ids := []string{call.ID}
	if err == nil && opts.session {
		ids, err = restore.Session(s.folder, call)
	}
	if err != nil {
		return err
	}
	done := a.sayIfSlow("Restoring…")
	outcome, err := restore.Calls(ctx, s.folder, ids...)
	if done(); err != nil {
		return err
	}
	if opts.json {
		err = printJSON(a.Out, outcome)
	} else {
		err = a.printPage(func(page *bytes.Buffer) { a.describeOutcome(page, outcome) })
	}
	unseen := func(c undo.Call) bool { return c.Time.After(call.Time) && c.Ran.IsZero() && c.Undone.IsZero() }
	if here := restore.Here(s.all, s.dir); len(named) == 0 && slices.ContainsFunc(here, unseen) {
		a.note("A later call was saved but not seen to run. If it did, undo it by its id; see `beam undo list`.")
	}
	if err == nil && len(outcome.Failed) > 0 {
		return errRefused
	}
	return err
}

func (a *app) runUndoList(opts undoOptions) error {
	s, err := a.savedCalls()
	if err != nil {
		return err
	}
	calls := s.all
	if !opts.all {
		calls = restore.Here(calls, s.dir)
	}
	if opts.json {
		return printJSON(a.Out, calls)
	}
	err = a.printPage(func(page *bytes.Buffer) { a.describeCalls(page, calls, opts.all) })
	if others := len(s.all) - len(calls); others > 0 && len(calls) == 0 {
		a.note("Nothing is saved for this worktree. `beam undo list --all` shows %s of other projects.", amount.Count(others, "call", "calls"))
	} else if len(calls) == 0 {
		a.note("Nothing is saved.")
	}
	return err
}

func (a *app) runUndoShow(ids []string, opts undoOptions) error {
	s, err := a.savedCalls()
	if err != nil {
		return err
	}
	call, err := s.pick(ids)
	if err != nil {
		return err
	}
	record, err := s.folder.OpenCall(call)
	if err != nil {
		return err
	}
	defer record.Close()
	if opts.json {
		return printJSON(a.Out, struct {
			undo.Call
			Saved []undo.Line `json:"saved"`
		}{record.Call, record.Lines()})
	}
	return a.printPage(func(page *bytes.Buffer) { a.describeRecord(page, record) })
}

func (a *app) runUndoPurge(ids []string) error {
	s, err := a.savedCalls()
	if err != nil {
		return err
	}
	doomed := s.all
	if len(ids) > 0 {
		doomed = make([]undo.Call, len(ids))
	}
	for i, id := range ids {
		if doomed[i], err = s.find(id); err != nil {
			return err
		}
	}
	if len(doomed) == 0 {
		a.note("Nothing is saved.")
		return nil
	}
	m, err := a.machine()
	if err != nil {
		return err
	}
	var size int64
	for _, call := range doomed {
		size += call.Bytes
	}
	what := fmt.Sprintf("what was saved for %s (%s)", amount.Count(len(doomed), "call", "calls"), amount.Size(size))
	if err := a.consent(m, "This deletes "+what+". It cannot be undone afterwards.", true); err != nil {
		return err
	}
	if err := s.folder.Purge(ids...); err != nil {
		return err
	}
	a.note("Deleted %s.", what)
	return nil
}
