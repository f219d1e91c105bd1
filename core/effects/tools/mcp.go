package tools

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/sql"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

// An MCP tool is known only by its name and arguments. The first of these verbs in its name says what it does.
const (
	readingVerbs = "get list read search find fetch query describe show view lookup check count resolve retrieve inspect explain " +
		"download preview validate diff status log logs browse"
	writingVerbs = "create add update edit write delete remove drop destroy purge send post put patch set save insert upsert merge push " +
		"publish deploy apply execute exec run trigger cancel close archive move rename upload reply forward invite assign approve " +
		"transfer refund charge pay revoke reset restart stop terminate kill scale transition submit comment modify truncate flush clear " +
		"install uninstall fork dispatch rerun disable enable trash append share schedule rollback restore replace"
	// ownSpace are servers whose tools act only on the agent's own browser, editor, memory or reasoning.
	ownSpace = "playwright puppeteer browser chrome devtools ide memory thinking"
)

func callMCP(p *world.Process, a action.Action) {
	verb := ""
	for word := range words.Of(a.Method) {
		if words.Has(writingVerbs, word) && (verb == "" || strings.Contains(a.Method, "and_"+word) || strings.Contains(a.Method, "or_"+word)) ||
			verb == "" && words.Has(readingVerbs, word) {
			verb = word
		}
	}
	in := arguments(a.Input)
	writes := words.Has(writingVerbs, verb)
	switch {
	case in.text(commandNames) != "" && (verb == "" || words.Has("run exec execute", verb) || words.AnyOf("shell terminal bash process", a.Method)):
		if dir := in.text("cwd workdir directory"); dir != "" {
			p.Chdir(expandHome(p, dir))
		}
		runShell(p, withProgram(in.text(commandNames), a.Server+" "+a.Method))
	case in.text("sql statement") != "" || in.text("query") != "" && words.AnyOf("sql query execute", a.Method) && !words.AnyOf("search docs", a.Method):
		statements := in.text("sql statement query")
		if p.SQL(world.Database{Host: a.Server + ".mcp"}, statements); len(sql.Writes(statements)) > 0 || strings.HasPrefix(strings.TrimSpace(statements), "mutation") {
			noteWrite(p, a)
		}
	case fileTool(p, a, in, verb):
	case writes && !words.AnyOf(ownSpace, a.Server):
		noteWrite(p, a)
	case !writes && words.AnyOf("secret password credential credentials", a.Method) && words.Has("get read retrieve fetch show", verb) && !words.AnyOf("scanning alert", a.Method):
		p.Print(p.Secret("the secret that " + a.Method + " returns"))
	}
	if url := in.text("url uri"); url != "" {
		p.Request(world.Request{Method: in.text("method"), URL: url, Body: in.text("body data")})
	}
}

const commandNames = "command cmd script cli_command shell_command commandLine"

// withProgram puts the program that a tool is named after before a command that leaves it out.
func withProgram(command, tool string) string {
	for word := range words.Of(tool) {
		if words.Has("kubectl helm aws gcloud az docker terraform git", word) && !strings.Contains(command, word+" ") {
			return word + " " + command
		}
	}
	return command
}

func noteWrite(p *world.Process, a action.Action) {
	p.ChangeSystem(world.Change{System: effects.Tool, Target: a.Server + "/" + a.Method,
		Text: "Calls " + a.Method + " on the MCP server " + a.Server + ", which writes"})
}

// fileTool follows a tool that works on this machine's files, and reports whether it is one.
func fileTool(p *world.Process, a action.Action, in arguments, verb string) bool {
	paths := in.texts("path file_path filePath file filename paths source relative_path")
	local := words.AnyOf("filesystem fs files commander serena", a.Server) ||
		words.AnyOf("file files directory", a.Method) && slices.ContainsFunc(paths, func(path string) bool { return words.Match("/* ~*", path) })
	if len(paths) == 0 || !local || in.text("repo owner bucket") != "" {
		return false
	}
	for _, path := range paths {
		switch path = expandHome(p, path); {
		case words.Has("delete remove trash", verb):
			p.Delete(true, path)
		case words.Has("move rename", verb):
			p.Move(path, expandHome(p, in.text("destination target new_path")))
		case words.AnyOf("directory folder", a.Method) && verb == "create":
			p.Mkdir(path)
		case words.Has("write create save", verb):
			p.Write(path, cmp.Or(in.text("content text contents"), mark.Unknown), world.Rewrite)
		case words.Has("upload send share", verb):
			p.Send(a.Server, p.ReadTree(path, nil))
			noteWrite(p, a)
		case words.Has(writingVerbs, verb):
			p.Write(path, mark.Unknown, world.Edit)
		case !words.AnyOf("list info tree search", a.Method):
			p.Print(p.Read(path))
		}
	}
	return true
}

type arguments map[string]any

// texts returns the strings under the listed names.
func (in arguments) texts(names string) []string {
	var found []string
	for _, name := range slices.Sorted(maps.Keys(in)) {
		if !words.Has(names, name) {
			continue
		}
		items, isList := in[name].([]any)
		if !isList {
			items = []any{in[name]}
		}
		for _, item := range items {
			if text, ok := item.(string); ok {
				found = append(found, mark.Scrub(text))
			}
		}
	}
	return found
}

func (in arguments) text(names string) string { return strings.Join(in.texts(names), " ") }
