package code

type slot struct {
	name  string
	value value
	stamp int
	other value // scratch space for merging branches
}

// table holds named values in the order they were added.
type table struct {
	slots []*slot
	index map[string]*slot // only once a search of slots would be slow
}

func (t *table) find(name string) *slot {
	if t.index != nil {
		return t.index[name]
	}
	for _, s := range t.slots {
		if s.name == name {
			return s
		}
	}
	return nil
}

func (t *table) get(name string) value {
	if s := t.find(name); s != nil {
		return s.value
	}
	return value{}
}

// slot returns the place of name, adding it if need be.
func (t *table) slot(name string) *slot {
	if s := t.find(name); s != nil {
		return s
	}
	s := &slot{name: name}
	t.slots = append(t.slots, s)
	if t.index != nil {
		t.index[name] = s
	} else if len(t.slots) > 32 {
		t.index = make(map[string]*slot, 64)
		for _, s := range t.slots {
			t.index[s.name] = s
		}
	}
	return s
}

func (t *table) put(name string, v value) { t.slot(name).value = v }
