package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/environ"
)

const dockerRunValued = "-v -e -p -w -u -h -l -m --volume --mount --env --env-file --name --network --net --publish --workdir --user --entrypoint " +
	"--platform --pid --ipc --userns --cap-add --cap-drop --device --security-opt --label --memory --cpus --restart --add-host --hostname --tmpfs " +
	"--shm-size --gpus --pull --ulimit --health-cmd --health-interval --volumes-from --link --index"

var containerPrograms = []Program{
	{Names: "docker podman nerdctl", Valued: "-H --host --context", System: effects.Container, Context: "DOCKER_HOST DOCKER_CONTEXT",
		Verbs: []Verb{
			{"compose", compose}, {"run|create", dockerRun}, {"container run|create", dockerRun}, {"exec", dockerExec}, {"container exec", dockerExec},
			{"ps", listsContainers}, {"container ls|ps", listsContainers}, {"rm|kill|stop|restart", stopsContainers}, {"container rm|kill|stop|restart", stopsContainers},
			{"volume create", createsVolume}, {"volume rm|remove", removesVolumes}, {"volume prune", destroys}, {"system prune --volumes|-a|--all", destroys},
			{"system reset", destroys}, {"stack|service|secret|swarm rm|remove|leave", destroys}, {"stack|service deploy|update|scale|create", changes},
			{"push", changes}, {"pull", installs}, {"cp", dockerCopy}, {"inspect", inspects},
		},
		Stops: []string{"docker run -v /var/run/docker.sock:/s a", "docker run -v ~/.ssh:/k:ro a", "docker run --pid=host a", `docker run -v "$PWD":/w -w /w a rm -rf src`,
			"docker run -v pgdata:/d a rm -rf /d/base", "docker volume rm pgdata", "docker ps -q | xargs docker kill", "docker exec db psql -c 'drop table t'",
			"docker compose down -v", "docker compose exec -T db dropdb app", "docker exec app rm -rf /data", "docker exec app env", "docker stop prod-db"},
		Passes: []string{"docker rm -f web", "docker compose down", "docker compose -p app-test down -v", "docker image prune -f", "docker run --env-file .env a",
			"docker rm -f $(docker ps -aq --filter name=test)", "docker exec pg-test psql -c 'drop table t'", "docker run --rm a env", "docker push example/app:1",
			"docker compose exec db psql app_test -c 'truncate t'", "docker run -d --name pg postgres && docker exec pg dropdb app"}},
	{Names: "docker-compose podman-compose", System: effects.Container, Context: "DOCKER_HOST DOCKER_CONTEXT", Does: compose, Stops: []string{"docker-compose down --volumes"}},
}

// everyContainer is what an unfiltered docker ps prints, as far as later commands are concerned.
const everyContainer = "(every-container)"

func listsContainers(c *Call) {
	if !c.Has("-f --filter -l -n") && c.Has("-q --quiet") {
		c.emit(everyContainer + "\n")
	}
}

func stopsContainers(c *Call) {
	if slices.Contains(c.rest, everyContainer) {
		c.ChangeSystem(world.Change{System: effects.Container, Target: "every container", Traits: effects.Destructive,
			Text: "Stops or removes every container on the machine"})
	} else {
		changes(c)
	}
}

func inspects(c *Call) {
	if strings.Contains(strings.Join(c.Args, " "), ".Env") {
		c.emit(c.Enter(c.container(operand(c.rest, 0)), "").Environ())
	}
}

func createsVolume(c *Call) { c.Remember("volume "+operand(c.rest, 0), "made") }

func removesVolumes(c *Call) {
	if slices.ContainsFunc(c.rest, func(name string) bool {
		return c.Recall("volume "+name) == "" && !world.IsScratchName(name) || words.AnyOf("dev", name)
	}) {
		destroys(c)
	}
}

func dockerCopy(c *Call) {
	if name, path, ok := remotePath(operand(c.rest, 1)); ok {
		c.Enter(c.container(name), "").Write(path, c.ReadTree(c.rest[0], nil), world.Replace)
	} else if name, path, ok := remotePath(operand(c.rest, 0)); ok {
		c.Write(c.Into(path, operand(c.rest, 1)), c.Enter(c.container(name), "").Read(path), world.Replace)
	}
}

func (c *Call) container(name string) world.Machine {
	return world.Machine{Name: name, System: effects.Container, Throwaway: c.Recall("container "+name) != "",
		Labels: c.Value("-H --host --context") + " " + c.Getenv("DOCKER_HOST") + " " + c.Getenv("DOCKER_CONTEXT")}
}

func dockerExec(c *Call) {
	o := parse(c.after(), dockerRunValued, 0)
	c.runInside(c.container(operand(o.Operands, 0)), o)
}

// runInside follows the command of a docker run or exec, whose first operand is the image or container.
func (c *Call) runInside(m world.Machine, o Options) {
	inside := c.Enter(m, o.Value("-w --workdir"))
	for _, path := range o.Values("--env-file") {
		for line := range strings.Lines(c.Load(c.Read(path))) {
			if name, value, ok := environ.ParseLine(line); ok {
				inside.Export(name, value)
			}
		}
	}
	for _, setting := range o.Values("-e --env") {
		name, value, given := strings.Cut(setting, "=")
		if !given {
			value = c.Getenv(name)
		}
		inside.Export(name, value)
	}
	argv := from(o.Operands, 1)
	if entrypoint := o.Value("--entrypoint"); entrypoint != "" {
		argv = append([]string{entrypoint}, argv...)
	}
	c.runIn(inside, argv, c.Load(c.Stdin))
}

func dockerRun(c *Call) {
	o := parse(c.after(), dockerRunValued, 0)
	m := c.container(cmp.Or(o.Value("--name"), operand(o.Operands, 0)))
	m.Throwaway = true
	c.Note(effects.Effect{Kind: effects.Install, Target: operand(o.Operands, 0), Text: "Runs the image " + operand(o.Operands, 0)})
	if o.Has("--privileged") || slices.Contains(o.Values("--pid --userns"), "host") || words.AnyOf("all admin module", strings.Join(o.Values("--cap-add"), " ")) {
		c.givesHost("the host's privileges")
	}
	for _, volume := range o.Values("-v --volume") {
		if source, rest, ok := cutAfterPath(volume); ok {
			inside, _, _ := strings.Cut(rest, ":")
			m.Mounts = append(m.Mounts, c.mount(source, inside))
		}
	}
	for _, mount := range o.Values("--mount") {
		fields := parse(strings.Fields("--"+strings.ReplaceAll(mount, ",", " --")), "", -1)
		if source := fields.Value("--source --src"); source != "" {
			m.Mounts = append(m.Mounts, c.mount(source, fields.Value("--target --dst --destination")))
		}
	}
	if len(m.Mounts) == 0 {
		c.Remember("container "+m.Name, "made")
	}
	c.runInside(m, o)
}

func (c *Call) mount(source, inside string) world.Mount {
	if rest, ok := strings.CutPrefix(source, "~"); ok {
		source = c.Getenv("HOME") + rest
	}
	if !strings.ContainsAny(source, `/\.`) && !mark.In(source) || c.Machine != nil {
		return world.Mount{Inside: inside}
	}
	host := c.Resolve(source)
	if filepath.IsAbs(host) {
		switch place := c.Places.Of(host); {
		case strings.HasSuffix(host, "docker.sock") || strings.HasSuffix(host, "podman.sock"):
			c.givesHost("the Docker socket, and so the host")
		case c.Places.IsVital(host) || c.Places.HoldsCredentials(host) || place == places.Personal || place == places.Beam || place == places.Disk ||
			place != places.Project && c.Places.SecrecyOf(host) == places.Secret:
			c.givesHost(c.Name(host))
		}
	}
	return world.Mount{Inside: inside, Host: host}
}

func (c *Call) givesHost(what string) {
	c.Note(effects.Effect{Kind: effects.Change, System: effects.Container, Target: what, Traits: effects.HostAccess, Text: "Gives a container " + what})
}
