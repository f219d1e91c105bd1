package powershell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/console"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

// This file holds the cmdlets that run code or start programs.

// code returns the block that a parameter's text is.
func (c *call) code(name string) *node {
	return c.compile(c.Code(strings.Join(c.texts(items(c.get(name))), "\n")))
}

func invokeCommand(c *call) {
	body, args := c.get("scriptblock"), positional(items(c.get("argumentlist")))
	if body == nil {
		body = c.get("expression")
	}
	here := c.Process
	if host := cmp.Or(c.str("computername"), c.str("hostname"), c.str("session")); host != "" {
		c.Process = c.Enter(world.Machine{Name: host, System: effects.Server}, "")
	}
	if block, ok := body.(*node); ok {
		c.call(block, args, c.input)
	}
	c.Process = here
}

func startProcess(c *call) {
	line := strings.Join(c.texts(slices.Concat(items(c.get("argumentlist")), items(c.get("args")), c.rest)), " ")
	if strings.Contains(c.str("filepath"), "://") { // It opens in the browser.
		c.Request(world.Request{URL: c.str("filepath")})
		return
	}
	dir := c.Dir
	if c.get("workingdirectory") != nil {
		c.Chdir(c.WindowsPath(c.str("workingdirectory")))
	}
	out := c.Start(append([]string{cmp.Or(c.str("filepath"), unknown)}, console.Fields(line, true)...), "", true).Out
	if c.Dir = dir; c.on("nonewwindow") && c.get("redirectstandardoutput") == nil {
		c.Print(out)
	}
	for _, path := range c.files("redirectstandardoutput") {
		c.Write(path, out, world.Replace)
	}
	c.emit(unknown)
}

// invokeItem opens files as a double click does, which runs those that are programs.
func invokeItem(c *call) {
	for _, path := range c.files("path") {
		if words.Match("*.bat *.cmd *.exe *.msi", strings.ToLower(path)) {
			c.Start([]string{c.Absolute(path)}, "", true)
		}
	}
}

// loadCode compiles or loads .NET code, which is not read. Only where it came from is judged.
func loadCode(c *call) {
	c.Evaluate(c.str("source") + c.str("typedefinition") + c.str("memberdefinition"))
	for _, path := range append(c.files("path"), c.paths(c.get("source"), false)...) {
		c.Evaluate(c.Content(path))
	}
}

func importModule(c *call) {
	if path := c.WindowsPath(c.str("name")); words.Match("*.psm1 *.ps1", strings.ToLower(path)) {
		c.script(path, true, nil, nil)
	}
}
