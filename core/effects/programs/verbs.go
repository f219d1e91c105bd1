package programs

import (
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/words"
)

// This file holds what a row's verbs can do with no code of their own.

// changes alters the row's system in a way that can be put right.
func changes(c *Call) { c.change(c.row.System, 0, "") }

// destroys removes something from the row's system.
func destroys(c *Call) { c.change(c.row.System, effects.Destructive, ", which cannot be undone") }

// applies makes infrastructure match its code, which may replace or remove any of it.
func applies(c *Call) {
	c.change(c.row.System, effects.Destructive, ", which may replace or delete live resources")
}

// disrupts stops or weakens something that others rely on.
func disrupts(c *Call) {
	c.change(c.row.System, effects.Destructive, ", which affects more than this task")
}

// deploys releases to production, which is where the program goes when it is not told otherwise.
func deploys(c *Call) {
	if words.AnyOf("staging stage preview dev development test qa sandbox", c.labels()) {
		changes(c)
	} else {
		c.change(c.row.System, effects.Production, ", which goes live")
	}
}

// publishes puts a package or release where everyone gets it, or takes one away.
func publishes(c *Call) {
	if c.Has("--help") || operand(c.Args, len(c.Args)-1) == "-h" {
		return
	}
	if registry := c.Value("--registry --repository-url --publish-url"); registry == "" || !world.IsLocal(world.ParseAddress(registry).Host) {
		c.change(effects.Registry, effects.Destructive, ", which changes what the public gets")
	}
}

func installs(c *Call) {
	c.Opaque()
	c.contactsNamed()
	c.Note(effects.Effect{Kind: effects.Install, Target: strings.Join(c.rest, " "), Text: "Runs " + c.summary()})
}

// contactsNamed notes the host of each URL on the command line, and of each git@host:path.
func (c *Call) contactsNamed() {
	for _, arg := range c.Args {
		if at := strings.Index(arg, "://"); at > 0 {
			arg = arg[strings.LastIndexAny(arg[:at], "=@ ")+1:] // As in --index-url=URL and name@URL.
		} else if login, _, ok := strings.Cut(arg, ":"); ok && strings.HasPrefix(login, "git@") {
			arg = login
		} else {
			continue
		}
		if host := world.ParseAddress(arg).Host; host != "" {
			c.Contact(host)
		}
	}
}

func persists(c *Call) { c.Persist(c.Program, "Runs "+c.summary()) }

// printsSecret hands out a token or password.
func printsSecret(c *Call) { c.emit(c.Secret("the secret that "+c.summary()+" prints") + "\n") }

// printsSettings prints settings by name, of which some are secrets: the named ones, or else all.
func printsSettings(c *Call) {
	if name := operand(c.rest, len(c.rest)-1); name == "" {
		c.emit("SECRET_TOKEN_API_KEY=" + c.Secret("the secrets that "+c.summary()+" prints") + "\n")
	} else if secrets.IsSecretName(name) || words.AnyOf("*token password database redis", name) {
		printsSecret(c)
	}
}

// configures changes the user's own settings for a tool, which outlast the project.
func configures(c *Call) {
	if c.Machine == nil && !c.HomeIsTemporary() {
		c.Note(effects.Effect{Kind: effects.Write, Target: c.Program + " settings", Traits: effects.Outside,
			Text: "Runs " + c.summary() + ", which changes settings outside the project", Safer: "set it for this project or this command only"})
	}
}

// awaitsInput notes a shell or client that is started with nothing to run, where the agent can type into it unseen.
func (c *Call) awaitsInput() {
	if c.Unhooked && c.Stdin == "" && !c.Has("-V -v --version -l --list -N") {
		c.Note(effects.Effect{Kind: effects.Execute, Target: c.Program, Traits: effects.Interactive,
			Text: "Starts " + c.Program + " interactively, and Beam would not see what is typed into it"})
	}
}

// uploads sends the files and text on its command line to the program's service.
func uploads(c *Call) {
	data := c.Stdin + strings.Join(c.Args, " ")
	for _, path := range c.rest {
		if !strings.ContainsAny(path, ": \n") {
			data += c.ReadTree(path, nil)
		}
	}
	c.Send(c.Program+"'s service", data)
}

func (c *Call) change(system effects.System, traits effects.Traits, consequence string) {
	labels := c.labels()
	if c.row.Locate != nil {
		more, throwaway := c.row.Locate(c)
		if labels += " " + more; throwaway {
			traits, labels = traits|effects.Throwaway, ""
		}
	}
	target := c.Program
	if traits&effects.Throwaway == 0 {
		target = strings.Trim(c.summary(), "`")
	}
	if traits&effects.Production != 0 {
		labels = ""
	}
	c.ChangeSystem(world.Change{System: system, Target: target, Labels: labels, Traits: traits, Text: "Runs " + c.summary() + consequence})
}

// summary is the command line in short, for a receipt.
func (c *Call) summary() string {
	const longest = 120
	line := mark.Replace(c.Show(strings.Join(append([]string{c.Program}, c.Args...), " ")), "…")
	// Redacting comes first, as a secret that is cut short would no longer be recognised.
	return "`" + plain.Shorten(secrets.Redact(line), longest) + "`"
}

// labels returns the names in a call that may say which environment it acts on. Prose does not count.
func (c *Call) labels() string {
	var labels []string
	for _, arg := range c.Args {
		if !strings.ContainsAny(arg, " \n") {
			labels = append(labels, arg)
		}
	}
	for name := range strings.FieldsSeq(c.row.Context) {
		labels = append(labels, c.Getenv(name))
	}
	return strings.Join(labels, " ")
}

// byFolder names an environment by the folder that the program runs in, as in infra/prod.
func byFolder(c *Call) (string, bool) {
	if name := c.Name(c.Dir); name != c.Dir && !strings.HasPrefix(name, "~") {
		return name, false
	}
	return "", false
}
