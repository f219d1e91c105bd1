package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/core/store"
)

func newDoctor(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check every link from an agent to the log, and name the fix",
		Long: `Check every link from an agent to the log, and name the fix for each that is broken.
Run it in a project to check that project's files too. It exits 2 if it finds something.`,
		Example:     "  beam doctor\n  beam doctor --json",
		Annotations: agentMayRun(true),
		Args:        noArguments,
		RunE:        func(cmd *cobra.Command, _ []string) error { return a.runDoctor(cmd.Context(), asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// checkup is one thing that doctor looked at. It has a fix only if it is not fine.
type checkup struct {
	Subject string `json:"subject"`
	OK      bool   `json:"ok"`
	Detail  string `json:"detail"`
	Fix     string `json:"fix,omitempty"`
}

type checkups []checkup

func (c *checkups) pass(subject, detail string) { *c = append(*c, checkup{subject, true, detail, ""}) }
func (c *checkups) fail(subject, cause, fix string) {
	*c = append(*c, checkup{subject, false, cause, fix})
}

// add fails the subject with the error if there is one, and else passes it.
func (c *checkups) add(subject, detail string, err error, fix string) {
	if err != nil {
		c.fail(subject, err.Error(), fix)
	} else {
		c.pass(subject, detail)
	}
}

const reinstall = "install Beam again, as `make setup` does"

func (a *app) runDoctor(ctx context.Context, asJSON bool) error {
	m, err := a.machine()
	if err != nil {
		return err
	}
	var checks checkups
	own, err := m.OwnHook()
	if err == nil {
		err = own.CheckVersion()
	}
	checks.add("hook", "beam-hook is beside beam, and of the same version", err, reinstall)
	s, err := a.settings()
	if err != nil {
		return err
	}
	guarded := false
	for _, site := range m.Sites() {
		guarded = checkSite(ctx, m, &checks, site, own, s.AutoSetup()) || guarded
	}
	if !guarded {
		checks.fail("agents", "no agent has the hook", "run `beam setup`")
	}
	checkState(ctx, m, &checks)
	checks.addSettings(s)
	if err := a.checkService(&checks, m.StateDir); err != nil {
		return err
	}
	a.checkKeychain(ctx, &checks)
	a.checkBrowser(ctx, &checks, m.StateDir)
	a.checkUpdates(&checks)
	checkMCP(&checks, m)
	checkWorkspace(&checks, m.StateDir)

	return a.reportCheckups(checks, asJSON)
}

func (a *app) reportCheckups(checks checkups, asJSON bool) (err error) {
	report := struct {
		OK      bool     `json:"ok"`
		Version string   `json:"version"`
		Checks  checkups `json:"checks"`
	}{!slices.ContainsFunc(checks, func(c checkup) bool { return !c.OK }), a.versionName(), checks}
	if asJSON {
		err = printJSON(a.Out, report)
	} else {
		err = a.printCheckups(checks)
	}
	if err == nil && !report.OK {
		return errRefused
	}
	return err
}

// checkSite reports whether the site has a hook at all. An agent that the person has left out is no fault, unless
// every agent is required to have one.
func checkSite(ctx context.Context, m setup.Machine, checks *checkups, site install.Site, own install.Hook, required bool) bool {
	name, status := site.Agent.Name, site.Status(m.Host)
	repair := "run `beam agent install " + name + "`"
	for _, problem := range status.Problems {
		checks.fail(name, problem.Cause, problem.Fix)
	}
	if status.State == install.NotInstalled && required {
		checks.fail(name, "not guarded, though automatic setup is on", repair)
	} else if status.State == install.NotInstalled {
		checks.pass(name, "not guarded; to change that, "+repair)
	}
	if status.Hook == "" {
		return false
	}
	for _, file := range status.NotChecked {
		checks.fail(name, "not checked: "+file, "correct that file")
	}
	if status.State == install.Installed {
		checks.pass(name, describeScope(status)+" in "+status.File+"; last fired: "+lastFired(status))
		if status.Trust != "" {
			checks.pass(name, "trust: "+status.Trust)
		}
	}
	if _, err := os.Stat(status.Hook); err != nil || own.Path == "" {
		return true // Either has been reported.
	}
	// An agent may run doctor, so doctor starts no program that is not Beam's own.
	hook := install.Hook{Path: status.Hook, StateDir: status.StateDir}
	if err := own.Matches(hook); err != nil {
		checks.fail(name, err.Error(), repair)
		return true
	}
	switch answer, err := m.SendSample(ctx, site, hook); {
	case err != nil:
		checks.fail(name, err.Error(), reinstall)
	case answer.Complaint != "":
		checks.fail(name, answer.Complaint, "make "+hook.StateDir+" a folder that you can write to")
	case answer.Refusal == "":
		checks.pass(name, "a sample call was "+samplePasses)
	default:
		checks.pass(name, "a sample call was stopped by `"+site.Command(m.Host, hook)+"`")
	}
	return true
}

func checkState(ctx context.Context, m setup.Machine, checks *checkups) {
	for _, dir := range install.StateDirs(m.Host) {
		if dir != m.StateDir {
			checks.fail("folder", "hooks use "+dir+", but this command uses "+m.StateDir+", so it sees neither their log nor their settings",
				"set "+homeVariable+" to "+dir+", or run `beam setup` to move the hooks")
		}
	}
	err := os.MkdirAll(m.StateDir, 0o700)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(m.StateDir, ".doctor-*"); err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
	}
	if checks.add("folder", m.StateDir+" is writable", err, "make it a folder that you can write to"); err != nil {
		return
	}
	if err := approval.Folder(m.StateDir).Newer(); err != nil {
		checks.fail("approvals", err.Error(), "run `beam update`; until then it is kept, and passed over")
	}
	_, err = takeIn(ctx, m.StateDir)
	checks.add("log", store.Path(m.StateDir)+" takes in the journal", err, "take that step; calls are guarded meanwhile")
}

func (c *checkups) addSettings(s settings.Settings) {
	for _, problem := range s.Problems {
		c.fail("settings", problem.String(), "correct it; `beam config show` gives what applies meanwhile")
	}
	if len(s.Problems) == 0 {
		c.pass("settings", "every layer can be read")
	}
	before, rules := len(*c), s.Gate().Policy
	for _, file := range rules.Files {
		for _, problem := range file.Problems {
			c.fail("policy", problem.String(), "correct it, then run `beam policy check`")
		}
	}
	if len(*c) == before {
		c.pass("policy", "mode "+rules.Mode+", preset "+rules.Preset)
	}
}

// checkKeychain says where each key is, or with none where one would go.
func (a *app) checkKeychain(ctx context.Context, checks *checkups) {
	before := len(*checks)
	a.checkKeys(ctx, checks)
	a.checkJudges(checks)
	keychain, err := a.keyStore()
	if err != nil || len(*checks) > before {
		return
	}
	switch place, err := keychain.Where(ctx); {
	case err != nil:
		checks.pass("keys", "there are none, and none can be stored now: "+err.Error())
	case place == keys.InFile:
		checks.pass("keys", "there are none; this machine has no keychain, so they would go in "+keychain.Describe(place))
	default:
		checks.pass("keys", "there are none; they would go in "+keychain.Describe(place))
	}
}

func (a *app) printCheckups(checks checkups) error {
	var page bytes.Buffer
	const margin = len("ok    ") + labelWidth - 2
	for _, c := range checks {
		mark := a.paint(green, "ok  ")
		if !c.OK {
			mark = a.paint(red, "FAIL")
		}
		fmt.Fprintf(&page, "%s  %-*s%s\n", mark, labelWidth-2, c.Subject, a.hang(margin, normal, c.Detail))
		if !c.OK {
			fmt.Fprintln(&page, strings.Repeat(" ", margin)+a.hang(margin, yellow, "Fix: "+c.Fix))
		}
	}
	_, err := page.WriteTo(a.Out)
	return err
}
