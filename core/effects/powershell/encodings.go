package powershell

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
	"unicode/utf16"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
)

func toBase64(c *call) {
	if text := c.str("text"); mark.In(text) {
		transform(c)
	} else {
		c.emit(base64.StdEncoding.EncodeToString([]byte(text)))
	}
}

func getBytes(c *call) {
	text := c.str("text")
	if c.name == "unicode::getbytes" && !mark.In(text) {
		data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(text)))
		text = string(data)
	}
	c.emit(text)
}

func fromBase64(c *call) {
	if data, err := base64.StdEncoding.DecodeString(c.str("text")); err == nil {
		c.emit(mark.Scrub(string(data)))
	} else {
		transform(c)
	}
}

// getString decodes bytes, which are kept as a string.
func getString(c *call) {
	text := c.str("text")
	if strings.Contains(text, "\x00") && !mark.In(text) {
		text = mark.Scrub(world.FromUTF16([]byte(text)))
	}
	c.emit(text)
}
