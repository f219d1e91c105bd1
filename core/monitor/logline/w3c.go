package logline

import "bytes"

// ColumnsHeader starts the line of a W3C log that names the columns of the lines after it.
const ColumnsHeader = "#Fields:"

// iisColumns are what IIS writes unless told otherwise. They stand in until a header is seen.
const iisColumns = "date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent) cs(Referer) " +
	"sc-status sc-substatus sc-win32-status time-taken"

func (p *Parser) w3cHeader(b []byte) bool {
	if b[0] != '#' {
		return false
	}
	name, rest := cut(b, ':')
	switch {
	case bytes.EqualFold(b[:min(len(b), len(name)+1)], []byte(ColumnsHeader)):
		p.setColumns(rest)
		return true
	case string(name) == "#Software", string(name) == "#Version", string(name) == "#Date":
		return len(rest) < 80
	}
	return false
}

func (p *Parser) setColumns(names []byte) {
	p.columns = p.columns[:0]
	for name := range bytes.FieldsSeq(names) {
		var buffer nameBuffer
		p.columns = append(p.columns, columnNamed(buffer.normal(nil, name)))
	}
}

func columnNamed(name []byte) field {
	switch string(name) {
	case "cip":
		return fieldPeer
	case "csmethod":
		return fieldMethod
	case "csuristem", "csuri":
		return fieldTarget
	case "csuriquery":
		return fieldQuery
	case "scstatus":
		return fieldStatus
	case "scbytes":
		return fieldBytes
	case "csusername":
		return fieldUser
	case "date":
		return fieldDate
	case "time":
		return fieldTime
	}
	return headerNamed(bytes.TrimPrefix(name, []byte("cs")))
}

// w3c reads a line of IIS or CloudFront by the latest header.
func (p *Parser) w3c(b []byte, line *Line) string {
	if len(p.columns) == 0 {
		if _, n := isoTime(b, true); n == 0 || b[10] != ' ' {
			return ""
		}
		p.setColumns([]byte(iisColumns))
	}
	separator := byte(' ')
	if first, _ := word(b); bytes.IndexByte(first, '\t') >= 0 {
		separator = '\t'
	}
	if bytes.Count(b, []byte{separator}) != len(p.columns)-1 {
		return ""
	}
	var found record
	for _, column := range p.columns {
		var text []byte
		text, b = cut(b, separator)
		found.set(column, text)
	}
	values := &found.values
	// A sentence can have as many words as there are columns.
	if !found.isRequest() || values[fieldPeer] != nil && address(values[fieldPeer]) == nil {
		return ""
	}
	for _, spaced := range [...]field{fieldAgent, fieldForwarded, fieldUser} {
		values[spaced] = p.rewrite(values[spaced], '+', undoPlus)
	}
	if when, n := isoTime(p.join(values[fieldDate], ' ', values[fieldTime]), true); n > 0 {
		line.Time = when
	}
	p.fill(line, &found)
	return "w3c"
}
