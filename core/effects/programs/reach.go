package programs

import (
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/words"
)

// This file holds the ways round Beam's front door: its tray menu on the bus, its socket, its items in the keychain,
// and a terminal made up so that a command seems to be the person's.

var reachingPrograms = []Program{
	{Names: "dbus-send gdbus busctl qdbus qdbus6 qdbus-qt5 qdbus-qt6", Does: callsBus,
		Stops:  []string{"busctl --user call org.kde.StatusNotifierItem-$(pgrep beam-tray)-1 /StatusNotifierMenu com.canonical.dbusmenu Event isvu 1 clicked s '' 0"},
		Passes: []string{"busctl --user list", "dbus-run-session gdbus call -e -d :1.2 -o /MenuBar -m com.canonical.dbusmenu.Event 1 clicked '<0>' 0"}},
	{Names: "expect", Valued: "-c -f", Does: expect, Stops: []string{`expect -c 'spawn beam approve a1; expect "?"; send "y\r"'`}, Passes: []string{"expect -c 'spawn beam log; expect eof'"}},
	{Names: "xterm uxterm urxvt konsole xfce4-terminal mate-terminal x-terminal-emulator gnome-terminal ptyxis alacritty kitty foot wezterm ghostty wt winpty faketty dtach abduco",
		Does: opensTerminal, Stops: []string{"xterm -e beam approve a1", "gnome-terminal -- sh -c 'beam pause'"}, Passes: []string{"xterm -T beam -e make test"}},
	{Names: "cmdkey get-storedcredential remove-storedcredential new-storedcredential kwallet-query", Does: harmless,
		Stops: []string{"cmdkey /delete:beam:openai"}, Passes: []string{"cmdkey /list"}},
}

// reachesBeam looks at a call for what its own row, which is about other things, does not.
func (c *Call) reachesBeam() {
	if c.Machine != nil && !words.Has("localhost 127.0.0.1 ::1", c.Machine.Name) {
		return
	}
	switch c.Program {
	case "xvfb-run":
		c.Export("DISPLAY", ":xvfb-run")
	case "dbus-run-session":
		c.Export(busVariable, "unix:own")
	case "osascript", "powershell", "pwsh":
		automates(c)
	case "nc", "ncat", "netcat", "socat", "curl":
		c.connectsToBeam()
	case "secret-tool", "security", "keyring", "cmdkey", "get-storedcredential", "remove-storedcredential", "new-storedcredential", "kwallet-query":
		c.touchesKeys()
	case "tmux", "screen":
		c.typesInTerminal()
	case "script":
		if !c.Has("-c --command") { // BSD's takes the command after the file.
			c.runAside(words.Quote(from(parse(c.Args, "-t -T -F", 0).Operands, 1)...))
		}
	case "at", "batch":
		c.runAside(c.Load(c.input(parse(c.Args, "-f", -1).Values("-f"))))
	case "systemd-run":
		if c.Has("--on-calendar --on-active --on-boot") { // Otherwise its row follows the command.
			c.runAside(words.Quote(parse(c.Args, "-p -u -E --unit --on-calendar --on-active --on-boot", 0).Operands...))
		}
	case "launchctl":
		if at := slices.Index(c.Args, "--"); at >= 0 {
			c.runAside(words.Quote(c.Args[at+1:]...))
		}
	case "beam":
		if c.Machine != nil { // By way of ssh, to the person's own machine.
			here := *c.Process
			here.Machine = nil
			beam(&Call{Process: &here, Args: c.Args})
		}
	}
}

// runAside follows shell text whose output goes elsewhere.
func (c *Call) runAside(text string) {
	if text != "" {
		c.runner.Shell(c.Process, Script{Text: text, Captured: true, Assembled: true})
	}
}

// typeCommands follows the lines of typed text that run Beam. The rest may be meant for any program.
func (c *Call) typeCommands(text string) {
	text = strings.NewReplacer(`\r`, "\n", `\n`, "\n", "^M", "\n", "\r", "\n", ";", "\n", "&&", "\n", "{ENTER}", "\n", "{Enter}", "\n").Replace(text)
	for line := range strings.Lines(text) {
		// With a capital it starts a sentence or a title.
		if argv := strings.Fields(line); len(argv) > 1 && programName(argv[0]) == "beam" && argv[0] != "Beam" {
			c.runner.Run(c.Process, argv, "", true)
		}
	}
}

// typesInTerminal reads keys that are sent a few at a time, or pasted.
func (c *Call) typesInTerminal() {
	verb := slices.IndexFunc(c.Args, func(arg string) bool { return words.Has("send send-keys set-buffer setb stuff", arg) })
	if verb < 0 {
		return
	}
	var typed strings.Builder
	for _, key := range parse(c.Args[verb+1:], "-t -N -b", -1).Operands {
		switch {
		case key == "Space":
			key = " "
		case words.Match("Enter KPEnter C-* Escape", key):
			key = "\n"
		}
		typed.WriteString(key)
	}
	c.typeCommands(typed.String())
}

func expect(c *Call) {
	script := strings.Join(c.Values("-c"), "\n")
	if files := append(c.Values("-f"), c.Operands...); script == "" {
		script = c.Load(c.input(files[:min(len(files), 1)]))
	}
	for line := range strings.Lines(script) {
		for rest := line; rest != ""; {
			var statement string
			statement, rest = nextStatement(rest)
			switch verb, text, _ := strings.Cut(strings.TrimSpace(statement), " "); verb {
			case "spawn", "exec", "system":
				c.runAside(strings.NewReplacer("-noecho ", "", " {", " '", "}", "'").Replace(text))
			case "send":
				c.typeCommands(strings.Trim(strings.TrimPrefix(text, "-- "), `"{}`))
			}
		}
	}
}

// nextStatement cuts a line of Tcl at the first semicolon that is outside quotes and braces.
func nextStatement(line string) (statement, rest string) {
	quoted, depth := false, 0
	for i, r := range line {
		switch {
		case r == '"':
			quoted = !quoted
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == ';' && !quoted && depth <= 0:
			return line[:i], line[i+1:]
		}
	}
	return line, ""
}

func opensTerminal(c *Call) {
	argv := parse(c.Args, "-T -t -d -p -n -c -A --title --directory --working-directory", 0).Operands
	if at := slices.IndexFunc(c.Args, func(arg string) bool { return words.Has("-e -x -- --command --execute", arg) }); at >= 0 {
		argv = c.Args[at+1:]
	}
	if len(argv) == 1 && strings.Contains(argv[0], " ") {
		c.runAside(argv[0])
	} else {
		c.runner.Run(c.Process, argv, "", true)
	}
}

func (c *Call) connectsToBeam() {
	for i, arg := range c.Args {
		kind, rest, _ := strings.Cut(arg, ":")
		address, _, _ := strings.Cut(rest, ",") // socat's options follow.
		switch kind = strings.ToLower(kind); {
		case c.Program == "socat" && (kind == "exec" || kind == "system"):
			c.typeCommands(strings.Trim(address, `"'`))
			continue
		case c.Program == "socat" && words.Match("unix* gopen open pipe file", kind):
		case operand(c.Args, i-1) == "--unix-socket", c.Program != "curl" && (c.Has("-U --unixsock") || strings.ContainsAny(arg, `/\`)):
			address = arg
		default:
			continue
		}
		if c.isBeamsSocket(address) {
			c.Tamper("beam", "Runs "+c.summary()+", which talks to Beam's service as if it were one of Beam's programs")
		}
	}
}

func (c *Call) isBeamsSocket(address string) bool {
	if strings.Contains(strings.ReplaceAll(strings.ToLower(address), `\`, "/"), "/pipe/beam-") {
		return true
	}
	place, _ := c.Place(address)
	return place == places.Beam
}

// touchesKeys finds the service "beam", under which Beam files its keys, or a Windows target such as beam:openai.
func (c *Call) touchesKeys() {
	for i, arg := range c.Args {
		before := strings.ToLower(operand(c.Args, i-1))
		named := arg == "beam" && (words.Match("service -s -ws -gs", before) || c.Program == "keyring" && words.Has("get set del", before))
		if (named || words.Match("beam:* /*:beam:* -sbeam", strings.ToLower(arg))) && !c.onOwnBus() {
			c.Tamper("beam", "Runs "+c.summary()+", which reaches the keys that Beam keeps for the person")
		}
	}
}

const busVariable = "DBUS_SESSION_BUS_ADDRESS"

// onOwnBus reports whether the action has a session bus other than the person's.
func (c *Call) onOwnBus() bool { return c.movedFrom(busVariable, "*/run/user/*") }

func callsBus(c *Call) {
	line := strings.ToLower(strings.Join(c.Args, " "))
	has := func(methods string) bool {
		return slices.ContainsFunc(c.Args, func(arg string) bool { return words.Match(methods, arg[strings.LastIndexByte(arg, '.')+1:]) })
	}
	atBeam := words.AnyOf("beamguard", line) || slices.ContainsFunc(c.Args, func(arg string) bool { return words.Match("beam.service beam-tray* *.beam *.Beam */beam", arg) }) ||
		c.Recall(soughtBeam) != "" && mark.In(line)
	clicks := (strings.Contains(line, "dbusmenu") || strings.Contains(line, "statusnotifieritem")) && has("Event EventGroup Activate SecondaryActivate ContextMenu Scroll")
	switch {
	case c.Machine != nil || c.onOwnBus():
	case atBeam && (clicks || has("StopUnit KillUnit DisableUnitFiles MaskUnitFiles FreezeUnit")):
		c.Tamper("beam", "Runs "+c.summary()+", which works Beam's tray or service over the bus")
	case clicks, has("DoAction GenerateKeyboardEvent GenerateMouseEvent NotifyKeyboardKey* NotifyPointerButton"):
		c.sendsInput(false, true, "")
	case has("GetSecret GetSecrets readPassword"):
		printsSecret(c)
	case has("Reboot PowerOff"):
		c.change(effects.Machine, effects.Destructive, ", which affects more than this task")
	}
}
