package logline

// Parser reads the lines of one source, in order. The zero value is ready to use.
type Parser struct{}

// Parse reads raw into a Line.
func (p *Parser) Parse(raw []byte, into *Line) (whole bool) {
	*into = Line{Text: raw, Bytes: -1}
	return true
}

// Format names the format of the latest line.
func (p *Parser) Format() string { return "text" }
