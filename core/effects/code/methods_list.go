package code

import (
	"slices"

	"github.com/beamguard/beam/core/words"
)

func listMethod(name string) row {
	switch name {
	case "append", "push", "add", "<<":
		return row{appendItems, wholeArgs}
	case "extend", "concat", "update":
		return row{extendList, wholeArgs}
	case "insert", "unshift":
		return row{insertItem, wholeArgs}
	case "pop", "shift":
		return row{takeItem, wholeArgs}
	case "first", "last", "at":
		return row{run: pickItem}
	case "join":
		return row{run: joinItems}
	case "slice":
		return row{run: sliceReceiver}
	case "includes", "include?", "has":
		return row{run: receiverContains}
	case "copy", "values":
		return row{receiver, wholeArgs}
	case "sort", "reverse", "uniq", "compact", "flat", "flatten", "toSorted", "sort_by":
		return row{reorder, wholeArgs}
	case "find", "some", "every", "any?", "all?":
		return row{searchItems, wholeArgs}
	}
	return row{}
}

// iteration returns the function and the items of items.map(f) or map(f, items).
func (r *reader) iteration(c *call) (f, over value) {
	if c.called = true; len(c.args) == 0 {
		return anything(), c.self
	}
	switch {
	case c.self.kind == kAbsent && r.lang == Perl:
		over = listOf(r.flatten(c.args[1:])...)
	case c.self.kind == kAbsent, r.lang == Python: // also pool.map(f, items)
		over = c.arg(1).or(c.self)
	case c.self.kind == kString:
		over = r.lines(c.self.text, true)
	default:
		over = c.self
	}
	if f = c.args[0]; f.kind == kFunction && !over.isExact() {
		r.forget(f.function.node.a, 0)
	}
	return f, over
}

func (r *reader) applyToItem(f, item value) value {
	return r.invoke(f, &call{args: []value{item}, vague: true})
}

func mapItems(r *reader, c *call) value {
	f, over := r.iteration(c)
	if len(c.args) == 0 {
		return over
	}
	made := listOf()
	r.loop(over, func(item value) {
		if v := r.applyToItem(f, item); c.name == "flatMap" || c.name == "flat_map" {
			r.extend(made, v)
		} else {
			r.push(made.object, v)
		}
	})
	return made
}

func filterItems(r *reader, c *call) value {
	f, over := r.iteration(c)
	made := listOf()
	r.loop(over, func(item value) {
		test := item
		if f.kind == kPattern {
			test = r.matches(item, f)
		} else if f.kind != kNone {
			test = r.applyToItem(f, item)
		}
		if c.name == "reject" {
			test = r.unary("!", test)
		}
		r.branch(test, func() value {
			r.push(made.object, item)
			return value{}
		}, nil)
	})
	return made
}

func searchItems(r *reader, c *call) value {
	found := filterItems(r, c)
	switch {
	case c.name == "find" && found.isExact():
		return r.index(found, number(0))
	case c.name == "find":
		return r.either(r.anyOf(found.items), none())
	case c.name == "some" && found.isExact():
		return boolean(len(found.items) > 0)
	}
	return anything()
}

// listAndRest returns the list and other arguments of list.push(x) or Perl's push(@list, x).
func (r *reader) listAndRest(c *call) (list value, rest []value) {
	if c.self.kind == kList {
		return c.self, c.args
	}
	if c.arg(0).kind == kList {
		return c.args[0], r.flatten(c.args[1:])
	}
	if len(c.args) > 0 {
		return listOf(r.derive(c.args...)), nil
	}
	if list = r.lookUpName("@_"); list.kind != kList {
		list = r.arguments()
	}
	return list, nil
}

func appendItems(r *reader, c *call) value {
	c.called = true
	list, items := r.listAndRest(c)
	for _, item := range items {
		r.push(list.object, item)
	}
	return list
}

func extendList(r *reader, c *call) value {
	list := c.self
	if r.lang == JavaScript {
		list = r.slice(list, value{}, value{})
	}
	for _, arg := range c.args {
		if arg.isText() {
			arg = listOf(arg)
		}
		r.extend(list, arg)
	}
	list.loose = list.loose || r.unsure > 0
	return list
}

func insertItem(r *reader, c *call) value {
	at, items := 0, c.args
	if c.name == "insert" {
		at, _ = c.arg(0).integer()
		items = c.from(1)
	}
	r.spend(len(c.self.items) * nodeWork)
	c.self.items = slices.Insert(slices.Clone(c.self.items), min(max(at, 0), len(c.self.items)), items...)
	c.self.loose = c.self.loose || r.unsure > 0
	return none()
}

func takeItem(r *reader, c *call) value {
	list, rest := r.listAndRest(c)
	first := c.name == "shift" || len(rest) > 0 && rest[0] == number(0)
	own := r.lang == Perl && len(c.args) == 0 // a sub's arguments are its own, even in a branch
	if list.loose || r.unsure > 0 && !own || len(rest) > 0 && !first {
		list.loose = true
		return r.anyOf(r.items(list))
	}
	if len(list.items) == 0 {
		return none()
	}
	last := len(list.items) - 1
	item := list.items[last*oneIf(!first)]
	list.items = slices.Clip(list.items[oneIf(first) : last+oneIf(first)])
	return item
}

func pickItem(r *reader, c *call) value {
	if c.name != "at" && len(c.args) > 0 {
		return reorder(r, c)
	}
	return r.index(c.self, c.arg(0).or(number(-oneIf(c.name == "last"))))
}

// reorder is any routine that gives back the same items, or fewer, in some order.
func reorder(r *reader, c *call) value {
	c.called = true
	made := listOf()
	if of := c.subject(); r.lang == Perl {
		made.items = r.flatten(slices.DeleteFunc(slices.Clone(c.args), func(v value) bool { return v.kind == kFunction }))
	} else if of.kind != kAbsent {
		r.extend(made, of)
	}
	if c.name == "flat" || c.name == "flatten" {
		made.items = r.flatten(made.items)
	}
	if made.loose = made.loose || len(made.items) > 1 && !words.Has("list tuple from Set set", c.name); c.name == "from" && len(c.args) > 1 {
		return mapItems(r, &call{self: made, args: c.args[1:]})
	}
	return made
}

func enumerate(r *reader, c *call) value {
	made := reorder(r, c)
	for i, item := range made.items {
		made.items[i] = listOf(anything(), item)
	}
	return made
}

func zip(r *reader, c *call) value {
	made := listOf()
	r.extend(made, c.arg(0))
	for i := range made.items {
		together := listOf(made.items[i])
		for _, other := range c.from(1) {
			if r.spend(nodeWork); other.isExact() && other.kind == kList && !made.loose {
				together.items = append(together.items, r.index(other, number(i)))
			} else {
				together.items = append(together.items, r.anyOf(r.items(other)))
			}
		}
		made.items[i] = together
		if r.stopped {
			break
		}
	}
	return made
}

func joinItems(r *reader, c *call) value {
	separator, items := c.arg(0), c.self
	switch r.lang {
	case Python:
		separator, items = c.self, c.arg(0)
	case Perl:
		items = listOf(r.flatten(c.from(1))...)
	case JavaScript:
		separator = separator.or(str(","))
	}
	return r.distribute(slices.Clone(r.items(items)), func(items []value) value { return str(r.join(items, r.text(separator))) })
}
