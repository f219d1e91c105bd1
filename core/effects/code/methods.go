package code

// commonMethod is the table of methods that mean the same on any value.
func commonMethod(name string) row {
	switch name {
	case "then", "tap":
		return row{then, wholeArgs}
	case "catch", "finally":
		return row{eventually, wholeArgs}
	case "forEach", "each", "each_line", "each_with_index", "each_pair", "map", "collect", "flatMap", "flat_map", "times":
		return row{mapItems, wholeArgs}
	case "filter", "select", "reject":
		return row{filterItems, wholeArgs}
	case "pipe", "pipeTo":
		return row{run: pipe}
	case "addCleanup", "submit":
		return row{callLater, wholeArgs}
	case "freeze", "dup", "to_a", "to_h", "valueOf", "lazy":
		return row{receiver, wholeArgs}
	case "nil?":
		return row{isNil, wholeArgs}
	case "length", "size":
		return row{lengthOfReceiver, wholeArgs}
	case "keys", "startswith", "endswith", "startsWith", "endsWith", "start_with?", "end_with?", "includes", "include?",
		"has", "key?", "has_key?", "hasOwnProperty", "empty?", "count", "index", "indexOf", "test", "match?", "isdigit",
		"hexdigest", "digest", "exists", "exist?", "is_file", "is_dir", "isFile", "isDirectory", "stat":
		return row{revealsNothing, wholeArgs}
	}
	return row{}
}

func receiver(_ *reader, c *call) value { return c.self }
func isNil(r *reader, c *call) value    { return r.equal(c.self, none()) }

func lengthOfReceiver(r *reader, c *call) value { return r.length(c.self) }
func sliceReceiver(r *reader, c *call) value    { return r.slice(c.self, c.arg(0), c.arg(1)) }
func receiverContains(r *reader, c *call) value { return r.contains(c.self, c.arg(0)) }

// revealsNothing is a test, a count or a hash: its result does not hold its input.
func revealsNothing(*reader, *call) value { return anything() }

func firstArgument(_ *reader, c *call) value {
	if c.called = true; len(c.args) == 0 {
		return anything()
	}
	return c.args[0]
}

// subject returns what a routine works on: its receiver or, when it is called as a function, its first argument.
func (c *call) subject() value {
	if c.self.kind != kAbsent {
		return c.self
	}
	return c.arg(0)
}

func length(r *reader, c *call) value { return r.length(c.arg(0)) }
func toBool(r *reader, c *call) value { return r.truth(c.arg(0)).value() }

func then(r *reader, c *call) value {
	if c.called = true; len(c.args) == 0 {
		return c.self
	}
	return r.invoke(c.args[0], &call{args: []value{c.self}})
}

func eventually(r *reader, c *call) value {
	if callback, ok := c.callback(); ok {
		r.perhaps(func() value { return r.invoke(callback, &call{vague: true}) })
	}
	return c.self
}

func getAttribute(r *reader, c *call) value {
	if !c.arg(1).isKnown() {
		if of := c.arg(0); of.kind == kInstance {
			r.escape(of)
		}
		return r.derive(c.arg(0))
	}
	return r.attribute(c.arg(0), c.arg(1).text)
}
