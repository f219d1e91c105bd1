package powershell

import (
	"strings"

	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

// writer is a file that .NET has open. The write is judged once all its text is known: when it is closed, or else
// when the script ends.
type writer struct {
	path, text string
	mode       world.Mode
	closed     bool
}

func (sh *shell) close(w *writer) {
	if !w.closed {
		w.closed = true
		sh.Write(w.path, w.text, w.mode)
	}
}

func (c *call) open(mode world.Mode) {
	if stream, ok := c.get("literalpath").(*writer); ok {
		c.emit(stream)
		return
	}
	for _, path := range c.files("path") {
		w := &writer{path: c.Absolute(path), mode: mode}
		c.writers = append(c.writers, w)
		c.emit(w)
	}
}

func openWriter(c *call) {
	switch {
	case c.name == "file::openwrite":
		c.open(world.Edit)
	case c.name == "file::appendtext", c.name == "streamwriter::new" && truth(c.get("append")) == programs.Succeeds:
		c.open(world.Append)
	default:
		c.open(world.Replace)
	}
}

func openFile(c *call) {
	switch mode := strings.ToLower(c.str("mode")); {
	case words.Has("create truncate", mode):
		c.open(world.Replace)
	case mode == "append":
		c.open(world.Append)
	default:
		getContent(c)
	}
}

// editFile is a method that saves a document or a shortcut, whose content is not known.
func editFile(c *call) {
	for _, path := range c.files("path") {
		c.Write(path, unknown, world.Edit)
	}
	c.emit(unknown)
}
