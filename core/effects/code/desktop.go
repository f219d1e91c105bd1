package code

import (
	"strings"

	"github.com/beamguard/beam/core/words"
)

// desktopLibrary is the table of functions, in Python and JavaScript, that click and type, make up a terminal, or use
// the keychain. Each is followed as the command line that does the same. modules lists the language's
// libraries that click and type.
func desktopLibrary(name, modules string) row {
	const (
		pressing = "click doubleClick tripleClick rightClick leftClick mouseDown dragTo press hotkey keyDown write typewrite send press_and_release " +
			"send_keys double_click mouseClick mouseToggle keyTap keyToggle typeString typeStringDelayed type pressKey pressButton Controller"
		finding = "getWindowsWithTitle"
	)
	module, _, _ := strings.Cut(strings.TrimPrefix(name, "@"), ".")
	function := name[strings.LastIndexByte(name, '.')+1:]
	if strings.HasSuffix(module, "/nut-js") || strings.HasSuffix(module, "/robotjs") {
		_, module, _ = strings.Cut(module, "/")
	}
	switch drives := words.Has(modules, module) && name != module; {
	case drives && words.Has(pressing, function):
		return twin(module, function)
	case drives && words.Has(finding, function):
		return twin(module, "window")
	}
	switch name {
	case "keyring.get_password", "keyring.get_credential", "keytar.getPassword", "keytar.findPassword", "keytar.findCredentials":
		return twin("keyring", "get")
	case "keyring.set_password", "keytar.setPassword":
		return twin("keyring", "set")
	case "keyring.delete_password", "keytar.deletePassword":
		return twin("keyring", "del")
	case "pexpect.spawn", "pexpect.spawnu", "pexpect.run", "pexpect.popen_spawn.PopenSpawn", "ptyprocess.PtyProcess.spawn", "node-pty.spawn":
		return row{run: spawnInTerminal}
	case "asyncio.open_unix_connection":
		return twin("nc", "-U")
	}
	return row{}
}

// twin is a function that does what a program would with the same arguments, after a verb.
func twin(program, verb string) row {
	return row{run: func(r *reader, c *call) value {
		argv := []string{program, verb}
		for _, arg := range c.args {
			if arg.isText() {
				argv = append(argv, r.text(arg))
			}
		}
		return str(r.host.Exec(argv, "", ""))
	}}
}

// spawnInTerminal takes a command line, or a program and a list of its arguments.
func spawnInTerminal(r *reader, c *call) value {
	r.start(r.newCommand(c, c.args, c.arg(0).kind != kList && c.arg(1).kind != kList))
	return anything()
}

// newAnySocket is newSocket, for languages whose sockets may lead to a path.
func newAnySocket(r *reader, c *call) value {
	if path := c.option("path").or(c.arg(0)); r.lang == JavaScript && path.isText() && isSocketPath(r.text(path)) {
		r.host.Exec([]string{"nc", "-U", r.text(path)}, "", "")
		return anything()
	}
	socket := newSocket(r, c)
	s := socket.stream
	overNetwork := s.send
	s.send = func(text string) string {
		if address := strings.TrimPrefix(s.address, "localhost:"); isSocketPath(address) {
			return r.host.Exec([]string{"nc", "-U", address}, "", "")
		}
		return overNetwork(text)
	}
	return socket
}

func isSocketPath(address string) bool { return strings.ContainsAny(address, `/\`) }
