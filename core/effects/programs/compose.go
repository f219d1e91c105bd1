package programs

import (
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/words"
)

func compose(c *Call) {
	args := c.Args
	if c.row.Verbs != nil {
		args = c.after()
	}
	global := parse(args, "-f -p --file --project-name --env-file --profile --project-directory", 0)
	project := strings.Join(append(global.Values("-f -p --file --project-name --env-file"), c.Getenv("COMPOSE_PROJECT_NAME"), c.Getenv("COMPOSE_FILE")), " ")
	rest := from(global.Operands, 1)
	switch verb, o := operand(global.Operands, 0), parse(rest, "", -1); {
	case global.Has("--dry-run") || o.Has("--dry-run") && verb != "exec" && verb != "run":
	case verb == "config" && !o.Has("-q --quiet --services --images --volumes --no-interpolate"):
		c.eachComposeLine(global, c.emitInterpolated)
	case verb == "up":
		c.eachComposeLine(global, c.checkHostAccess)
		changes(c)
	case verb == "exec" || verb == "run":
		o = parse(rest, dockerRunValued, 0)
		m := c.container(operand(o.Operands, 0))
		m.Labels += " " + project
		c.runInside(m, o)
	case verb == "down" && o.Has("-v --volumes") && (!world.IsScratchName(project) || words.AnyOf("dev", project) || world.IsProduction(project)):
		destroys(c)
	case words.Has("down stop kill restart rm", verb):
		changes(c)
	}
}

// eachComposeLine visits the lines of the compose files, with the folder that each is in. What Beam looks for there is
// always on one line, so the hook needs no YAML parser.
func (c *Call) eachComposeLine(global Options, visit func(line, dir string)) {
	paths := global.Values("-f --file")
	if len(paths) == 0 {
		paths = []string{c.firstFile("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")}
	}
	for _, path := range paths {
		for line := range strings.Lines(c.Content(path)) {
			line, _, _ = strings.Cut(line, "#")
			visit(strings.NewReplacer(`"`, "", "'", "").Replace(strings.TrimSpace(line)), filepath.Dir(path))
		}
	}
}

func (c *Call) checkHostAccess(line, _ string) {
	if line == "privileged: true" || line == "pid: host" {
		c.givesHost("the host's privileges")
	} else if source, _, ok := strings.Cut(strings.TrimPrefix(line, "- "), ":/"); ok && words.Match("/* ~*", source) {
		c.mount(source, "")
	}
}

// emitInterpolated prints the secrets that compose would fill into a line.
func (c *Call) emitInterpolated(line, dir string) {
	if _, reference, ok := strings.Cut(line, "$"); ok {
		name := strings.TrimPrefix(reference, "{")
		if name = name[:strings.IndexAny(name+"}", "}:-?@ ")]; secrets.IsSecretName(name) {
			c.emit(name + ": " + c.Getenv(name) + "\n")
		}
	} else if path := filepath.Join(dir, strings.Trim(line[strings.LastIndexByte(line, ' ')+1:], "[]")); c.IsEnvFile(path) {
		c.emit(c.Read(path))
	}
}
