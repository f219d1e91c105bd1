package powershell

import (
	"slices"
	"strings"
)

// This file holds the cmdlets that work out paths or change the working folder.

func setLocation(c *call) {
	key := c.key()
	if c.vars[workingKey] = key; key != "" {
		c.Go(".", strings.HasPrefix(c.name, "push"))
		return
	}
	to := c.texts(append(items(c.get("path")), items(c.get("literalpath"))...))
	if len(to) == 0 {
		to = []string{"~"}
		if strings.HasPrefix(c.name, "push") {
			to[0] = "."
		}
	}
	c.status = c.Go(to[0], strings.HasPrefix(c.name, "push"))
}

func popLocation(c *call) {
	delete(c.vars, workingKey)
	c.Back()
}

func joinPath(c *call) {
	joined := c.get("path")
	for _, child := range slices.Concat([]value{c.get("childpath")}, items(c.get("additionalchildpath")), c.rest) {
		joined = c.eachItem(joined, func(above value) value {
			return c.eachWay(above, child, func(above, child value) value {
				return c.concatenate(strings.TrimRight(c.text(above), `/\`)+"/", strings.TrimLeft(c.text(child), `/\`))
			})
		})
	}
	c.emit(items(joined)...)
}

func splitPath(c *call) {
	part := "parent"
	switch {
	case c.on("leaf"):
		part = "name"
	case c.on("leafbase"):
		part = "basename"
	case c.on("extension"):
		part = "extension"
	}
	for _, path := range c.texts(append(items(c.get("path")), items(c.get("literalpath"))...)) {
		c.emit(c.itemMember(item{path: path}, part))
	}
}

func knownFolder(c *call) {
	folder := unknown
	switch name := strings.ToLower(c.str("name")); name {
	case "userprofile":
		folder = ""
	case "desktop", "mydocuments", "mypictures", "mymusic", "myvideos":
		folder = "/" + strings.TrimPrefix(name, "my")
	case "applicationdata":
		folder = "/AppData/Roaming"
	case "localapplicationdata":
		folder = "/AppData/Local"
	case "startup":
		folder = "/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup"
	default:
		c.emit(folder)
		return
	}
	c.emit(c.Home() + folder)
}
