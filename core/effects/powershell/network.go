package powershell

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

func sendMail(c *call) {
	text := c.str("subject") + c.str("body")
	for _, path := range c.files("attachments") {
		text += c.Read(path)
	}
	c.Send(cmp.Or(c.str("smtpserver"), unknown), text)
	c.twin("mail $to")
}

func transferFile(c *call) {
	if strings.Contains(c.str("destination"), "://") {
		c.twin("curl -T <source $destination")
	} else {
		c.twin("curl $source -o <destination")
	}
}

func invokeWebRequest(c *call) {
	request := world.Request{Method: c.str("method"), URL: c.str("uri"), Auth: c.str("headers") + " " + c.str("token"), Body: c.Load(c.str("body"))}
	form, _ := c.get("form").(table)
	for _, name := range slices.Sorted(maps.Keys(form)) {
		if file, ok := form[name].(item); ok {
			request.Body += c.Read(file.path)
		}
	}
	for _, path := range c.files("infile") {
		request.Body += c.Read(path)
	}
	if request.Body += c.str("form"); words.Match("::upload* ::p*", c.name) {
		request.Method = "POST"
	}
	reply, outputs := c.Request(request), c.files("outfile")
	for _, path := range outputs {
		c.Write(path, reply, world.Replace)
	}
	if len(outputs) == 0 {
		c.emit(reply)
	}
}
