package mdm

import (
	"cmp"
	"strings"
)

// concealed stands where a secret was.
const concealed = "*****"

// Whole returns the value with any secret in it. It is for use, never for showing.
func (e *Entry) Whole() Value { return cmp.Or(e.whole, e.Value) }

// conceal takes the secrets out of all that is shown, so that no view has to remember to.
func (c *Config) conceal() *Config {
	for i := range c.Entries {
		if e := &c.Entries[i]; e.Conceal != nil {
			e.whole, e.Value = e.Value, e.Conceal(e.Value)
			for j := range e.Unapplied {
				e.Unapplied[j].Value = e.Conceal(e.Unapplied[j].Value)
			}
		}
	}
	return c
}

// concealPassword hides the password in an address, even one that does not parse. A user with no password may be a token.
func concealPassword(address Value) Value {
	text := string(address)
	end := strings.LastIndexByte(text, '@')
	if end < 0 {
		return address
	}
	start := strings.IndexByte(text[:end], ':') + 1
	if strings.HasPrefix(text[start:], "//") {
		start += len("//")
		start += strings.IndexByte(text[start:end], ':') + 1
	}
	return Value(text[:start] + concealed + text[end:])
}
