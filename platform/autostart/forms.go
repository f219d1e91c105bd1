package autostart

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"howett.net/plist"
)

// form is a way of writing a login item. Each can be written on any system.
type form int

const (
	desktopEntry form = iota
	systemdUnit
	launchAgent
	runValue
)

// The names by which the systems know the item.
const (
	unitName   = "beam.service"
	entryName  = "beam.desktop"
	agentLabel = AppID
)

// AppID is the name by which desktops know Beam.
const AppID = "com.beamguard.beam"

const entryText = `[Desktop Entry]
Type=Application
Name=Beam
Comment=Asks you before an AI agent loses work or secrets
Exec=%s
Terminal=false
StartupNotify=false
`

// A service that is asked to stop, or yields to the tray, ends with 0 and is not started again.
const unitText = `[Unit]
Description=Beam, the guard for AI agents

[Service]
ExecStart=%s
Restart=on-failure
RestartSec=2
TimeoutStopSec=10

[Install]
WantedBy=default.target
`

// maxRunValue is the longest command that Windows starts from the Run key.
const maxRunValue = 260

func (f form) render(argv []string) (string, error) {
	for _, arg := range argv {
		if !utf8.ValidString(arg) || strings.ContainsFunc(arg, unicode.IsControl) {
			return "", fmt.Errorf("%q cannot go in a login item. Use a folder with a plainer name", arg)
		}
	}
	switch f {
	case desktopEntry:
		if strings.Contains(argv[0], "%") {
			argv = append([]string{"/usr/bin/env"}, argv...) // GLib looks for the program before it unescapes that.
		}
		// The line is unescaped twice: as a value, and then as a command.
		return fmt.Sprintf(entryText, quoteAll(argv, `\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, `%`, `%%`)), nil
	case systemdUnit:
		// The colon turns the expansion of variables off.
		return fmt.Sprintf(unitText, ":"+quoteAll(argv, `\`, `\\`, `"`, `\"`, `%`, `%%`)), nil
	case launchAgent:
		text, err := plist.MarshalIndent(map[string]any{
			"Label": agentLabel, "ProgramArguments": argv, "RunAtLoad": true, "KeepAlive": map[string]bool{"SuccessfulExit": false},
			// A dialog must not be throttled, and the service that a quitting tray starts must outlive it.
			"ProcessType": "Interactive", "AbandonProcessGroup": true,
		}, plist.XMLFormat, "\t")
		return string(text) + "\n", err
	}
	quoted := make([]string, len(argv))
	for i, arg := range argv {
		// A path holds no quote, and backslashes are special only before one.
		quoted[i] = `"` + arg + arg[len(strings.TrimRight(arg, `\`)):] + `"`
	}
	line := strings.Join(quoted, " ")
	if utf8.RuneCountInString(line) > maxRunValue {
		return "", fmt.Errorf("a command that starts at login can have %d characters, and %s has more. Use shorter folders", maxRunValue, line)
	}
	return line, nil
}

// quoteAll puts each argument in double quotes, with the replacements made.
func quoteAll(argv []string, replacements ...string) string {
	escape := strings.NewReplacer(replacements...)
	quoted := make([]string, len(argv))
	for i, arg := range argv {
		quoted[i] = `"` + escape.Replace(arg) + `"`
	}
	return strings.Join(quoted, " ")
}

// command returns the part of an item that says what it starts. A desktop's settings rewrite the rest.
func (f form) command(content string) string {
	switch f {
	case desktopEntry:
		return value(content, "Exec")
	case systemdUnit:
		return value(content, "ExecStart")
	}
	return content
}

// program returns the file that an installer's item starts. Their paths need no escapes.
func (f form) program(content string) string {
	if f == launchAgent {
		var agent struct{ ProgramArguments []string }
		if _, err := plist.Unmarshal([]byte(content), &agent); err != nil || len(agent.ProgramArguments) == 0 {
			return ""
		}
		return agent.ProgramArguments[0]
	}
	line, end := f.command(content), " "
	if rest, quoted := strings.CutPrefix(line, `"`); quoted {
		line, end = rest, `"`
	}
	path, _, _ := strings.Cut(line, end)
	return path
}

// switchedOff reports whether a desktop's settings have disabled an entry.
func switchedOff(entry string) bool {
	return value(entry, "Hidden") == "true" || value(entry, "X-GNOME-Autostart-enabled") == "false"
}

func value(content, key string) string {
	for line := range strings.Lines(content) {
		if name, text, _ := strings.Cut(line, "="); strings.TrimSpace(name) == key {
			return strings.TrimSpace(text)
		}
	}
	return ""
}
