package cli

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/app/update"
	"github.com/beamguard/beam/mdm"
)

type shownSetting struct {
	Key   string         `json:"key"`
	Value jsontext.Value `json:"value"`
	mdm.Source
	LockedBy    *mdm.Source    `json:"lockedBy,omitempty"`
	Note        string         `json:"note,omitempty"`
	Unapplied   []shownValue   `json:"unapplied,omitempty"`
	Default     jsontext.Value `json:"default"`
	Description string         `json:"description"`
}

type shownValue struct {
	Value jsontext.Value `json:"value"`
	mdm.Source
	Why string `json:"why"`
}

func shownSettingOf(e *mdm.Entry) shownSetting {
	shown := shownSetting{
		Key: e.Key, Value: e.JSON(e.Value), Source: e.From, LockedBy: e.LockedBy, Note: e.Note,
		Default: e.JSON(e.Default), Description: e.Description,
	}
	for _, u := range e.Unapplied {
		shown.Unapplied = append(shown.Unapplied, shownValue{e.JSON(u.Value), u.Source, u.Why})
	}
	return shown
}

func (a *app) runConfigShow(asJSON bool) error {
	s, err := a.settings()
	if err != nil {
		return err
	}
	if !asJSON {
		defer a.warnOfProblems(s)
		return a.printSettings(s.Entries...)
	}
	report := struct {
		Settings []shownSetting `json:"settings"`
		Problems []mdm.Problem  `json:"problems"`
	}{Problems: s.Problems}
	for i := range s.Entries {
		report.Settings = append(report.Settings, shownSettingOf(&s.Entries[i]))
	}
	return printJSON(a.Out, report)
}

func (a *app) printSettings(entries ...mdm.Entry) error {
	keyWidth, valueWidth := 0, 0
	for _, e := range entries {
		keyWidth, valueWidth = max(keyWidth, len(e.Key)), max(valueWidth, min(len(e.Value), 24))
	}
	var page bytes.Buffer
	detail := func(look style, text string) { fmt.Fprintln(&page, "   ", a.hang(4, look, text)) }
	for _, e := range entries {
		fmt.Fprintf(&page, "%-*s  %s  %s", keyWidth, e.Key,
			a.paint(bold, fmt.Sprintf("%-*s", valueWidth, e.Value)), a.paint(faint, e.From.String()))
		switch {
		case e.LockedBy == nil:
		case *e.LockedBy == e.From:
			page.WriteString(", " + a.paint(cyan, "locked"))
		default:
			page.WriteString(", " + a.paint(cyan, "locked by "+e.LockedBy.String()))
		}
		page.WriteString("\n")
		if e.Note != "" {
			detail(yellow, e.Note)
		}
		for _, u := range e.Unapplied {
			detail(normal, fmt.Sprintf("%s from %s does not apply: %s", u.Value, u.Source, u.Why))
		}
	}
	_, err := page.WriteTo(a.Out)
	return err
}

func (a *app) runConfigGet(key string, asJSON bool) error {
	s, err := a.settings()
	if err != nil {
		return err
	}
	entry, err := s.Find(key)
	if err != nil {
		return err
	}
	a.warnOfProblems(s)
	if asJSON {
		return printJSON(a.Out, shownSettingOf(entry))
	}
	a.warnOfFlags(s)
	_, err = fmt.Fprintln(a.Out, a.paint(normal, string(entry.Value)))
	return err
}

func (a *app) runConfigCheck(args []string, asJSON bool) error {
	problems, err := a.settingsProblems(args)
	if err != nil {
		return err
	}
	if len(args) > 0 && len(problems) == 0 {
		problems = updateProblems(args[0])
	}
	if asJSON {
		err = printJSON(a.Out, map[string][]mdm.Problem{"problems": problems})
	} else {
		for _, problem := range problems {
			fmt.Fprintln(a.Out, a.paint(normal, problem.String()))
		}
	}
	switch {
	case err != nil:
		return err
	case len(problems) > 0:
		return errRefused
	case !asJSON:
		a.note("No problems in the settings. `beam policy check` checks the rules.")
	}
	return nil
}

// settingsProblems returns those of the file in args, or else of every layer.
func (a *app) settingsProblems(args []string) ([]mdm.Problem, error) {
	switch {
	case len(args) == 0:
		s, err := a.settings()
		if err != nil {
			return nil, err
		}
		return s.Problems, nil
	case strings.HasSuffix(args[0], mdm.PolicyFile.Name()):
		return nil, errors.New("this is a policy; check it with `beam policy check FILE`")
	case strings.HasPrefix(filepath.Base(args[0]), "beam."):
		return mdm.Settings.Check(mdm.Project, args[0])
	}
	return mdm.Settings.Check(mdm.Managed, args[0])
}

// updateProblems finds a feed, key, pin or proxy that is of the right type and would still stop every update.
func updateProblems(path string) []mdm.Problem {
	draft, err := mdm.Settings.ReadDraft(path)
	if err == nil {
		err = update.CheckDraft(draft)
	}
	if err != nil {
		return []mdm.Problem{{Source: mdm.Source{Layer: mdm.Managed, Origin: path}, Message: err.Error()}}
	}
	return nil
}
