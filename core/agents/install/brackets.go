package install

import "strings"

// bracketed is a text in which lists and objects are written with brackets and commas, as in JSON.
type bracketed struct {
	text string
	// code is the text with blanks in the place of its comments.
	code string
}

// marginAt returns the indentation of the line that holds the offset, and whether the line holds nothing before it.
func marginAt(text string, offset int) (margin string, first bool) {
	line := text[strings.LastIndexAny(text[:offset], "\r\n")+1 : offset]
	rest := strings.TrimLeft(line, " \t")
	return line[:len(line)-len(rest)], rest == ""
}

// add puts an item last in a list or object, after any comment there and led by the given blanks.
func (b bracketed) add(holder span, lead, item string) string {
	place, lastCode := beforeBlanks(b.text, holder.end-1), beforeBlanks(b.code, holder.end-1)
	if place > lastCode && !strings.Contains(lead, "\n") {
		lead = newlineOf(b.text) // The comment may run to the end of its line.
	}
	switch {
	case lastCode == holder.start+1:
		return insert(b.text, place, lead+item)
	case b.code[lastCode-1] == ',':
		return insert(b.text, place, lead+item+",")
	}
	return insert(insert(b.text, place, lead+item), lastCode, ",")
}

// cut takes out an item, the blanks that lead up to it and one comma. Comments around it stay.
func (b bracketed) cut(item span) string {
	text, start, lastCode := b.text, beforeBlanks(b.text, item.start), beforeBlanks(b.code, item.start)
	next := len(b.code) - len(strings.TrimLeft(b.code[item.end:], blanks))
	hasComma := b.code[next] == ','
	if hasComma {
		text = span{next, next + 1}.replace(text, "")
	}
	// What follows on the item's line must not slide into a comment before it.
	comment := b.text[lastCode:start]
	restOfLine, _, _ := strings.Cut(text[item.end:], "\n")
	if strings.Contains(comment[strings.LastIndexByte(comment, '\n')+1:], "//") && strings.Trim(restOfLine, blanks) != "" {
		start = item.start
	}
	text = span{start, item.end}.replace(text, "")
	if !hasComma && b.code[lastCode-1] == ',' {
		text = span{lastCode - 1, lastCode}.replace(text, "")
	}
	return text
}
