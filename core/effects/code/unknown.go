package code

import (
	"strings"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/words"
)

// unknownMethod recognises the methods whose names leave no doubt about what kind of object has them.
func (r *reader) unknownMethod(c *call) row {
	if r.methods == nil {
		r.methods = map[string]bool{}
	}
	r.methods[c.name] = true
	switch {
	case c.self.kind == kUnknown && r.lang == Python && words.Has("unlink rmdir read_text read_bytes write_text write_bytes", c.name):
		c.args = append([]value{c.self}, c.args...)
		return pathMethod(c.name)
	case words.Has(sqlMethods, c.name) && isDestructiveSQL(c.arg(0)):
		return row{run: executeAfterTables}
	case words.Has(sqlMethods, c.name) && createsTable(c.arg(0)):
		return row{run: keepTable}
	case c.name == "drop_all":
		return row{run: dropTables}
	case c.self.kind == kUnknown && c.self.object != nil:
		return stringMethod(c.name)
	}
	return row{}
}

// unknownCall follows a call to code that cannot be seen. It may run the functions and write to the files that it is
// given, and its result may hold anything that it was given.
func (r *reader) unknownCall(c *call) value {
	given := append(make([]value, 0, len(c.args)+len(c.keywords.slots)+1), c.args...)
	if words.Has("after afterEach afterAll", c.name) && len(given) > 0 { // a test's clean-up, often written before its set-up
		return r.reference(given[0])
	}
	if words.Has("connect open database", strings.ToLower(c.name)) && c.arg(0).text == ":memory:" {
		return openSQLite(r, c)
	}
	for _, keyword := range c.keywords.slots {
		if !isCredential(keyword.name) {
			given = append(given, keyword.value)
		}
	}
	result := r.derive(append(given, c.self)...)
	if isConnection(c) {
		result = anything()
	}
	inputs := result
	for i, v := range given {
		switch v.kind {
		case kFunction:
			callback := &call{args: []value{inputs, inputs}, vague: true}
			if len(v.function.node.list) < 2 {
				callback.args = callback.args[:len(v.function.node.list)]
			}
			result = r.derive(result, r.perhaps(func() value { return r.invoke(v, callback) }))
		case kStream:
			if v.stream.path != "" {
				v.stream.write(inputs.text)
			}
		case kLibrary: // as in pool.submit(shutil.rmtree, path)
			if i+1 < len(c.args) && r.isModelled(v.text) && !words.Has("str int list dict print", v.text) {
				r.apply(v, c.args[i+1:]...)
			}
		case kInstance, kDict:
			r.escape(v)
		}
	}
	if c.self.kind == kList || c.self.kind == kDict {
		c.self.loose = true
	}
	return result
}

// isCredential reports whether a keyword argument signs a program in, which does not put the secret in the result.
func isCredential(name string) bool {
	return words.Has("api_key apikey key token auth auth_token access_token password secret credentials credential", name)
}

// isConnection reports whether a call makes a client for some service, or starts a program in a given environment.
// Neither shows the keys that it was given.
func isConnection(c *call) bool {
	if env := c.option("env"); env.kind == kEnviron || env.kind == kDict {
		return true
	}
	if strings.HasSuffix(c.name, "Client") || words.Has("client create_client connect login Github Stripe stripe", c.name) {
		return true
	}
	return c.name != "" && ascii.IsUpper(c.name[0]) && c.option("apiKey auth token accessToken").kind != kAbsent &&
		c.name != "URLSearchParams"
}
