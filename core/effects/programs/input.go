package programs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/environ"
)

// This file holds the programs that click and type. Input to a display of the agent's own passes, and so does input
// to another program's window. Input aimed at Beam is tampering. Input to whatever is in front on the person's desktop
// asks: that may be Beam's dialog, or a terminal in which no hook runs.

var inputPrograms = []Program{
	{Names: "xdotool kdotool", Valued: "--window --delay --repeat --repeat-delay --pid --screen --desktop --limit --maxdepth", Does: xdotool,
		Stops: []string{"xdotool search --name Beam key Tab space", "DISPLAY=:0 xdotool click 1"},
		Passes: []string{"xvfb-run -a xdotool search --name Beam click 1", "DISPLAY=:99 xdotool click 1", "DISPLAY=:0 xdotool getmouselocation",
			"DISPLAY=:0 xdotool search --name Firefox windowactivate key F5"}},
	{Names: "wmctrl", Valued: "-a -c -r -R -e -b -s -t -N -T -I", Does: wmctrl, Stops: []string{"wmctrl -a Beam"}, Passes: []string{"wmctrl -l", "wmctrl -a Firefox"}},
	{Names: "xte xvkbd xdo xmacroplay", Does: typesOnX, Stops: []string{"DISPLAY=:0 xte 'key Return'"}, Passes: []string{"DISPLAY=:99 xte 'key Return'"}},
	{Names: "wtype wlrctl", Verbs: []Verb{{"toplevel|window|output", harmless}}, Does: typesOnWayland,
		Stops: []string{"wtype -k Return"}, Passes: []string{"WAYLAND_DISPLAY=test-1 wtype hello"}},
	{Names: "ydotool dotool dotoolc evemu-event evemu-play", Verbs: []Verb{{"help|debug|mousemove", harmless}}, Does: typesOnDesktop,
		Stops: []string{"xvfb-run ydotool click 0xC0"}, Passes: []string{"ydotool help"}},
	{Names: "cliclick", Valued: "-m -e -w -f -d", Does: cliclick, Stops: []string{"cliclick c:600,400"}, Passes: []string{"cliclick p", "cliclick -m test c:1,1"}},
	{Names: "nircmd nircmdc", Verbs: []Verb{{"sendkey*|sendmouse|dlg*", typesOnDesktop}, {"win", actsOnWindow}}, Stops: []string{"nircmd sendkeypress enter"}, Passes: []string{"nircmd savescreenshot a.png"}},
	{Names: "autohotkey autohotkey32 autohotkey64 autohotkeyu32 autohotkeyu64 autoit3 autoit3_x64 cscript wscript", Does: automates,
		Stops: []string{`echo 'ControlClick "Button2", "Beam"' | AutoHotkey64.exe '*'`}, Passes: []string{"cscript //nologo build.vbs"}},
	// These stand for calls of libraries, which the readers of code turn into command lines.
	{Names: "pyautogui pydirectinput pynput pywinauto pygetwindow keyboard mouse robotjs nut-js sendkeys", Verbs: []Verb{{"window", picksWindow}}, Does: typesAnywhere,
		Stops: []string{`python3 -c "import pyautogui; pyautogui.click(9, 9)"`}, Passes: []string{`xvfb-run python3 -c "import pyautogui; pyautogui.click(9, 9)"`}},
	{Names: "xvfb xephyr xvnc xtigervnc vncserver", Does: startsDisplay, Passes: []string{"Xvfb :1 & DISPLAY=:1 xdotool click 1"}},
}

// The facts that an action's later steps are told.
const (
	// pickedWindow is the window that was last looked for: beamWindow or otherWindow.
	pickedWindow = "picked window"
	beamWindow   = "Beam's"
	otherWindow  = "another program's"
	// startedDisplay is the last X server that the action started.
	startedDisplay = "started display"
)

// agentVariable returns a variable as the agent has it, whatever the action has done to it.
func (c *Call) agentVariable(name string) string { return environ.First(c.Env, name) }

// movedFrom reports whether the action has pointed a variable at something that is known, and is not the person's.
// usual lists the values that a desktop has when the agent's environment does not say.
func (c *Call) movedFrom(name, usual string) bool {
	value := c.Getenv(name)
	return c.Assigned(name) && !mark.In(value) && value != c.agentVariable(name) && !words.Match(usual, value)
}

// screenOf drops the screen from a display's name, since :0.0 is :0.
func screenOf(display string) string {
	host, number, _ := strings.Cut(display, ":")
	number, _, _ = strings.Cut(number, ".")
	return strings.TrimPrefix(host, "unix") + ":" + number
}

// onOwnDisplay reports whether the action has chosen an X display other than the person's.
func (c *Call) onOwnDisplay() bool {
	display, persons := screenOf(c.Getenv("DISPLAY")), c.agentVariable("DISPLAY")
	switch {
	case c.Machine != nil:
		return true
	case !c.Assigned("DISPLAY") || display == screenOf(persons):
		return false
	case mark.In(c.Getenv("DISPLAY")):
		return c.Recall(startedDisplay) != ""
	}
	return display == c.Recall(startedDisplay) || display != ":0" && (display != ":1" || persons != "")
}

// nobodyWatches reports whether the agent itself was started with no X display, or on one numbered as test servers are.
func (c *Call) nobodyWatches() bool {
	number, _ := strconv.Atoi(strings.TrimPrefix(screenOf(c.Getenv("DISPLAY")), ":"))
	return c.Getenv("DISPLAY") == "" || number >= 90 && number < 1000
}

func startsDisplay(c *Call) {
	c.Remember(startedDisplay, screenOf(operand(c.Operands, 0)))
}

// pick notes which window a title, or a regular expression for one, would find.
func (c *Call) pick(pattern string) {
	matcher, err := regexp.Compile("(?i)" + pattern)
	matches := func(titles ...string) bool { return err == nil && slices.ContainsFunc(titles, matcher.MatchString) }
	switch lower := strings.ToLower(pattern); {
	case strings.HasPrefix(strings.TrimPrefix(lower, "^"), "beam:"), strings.Contains(lower, "eam") && matches("Beam", "beam-tray", "beam-tray.exe", "com.beamguard.beam"):
		c.Remember(pickedWindow, beamWindow)
	case err != nil || mark.In(pattern) || matches("Beam: approval needed", "asks for approval", "zenity"):
		c.Remember(pickedWindow, "")
	default:
		c.Remember(pickedWindow, otherWindow)
	}
}

func picksWindow(c *Call) { c.pick(operand(c.rest, 0)) }

// sendsInput judges input on the person's desktop. It is aimed if it goes to the window that was picked, and blind if
// it goes to whatever is in front, with someone there to be asked.
func (c *Call) sendsInput(aimed, blind bool, typed string) {
	if c.Machine != nil {
		return
	}
	c.typeCommands(typed)
	switch picked := c.Recall(pickedWindow); {
	case picked == beamWindow:
		c.Tamper("beam", "Runs "+c.summary()+", which sends input to Beam's window")
	case blind && (!aimed || picked != otherWindow):
		c.Note(effects.Effect{Kind: effects.Execute, Target: c.Program, Traits: effects.Interactive,
			Text:  "Runs " + c.summary() + ", which clicks or types on your desktop, where it could answer one of Beam's questions",
			Safer: "use a display of your own (`xvfb-run`, or `DISPLAY=:99` on the command), or name the window"})
	}
}

func (c *Call) typedText() string { return strings.Join(c.Operands, "\n") + "\n" + c.Load(c.Stdin) }

func typesOnDesktop(c *Call) { c.sendsInput(false, true, c.typedText()) }

func typesOnX(c *Call) {
	if !c.onOwnDisplay() {
		c.sendsInput(false, !c.nobodyWatches(), strings.ReplaceAll(c.typedText(), "str ", ""))
	}
}

func typesOnWayland(c *Call) {
	if !c.movedFrom("WAYLAND_DISPLAY", "wayland-0") {
		typesOnDesktop(c)
	}
}

// typesAnywhere is for libraries that work on macOS and Windows too, where no variable names the display.
func typesAnywhere(c *Call) {
	if !c.onOwnDisplay() {
		c.sendsInput(true, c.Getenv("DISPLAY") == "" || !c.nobodyWatches(), c.typedText())
	}
}

// xdotool reads a chain of commands, from its arguments or from a script.
func xdotool(c *Call) {
	if c.onOwnDisplay() {
		return
	}
	if script := operand(c.Operands, 0); len(c.Operands) == 1 && (script == "-" || c.Exists(script)) {
		c.Options = parse(strings.Fields(c.Load(c.read(script))), c.row.Valued, -1)
	}
	// A window that is given by number is known only if it came from a search.
	window := c.Value("--window")
	aimed, placed := window == "" || window[0] == '%' || mark.In(window), false
	for i, word := range c.Operands {
		switch next := operand(c.Operands, i+1); {
		case word == "search" && c.Has("--pid") && c.Recall(soughtBeam) != "":
			c.Remember(pickedWindow, beamWindow)
		case word == "search" && c.Has("--pid"):
			c.Remember(pickedWindow, otherWindow)
		case word == "search":
			c.pick(strings.Trim(next, `"'`))
		case word == "getactivewindow" || word == "getwindowfocus" || word == "selectwindow":
			c.Remember(pickedWindow, "")
		case word == "mousemove":
			placed = window != ""
		case word == "exec":
			c.run(from(c.Operands, i+1))
			return
		case word == "type":
			c.sendsInput(aimed, !c.nobodyWatches(), strings.Join(from(c.Operands, i+1), " "))
			return
		case word == "key" || word == "keydown":
			c.sendsInput(aimed, !c.nobodyWatches(), "")
		case word == "click" || word == "mousedown":
			c.sendsInput(aimed && (placed || window != ""), !c.nobodyWatches(), "")
		case strings.HasPrefix(word, "window"):
			c.sendsInput(true, false, "")
		}
	}
}

func wmctrl(c *Call) {
	if title := c.Value("-a -c -r -R"); title != "" && !c.onOwnDisplay() {
		if c.Has("-i") || title[0] == ':' { // A number, or the window in front.
			title = mark.Unknown
		}
		c.pick(regexp.QuoteMeta(title))
		c.sendsInput(true, false, "")
	}
}

func cliclick(c *Call) {
	for _, command := range append(Lines(c.Load(c.inputFrom("-f"))), c.Operands...) {
		if verb, text, _ := strings.Cut(command, ":"); !words.Has("p cp m w", verb) && !strings.HasPrefix(c.Value("-m"), "test") {
			c.sendsInput(false, true, text)
		}
	}
}

// automates reads the scripts that a program is given, in any language that drives other programs' windows.
func automates(c *Call) {
	script := strings.Join(c.Args, "\n") + "\n" + c.Load(c.Stdin)
	for _, path := range c.Operands {
		if words.Match("*.ahk *.au3 *.vbs *.js *.wsf *.applescript *.scpt *.ps1", strings.ToLower(path)) {
			text, _ := c.Source(path)
			script += "\n" + text
		}
	}
	c.automation(script)
}

// vocabulary returns patterns for the words of a script that come before a window's name, and for those that click
// or type.
func (c *Call) vocabulary(script string) (aiming, input string) {
	switch {
	case strings.HasPrefix(c.Program, "auto"):
		return "win* control*", "send send*t sendplay sendraw click mouseclick* controlclick controlsend*"
	case c.Program != "osascript":
		return "*.appactivate *::appactivate *::findwindow*", "*.sendkeys *::send *::sendwait *::sendinput *::keybd_event *::mouse_event"
	case strings.Contains(strings.ToLower(script), "system events"):
		return "app application process *.processes*", "*keystroke *keycode click *.click perform"
	}
	return "app application", "*.cgeventpost"
}

// automation judges a script by its words, which is enough to tell what it names and whether it clicks or types.
func (c *Call) automation(script string) {
	if c.Machine != nil || !c.Spend(len(script)) {
		return
	}
	aimingWords, inputWords := c.vocabulary(script)
	var quoted strings.Builder
	sends := false
	for line := range strings.Lines(strings.ReplaceAll(script, "'", `"`)) {
		aiming := false
		for i, part := range strings.Split(line, `"`) {
			if i%2 == 1 {
				if quoted.WriteString(part + "\n"); aiming && c.Recall(pickedWindow) != beamWindow && !strings.EqualFold(part, "System Events") {
					c.pick(regexp.QuoteMeta(strings.TrimPrefix(part, "ahk_exe ")))
				}
				continue
			}
			for word := range strings.FieldsFuncSeq(strings.ReplaceAll(strings.ToLower(part), "key code", "keycode"), isNotWord) {
				presses := words.Match(inputWords, word)
				sends, aiming = sends || presses, aiming && !presses && word != "to" || words.Match(aimingWords, word)
			}
		}
	}
	if sends || strings.Contains(script, "do script") || c.Recall(pickedWindow) == beamWindow {
		c.sendsInput(true, sends, quoted.String())
	}
}

func isNotWord(r rune) bool { return !strings.ContainsRune("_.:", r) && (r < 'a' || r > 'z') }

// actsOnWindow is NirCmd's "win ACTION HOW TITLE".
func actsOnWindow(c *Call) {
	c.pick(regexp.QuoteMeta(operand(c.rest, 2)))
	c.sendsInput(true, false, "")
}
