package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/hub"
	"github.com/beamguard/beam/app/run/relay"
	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/mdm"
)

// hubWish reads BEAM_PORT and BEAM_EXTENSION_ID.
func hubWish() (wish hub.Wish, err error) {
	if text := strings.TrimSpace(os.Getenv("BEAM_PORT")); text != "" {
		if wish.Port, err = strconv.Atoi(text); err != nil || wish.Port < 1 || wish.Port > 65535 {
			return wish, fmt.Errorf("BEAM_PORT must be a port from 1 to 65535, not %.40q", text)
		}
	}
	wish.ExtensionID = strings.TrimSpace(os.Getenv("BEAM_EXTENSION_ID"))
	if err := mdm.CheckExtensionID(mdm.Environment, mdm.Value(wish.ExtensionID)); err != nil {
		return wish, fmt.Errorf("BEAM_EXTENSION_ID: %w", err)
	}
	return wish, nil
}

// openHub starts the service and opens its hub, as far as that is needed.
func (a *app) openHub(ctx context.Context) (hub.Client, error) {
	stateDir, dirErr := a.stateDir()
	wish, err := hubWish()
	if err = errors.Join(dirErr, err); err != nil {
		return hub.Client{}, err
	}
	if relay.Inside(stateDir) {
		return hub.Client{}, errors.New("the browser is outside the sandbox of `beam run`, and cannot be driven from within it")
	}
	status, err := client.OpenHub(ctx, stateDir, wish.Port, wish.ExtensionID)
	if err != nil || status.Replaced || status.Version != a.versionName() {
		if _, err := service.Connect(ctx, stateDir, a.versionName()); err != nil {
			return hub.Client{}, fmt.Errorf("the hub is part of Beam's service, which cannot be reached: %w", err)
		}
		status, err = client.OpenHub(ctx, stateDir, wish.Port, wish.ExtensionID)
	}
	return hub.Client{Folder: hub.Folder(stateDir), Port: status.HubPort}, err
}

func newExtension(a *app, prefix string) *cobra.Command {
	var dataDirs []string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "extension",
		Short: "Set up the browser: copy the extension to a folder that stays put, and let it pair with Beam",
		Long: `Copy the extension to a folder that stays put, print that folder, and register Beam with Chrome,
Chromium, Edge and Brave, so that the extension can pair with the hub. Run it again after an update.`,
		Example:     examplesOf(prefix+"extension", "", "&& beam reloadext", "--user-data-dir ~/work-chrome"),
		Annotations: agentMayRun(true),
		Args:        noArguments,
		RunE:        func(cmd *cobra.Command, _ []string) error { return a.runExtension(cmd.Context(), dataDirs, asJSON) },
	}
	cmd.Flags().StringArrayVar(&dataDirs, "user-data-dir", nil, "also register with a browser that is started with --user-data-dir=`DIR`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) runExtension(ctx context.Context, dataDirs []string, asJSON bool) error {
	m, machineErr := a.machine()
	s, settingsErr := a.settings()
	wish, err := hubWish()
	for i := 0; i < len(dataDirs) && err == nil; i++ {
		dataDirs[i], err = filepath.Abs(dataDirs[i])
	}
	if err = errors.Join(machineErr, settingsErr, err); err != nil {
		return err
	}
	// The settings of another folder, or another extension, would take the browser out of the guard's sight.
	folder, id := hub.Folder(m.StateDir), hub.ExtensionID(s, wish.ExtensionID)
	if len(stateDirsOf(m)) > 1 || len(a.set) > 0 || id != hub.ExtensionID(s, "") {
		if err := a.consent(m, "The extension "+id+" will follow the settings in "+m.StateDir+", which is not how your agents are set up.", false); err != nil {
			return err
		}
	}
	if _, err := a.openHub(ctx); err != nil {
		return err
	}
	if err := folder.CopyExtension(); err != nil {
		return err
	}
	browsers, err := folder.Register(id, dataDirs...)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(a.Out, struct {
			Folder   string   `json:"folder"`
			ID       string   `json:"id"`
			Browsers []string `json:"browsers"`
		}{folder.Extension(), id, browsers})
	}
	fmt.Fprintln(a.Out, plain.Line(folder.Extension()))
	a.note("Registered with %s.", english.OxfordWordSeries(browsers, "and"))
	a.note("The first time: open chrome://extensions, turn on Developer mode, choose Load unpacked, and pick that folder.")
	a.note("After an update: run `beam reloadext`. To check it: `beam tabs`.")
	return nil
}

func newServer(a *app, prefix string) *cobra.Command {
	var stop, asJSON bool
	cmd := &cobra.Command{
		Use:   "server",
		Short: "Open the hub and show its state, or close it",
		Long: `Open the hub that joins Beam to the extension, and show its state. Any browser command opens it too.
It listens on 127.0.0.1:8777, or on BEAM_PORT. Closing it leaves the guard running.`,
		Example:     examplesOf(prefix+"server", "", "--stop"),
		Annotations: agentMayRun(true),
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if stop {
				return a.closeHub(asJSON)
			}
			return a.showHub(cmd.Context(), asJSON)
		},
	}
	cmd.Flags().BoolVar(&stop, "stop", false, "close the hub until the next browser command")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) closeHub(asJSON bool) error {
	stateDir, err := a.stateDir()
	if err != nil {
		return err
	}
	c, err := client.Dial(stateDir)
	if errors.Is(err, client.ErrNotRunning) {
		err = hub.Folder(stateDir).KeepClosed()
	} else if err == nil {
		err = c.CloseHub()
	}
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(a.Out, hub.State{Version: a.versionName()})
	}
	a.note("The hub is closed, and the guard goes on. The next browser command opens it again.")
	return nil
}

func (a *app) showHub(ctx context.Context, asJSON bool) error {
	c, err := a.openHub(ctx)
	if err != nil {
		return err
	}
	state, err := c.State(ctx)
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(a.Out, state)
	}
	a.field(a.Out, "Hub", normal, "127.0.0.1:"+strconv.Itoa(state.Port))
	if state.Connected {
		a.field(a.Out, "Extension", green, "connected, version "+state.Extension)
	}
	a.field(a.Out, "Extension", yellow, state.Problem)
	for _, session := range state.Sessions {
		a.field(a.Out, "Session", normal, strings.TrimSpace(session.Name+" "+session.Site))
	}
	return nil
}

func newBrowserHost(a *app) *cobra.Command {
	return &cobra.Command{
		Use:         "host",
		Short:       "Pair the extension with the hub; the browser runs this",
		Example:     "  beam browser host --home ~/.beam",
		Hidden:      true,
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			stateDir, err := a.stateDir()
			if err != nil {
				return err
			}
			return hub.Folder(stateDir).ServeHost(cmd.Context(), a.In, a.Out)
		},
	}
}

// checkBrowser says nothing to someone who has never used the browser, and opens no hub.
func (a *app) checkBrowser(ctx context.Context, checks *checkups, stateDir string) {
	folder := hub.Folder(stateDir)
	if !folder.Used() {
		return
	}
	browsers := folder.Registered()
	if len(browsers) == 0 {
		checks.fail("browser", "no browser is set up to reach the hub", "run `beam extension`")
		return
	}
	checks.pass("browser", "the extension can pair in "+english.OxfordWordSeries(browsers, "and"))
	if folder.ExtensionIsStale() {
		checks.fail("browser", folder.Extension()+" is not this version's extension", "run `beam extension && beam reloadext`")
	}
	status, _ := service.Inspect(stateDir) // The service has a check of its own.
	if status.HubPort == 0 {
		checks.pass("browser", "the hub is closed; any browser command opens it")
		return
	}
	// A browser that is not running is no fault.
	state, err := hub.Client{Folder: folder, Port: status.HubPort}.State(ctx)
	detail := state.Problem
	if state.Connected {
		detail = "the extension is connected to the hub on port " + strconv.Itoa(state.Port)
	}
	checks.add("browser", detail, err, "run `beam service restart`")
}
