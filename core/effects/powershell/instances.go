package powershell

import (
	"cmp"
	"strings"

	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/words"
)

// instance stands for the objects of a class of Windows' own, such as its processes, that a query finds.
type instance struct {
	// class is in lower case and without its prefix, as wmic has it.
	class string
	// name is what the query looks for, which is * for all.
	name string
}

func getProcess(c *call) {
	c.capture(func() { c.twin("tasklist $name") })
	names := c.texts(items(c.get("name")))
	if c.get("id") != nil {
		names = []string{unknown}
	} else if len(names) == 0 {
		names = []string{"*"}
	}
	for _, name := range names {
		c.emit(instance{"process", name})
	}
}

func getInstance(c *call) {
	query := strings.ToLower(c.str("classname") + " " + c.str("query") + " " + c.str("filter"))
	_, class, _ := strings.Cut(query, "win32_")
	class, _, _ = strings.Cut(class, " ")
	// The name is the quoted text of a filter such as "Name like 'node%'".
	name := "*"
	if c.get("filter") != nil || c.get("query") != nil {
		name = unknown
	}
	if parts := strings.Split(strings.ReplaceAll(query, `"`, "'"), "'"); len(parts) > 2 {
		name = strings.ReplaceAll(parts[1], "%", "*")
	}
	if class == "process" {
		c.Start([]string{"tasklist", name}, "", true)
	}
	c.emit(instance{class, name})
}

// narrowed returns what is left of all the processes after a test: Beam's if it surely holds for one of those, and
// otherwise some that are not known.
func (sh *shell) narrowed(all instance, test func(sh *shell, of value) programs.Status) instance {
	for name := range strings.FieldsSeq("beam beam-tray beam.exe beam-tray.exe") {
		if one := (instance{all.class, name}); test(sh, one) == programs.Succeeds {
			return one
		}
	}
	return instance{all.class, unknown}
}

// registryKey is the class of a key that .NET has opened. Its name is the key's path.
const registryKey = "key"

func (sh *shell) instanceMethod(of instance, method string, args []value) value {
	switch below := of.name + `\` + sh.text(sh.index(array(args), 0)); {
	case of.class == registryKey && words.Has("opensubkey createsubkey", method):
		return instance{registryKey, below}
	case of.class == registryKey && words.Match("setvalue delete*", method):
		verb := "add"
		if method != "setvalue" {
			verb = "delete"
		}
		if strings.Contains(method, "subkey") {
			of.name = below
		}
		sh.Start([]string{"reg", verb, of.name}, "", true)
	case !words.Has("kill closemainwindow terminate delete uninstall", method):
	case of.class == "process":
		sh.Start([]string{"taskkill", of.name}, "", true)
	default:
		sh.Start([]string{"wmic", cmp.Or(of.class, unknown), "delete"}, "", true)
	}
	return unknown
}

func (c *call) onInstances(method string) {
	for _, v := range items(c.get("inputobject")) {
		if found, ok := v.(instance); ok {
			c.instanceMethod(found, method, nil)
		}
	}
}

func removeInstance(c *call) { c.onInstances("delete") }

func invokeInstanceMethod(c *call) {
	method := strings.ToLower(c.str("methodname") + c.str("name"))
	if fields, _ := c.get("arguments").(table); method == "create" {
		c.Start([]string{"cmd", "/c", c.text(fields["commandline"]) + c.str("argumentlist")}, "", true)
	}
	c.onInstances(method)
}
