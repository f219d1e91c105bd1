package code

import "github.com/beamguard/beam/core/effects/mark"

func dictMethod(name string) row {
	switch name {
	case "get", "fetch", "pop":
		return row{run: getEntry}
	case "set", "setdefault", "add_header", "store":
		return row{setEntry, wholeArgs}
	case "update", "merge!":
		return row{updateEntries, wholeArgs}
	case "keys", "values", "items", "entries":
		return row{entries, wholeArgs}
	case "copy":
		return row{makeDict, wholeArgs}
	}
	return row{}
}

func makeDict(r *reader, c *call) value {
	made := newObject(kDict)
	r.update(made, c.self)
	updateEntries(r, &call{self: made, args: c.args, keywords: c.keywords})
	return made
}

// assignEntries is Object.assign.
func assignEntries(r *reader, c *call) value {
	if c.arg(0).kind != kDict {
		return r.derive(c.args...)
	}
	return updateEntries(r, &call{self: c.args[0], args: c.args[1:]})
}

func updateEntries(r *reader, c *call) value {
	for _, arg := range c.args {
		r.update(c.self, arg)
	}
	r.update(c.self, value{kind: kDict, object: &object{fields: c.keywords}})
	c.self.loose = c.self.loose || r.unsure > 0
	return c.self
}

func getEntry(r *reader, c *call) value {
	return r.lookUp(c.self, c.arg(0)).or(c.arg(1).or(none()))
}

func setEntry(r *reader, c *call) value {
	if old := c.self.fields.get(r.text(c.arg(0))); c.name == "setdefault" && old.kind != kAbsent {
		return old
	}
	r.store(c.self, c.arg(0), c.arg(1).or(none()))
	return c.arg(1)
}

// entries is keys, values, and items or entries, as a method or a function.
func entries(r *reader, c *call) value {
	of := c.subject()
	if of.kind == kEnviron {
		of = r.environment()
	}
	if of.kind != kDict {
		if c.name == "keys" {
			return anything()
		}
		return r.derive(of)
	}
	made := listOf()
	r.spend(len(of.fields.slots) * nodeWork)
	for _, field := range of.fields.slots {
		switch c.name {
		case "keys":
			made.items = append(made.items, str(field.name))
		case "values":
			made.items = append(made.items, field.value)
		default:
			made.items = append(made.items, listOf(str(field.name), field.value))
		}
	}
	if made.loose, made.rest = of.loose, of.rest; c.name == "keys" && of.rest != "" {
		made.rest = mark.Unknown
	}
	return made
}
