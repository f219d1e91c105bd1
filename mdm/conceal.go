package mdm

import (
	"strings"
)

// concealed stands where a secret was.
const concealed = "*****"

// Hidden stands in for the value of a Secret setting, unless that is empty.
const Hidden Value = "(hidden)"

// Whole returns the value with any secret in it. It is for use, never for showing.
func (e *Entry) Whole() Value {
	if e.whole != nil {
		return *e.whole
	}
	return e.Value
}

func (s *Setting) holdsSecret() bool { return s.Secret || s.Conceal != nil }

// shown returns a value of a setting that holds a secret, as it may be shown.
func (s *Setting) shown(v Value) Value {
	switch {
	case v == "":
		return v
	case s.Secret:
		return Hidden
	}
	return s.Conceal(v)
}

// conceal takes the secrets out of all that is shown, so that no view has to remember to.
func (c *Config) conceal() *Config {
	for i := range c.Entries {
		if e := &c.Entries[i]; e.holdsSecret() {
			e.whole, e.Value = new(e.Value), e.shown(e.Value)
			for j := range e.Unapplied {
				e.Unapplied[j].Value = e.shown(e.Unapplied[j].Value)
			}
		}
	}
	return c
}

// Hide has a detector go over the texts that are only for showing: the problems, which may quote what they found, and the
// values that may hold a secret.
func (c *Config) Hide(hide func(text, mark string) string) *Config {
	for i := range c.Problems {
		c.Problems[i].Message = hide(c.Problems[i].Message, concealed)
	}
	for i := range c.Entries {
		if e := &c.Entries[i]; e.Conceal != nil {
			e.Value = Value(hide(string(e.Value), concealed))
			for j := range e.Unapplied {
				e.Unapplied[j].Value = Value(hide(string(e.Unapplied[j].Value), concealed))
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
