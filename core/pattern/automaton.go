package pattern

// automaton finds many keywords in one pass, ignoring ASCII case (Aho and Corasick's, as a plain table).
type automaton struct {
	// class numbers the bytes that keywords use, from 1.
	class [256]uint8
	// next has a row for each state and a column for each class. An entry is the offset of the next state's row,
	// with the bit ends set if a keyword ends there.
	next  []uint32
	width uint32
	// marks lists, for each state, what the keywords that end there stand for.
	marks [][]mark
}

const ends = 1 << 31

// mark names a group of a sign's keywords.
type mark struct{ sign, group uint16 }

type keyword struct {
	text string
	mark mark
}

func newAutomaton(keywords []keyword) *automaton {
	a := &automaton{width: 1}
	prefixes := map[string]bool{"": true}
	for _, k := range keywords {
		for i, c := range []byte(k.text) {
			prefixes[k.text[:i+1]] = true
			if a.class[c] == 0 {
				a.class[c] = uint8(a.width)
				a.width++
			}
		}
	}
	for c := 'a'; c <= 'z'; c++ {
		a.class[c-'a'+'A'] = a.class[c]
	}
	a.class['\n'] = a.class[' ']
	a.next = make([]uint32, len(prefixes)*int(a.width))
	a.marks = make([][]mark, len(prefixes))

	rows := a.width
	for _, k := range keywords {
		var row uint32
		for _, c := range []byte(k.text) {
			edge := &a.next[row+uint32(a.class[c])]
			if *edge == 0 {
				*edge = rows
				rows += a.width
			}
			row = *edge
		}
		a.marks[row/a.width] = append(a.marks[row/a.width], k.mark)
	}
	a.link()
	return a
}

// link turns the tree of keywords into the automaton: where a state has no edge, it takes that of its longest suffix.
func (a *automaton) link() {
	type state struct{ row, suffix uint32 }
	for queue := []state{{}}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		for class := range a.width {
			var fallback uint32
			if s.row != 0 {
				fallback = a.next[s.suffix+class]
			}
			child := a.next[s.row+class]
			if child == 0 {
				a.next[s.row+class] = fallback
				continue
			}
			a.marks[child/a.width] = append(a.marks[child/a.width], a.marks[fallback/a.width]...)
			queue = append(queue, state{child, fallback})
		}
	}
	for i, row := range a.next {
		if len(a.marks[row/a.width]) > 0 {
			a.next[i] |= ends
		}
	}
}

// advance reads text from at, in the state whose row is given, to the end of the next keyword. It returns no
// marks when the text ends first.
func (a *automaton) advance(text []byte, at int, row uint32) (int, uint32, []mark) {
	next := a.next
	for ; at < len(text); at++ {
		if row = next[row+uint32(a.class[text[at]])]; row >= ends {
			row -= ends
			return at + 1, row, a.marks[row/a.width]
		}
	}
	return at, row, nil
}
