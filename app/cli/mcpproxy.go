package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/gateway"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/mcp"
	"github.com/beamguard/beam/core/outbound"
)

type proxyOptions struct {
	agent, name, bearerFrom string
	headerFrom              []string
	timeout                 time.Duration
	install.Launch
}

func newMCPProxy(a *app) *cobra.Command {
	var opts proxyOptions
	cmd := &cobra.Command{
		Use:   "proxy [flags] {-- COMMAND... | --url URL}",
		Short: "Stand between an agent and one MCP server",
		Long: `Speak MCP on standard input and output, and relay it to a program or to a streamable HTTP server.
"beam mcp protect" has agents start this; by hand, it serves any other MCP client.

An address may also be given in ` + install.URLVariable + `, and headers in ` + install.HeaderVariable + `1, _2 and so on, as "Name: value".`,
		Example: `  beam mcp proxy --name files -- npx -y @modelcontextprotocol/server-filesystem .
  beam mcp proxy --name docs --url https://mcp.example.com/mcp --bearer-from DOCS_TOKEN`,
		Annotations: agentMayRun(false),
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.Argv = args; len(args) == 0 {
				opts.readEnvironment()
			}
			if (len(args) == 0) == (opts.URL == "") {
				return usageError(cmd, errors.New("give either a command after -- or an address"))
			}
			if opts.timeout <= 0 {
				return usageError(cmd, errors.New("--timeout takes a length of time, such as 90s or 1h"))
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			proxy, err := a.newProxy(opts, a.Err)
			if err != nil {
				return err
			}
			// At the default, a heap this small is collected several times for one large result.
			debug.SetGCPercent(300)
			return proxy.Serve(ctx, a.In, a.Out)
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&opts.name, "name", "", "the server's `NAME` in policy and the log (default: its program or host)")
	flags.StringVar(&opts.agent, "agent", "", "the `AGENT` that starts it (default: as the client names itself)")
	flags.StringVar(&opts.URL, "url", "", "relay to the streamable HTTP server at this `URL`")
	flags.StringVar(&opts.bearerFrom, "bearer-from", "", "send the token in this environment `VARIABLE`")
	flags.StringArrayVar(&opts.headerFrom, "header-from", nil, "send a header whose value is in a variable, as `HEADER=VARIABLE`")
	flags.DurationVar(&opts.timeout, "timeout", mcp.DefaultTimeout, "fail a request once the server has been silent for `DURATION`")
	flags.StringArray("was", nil, "what unprotect puts back in the entry")
	_ = flags.MarkHidden("was") // It fails only for a flag that does not exist.
	return cmd
}

func (o *proxyOptions) readEnvironment() {
	o.URL = cmp.Or(o.URL, os.Getenv(install.URLVariable))
	for _, variable := range os.Environ() {
		if name, header, _ := strings.Cut(variable, "="); strings.HasPrefix(name, install.HeaderVariable) {
			o.Headers = append(o.Headers, header)
		}
	}
	for _, pair := range o.headerFrom {
		if header, variable, _ := strings.Cut(pair, "="); os.Getenv(variable) != "" {
			o.Headers = append(o.Headers, header+": "+os.Getenv(variable))
		}
	}
}

func (a *app) newProxy(opts proxyOptions, log io.Writer) (*mcp.Proxy, error) {
	stateDir, err := a.stateDir()
	if err != nil {
		return nil, err
	}
	dir, err := workingDir()
	if err != nil {
		return nil, err
	}
	p := &mcp.Proxy{Gate: gateway.Gate(stateDir), Server: mcp.Server{Agent: opts.agent}, Session: "mcp-" + strings.ToLower(rand.Text()),
		Dir: dir, Timeout: opts.timeout, Linger: 10 * time.Second, Log: log}
	if len(opts.Argv) > 0 {
		p.Server.Name, p.Server.Target = cmp.Or(opts.name, filepath.Base(opts.Argv[0])), approval.NewID(opts.Argv...)
		p.Upstream = &mcp.Command{Argv: opts.Argv, Env: opts.Env, Dir: opts.Dir, Stderr: log, Terminate: syscall.SIGTERM}
		return p, nil
	}

	remote := &mcp.Remote{Header: http.Header{}}
	if remote.URL, err = outbound.ParseAddress(opts.URL); err != nil {
		return nil, err
	}
	for _, header := range opts.Headers {
		name, value, _ := strings.Cut(header, ":")
		remote.Header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	if opts.bearerFrom != "" {
		token := strings.TrimSpace(os.Getenv(opts.bearerFrom))
		if token == "" {
			return nil, fmt.Errorf("%s is not set, and is to hold the server's token", opts.bearerFrom)
		}
		remote.Header.Set("Authorization", "Bearer "+token)
	}
	remote.Client, err = a.mcpClient()
	p.Server.Name, p.Server.Target = cmp.Or(opts.name, remote.URL.Hostname()), approval.NewID(remote.URL.Host, remote.URL.Path)
	p.Upstream = remote
	return p, err
}
