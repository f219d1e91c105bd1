package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/app/workspace"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/files"
)

func newWorkspace(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "workspace",
		Short: "Run a team's server: policy for a fleet, and a dashboard of what happened",
		Long: `Run a team's server: policy for a fleet, and a dashboard of what happened.

Each option can also come from the environment: --database from BEAM_WORKSPACE_DATABASE, or
from the file that BEAM_WORKSPACE_DATABASE_FILE names, and so on.`,
		Example:     "  beam workspace serve\n  beam workspace backup beam.db",
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	cmd.AddCommand(newWorkspaceServe(a), newWorkspaceRecover(a), newWorkspaceBackup(a), newWorkspaceRestore(a))
	return cmd
}

// workspacePlace is where a workspace's data is.
type workspacePlace struct{ dir, database string }

// workspaceCommand finishes a command that works on a workspace's data, until it is interrupted.
func (a *app) workspaceCommand(cmd *cobra.Command, run func(ctx context.Context, at workspacePlace, args []string) error) *cobra.Command {
	var at workspacePlace
	cmd.Flags().StringVar(&at.database, "database", "", "use PostgreSQL at this `URL`, in place of SQLite in the state folder")
	cmd.Annotations = agentMayRun(false)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if address, err := url.Parse(at.database); err == nil && (address.Query().Has("password") || hasURLPassword(address)) {
			return errors.New("every user of this machine can read a command line; put the database's URL in BEAM_WORKSPACE_DATABASE, or in the file that BEAM_WORKSPACE_DATABASE_FILE names")
		}
		if err := workspaceFlagsFromEnvironment(cmd.LocalFlags()); err != nil {
			return err
		}
		if at.database != "" && !strings.HasPrefix(at.database, "postgres://") && !strings.HasPrefix(at.database, "postgresql://") {
			return errors.New("the database's URL must start with postgres://. For SQLite give none, and choose its folder with --home")
		}
		stateDir, err := a.stateDir()
		if err != nil {
			return err
		}
		at.dir = filepath.Join(stateDir, places.ServerFolder)
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return run(ctx, at, args)
	}
	return cmd
}

func hasURLPassword(address *url.URL) bool {
	_, has := address.User.Password()
	return has
}

func (at workspacePlace) use(ctx context.Context, work func(*store.Store) error) error {
	db, err := store.OpenWorkspace(ctx, at.dir, at.database)
	if err != nil {
		return err
	}
	return errors.Join(work(db), db.Close())
}

// useExisting is use for a command that would do harm by quietly working on a new, empty workspace.
func (at workspacePlace) useExisting(ctx context.Context, work func(*store.Store) error) error {
	if _, err := os.Stat(store.Path(at.dir)); at.database == "" && files.Missing(err) {
		return fmt.Errorf("there is no workspace in %s; give the --home or the --database that its server has", at.dir)
	}
	return at.use(ctx, work)
}

// workspaceVariable returns an option's value from the environment. One that is in a file may not be empty: a secret
// that failed to mount must not start a server on a new SQLite file.
func workspaceVariable(option string) (name, value string, err error) {
	name = "BEAM_WORKSPACE_" + strings.ToUpper(strings.ReplaceAll(option, "-", "_"))
	value, path := strings.TrimSpace(os.Getenv(name)), os.Getenv(name+"_FILE")
	if path == "" {
		return name, value, nil
	}
	if value != "" {
		return name, "", fmt.Errorf("set %s or %[1]s_FILE, not both", name)
	}
	data, err := files.ReadLimited(path, 64<<10)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if value = strings.TrimSpace(string(data)); err == nil && value == "" {
		err = fmt.Errorf("%s is empty", path)
	}
	if err != nil {
		return name, "", fmt.Errorf("read %s_FILE: %w", name, err)
	}
	return name, value, nil
}

func workspaceFlagsFromEnvironment(flags *pflag.FlagSet) (problems error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed || flag.Name == "help" {
			return
		}
		name, value, err := workspaceVariable(flag.Name)
		if value != "" {
			if err = flag.Value.Set(value); err != nil {
				err = fmt.Errorf("%s: %w", name, err)
			}
		}
		problems = errors.Join(problems, err)
	})
	return problems
}

// networksFlag reads addresses and CIDR ranges, with commas or blanks between them.
func networksFlag(into *[]netip.Prefix) func(string) error {
	return func(list string) error {
		for text := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
			prefix, err := netip.ParsePrefix(text)
			if address, addressErr := netip.ParseAddr(text); addressErr == nil {
				prefix, err = address.Unmap().Prefix(address.Unmap().BitLen())
			}
			if err != nil {
				return fmt.Errorf("%q is not an address or a range, such as 10.0.0.5 or 10.0.0.0/24", text)
			}
			*into = append(*into, prefix.Masked())
		}
		return nil
	}
}

func addWorkspaceAddressFlags(flags *pflag.FlagSet, o *workspace.Options) {
	flags.StringVar(&o.Listen, "listen", workspace.DefaultListen, "the `HOST:PORT` on which the server listens")
	flags.StringVar(&o.URL, "url", "", "the `URL` at which people and devices reach the server")
}

func newWorkspaceServe(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the workspace until interrupted",
		Long: `Serve the workspace until interrupted. With no options it keeps its data in SQLite, listens on
loopback, and prints a link with which the first owner signs in.

Each option can also come from the environment: --database from BEAM_WORKSPACE_DATABASE, or
from the file that BEAM_WORKSPACE_DATABASE_FILE names, and so on. The identity provider's
client secret comes only from BEAM_WORKSPACE_OIDC_CLIENT_SECRET, or its _FILE.`,
		Example: `  beam workspace serve
  beam workspace serve --listen :443 --url https://beam.example.com --tls-cert cert.pem --tls-key key.pem
  beam workspace serve --url https://beam.example.com --trusted-proxy 127.0.0.1 --database postgres://beam@db/beam`,
		Args: noArguments,
	}
	var o workspace.Options
	flags := cmd.Flags()
	addWorkspaceAddressFlags(flags, &o)
	flags.StringVar(&o.TLSCert, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `FILE`")
	flags.StringVar(&o.TLSKey, "tls-key", "", "the certificate's key, in this PEM `FILE`")
	flags.Func("trusted-proxy", "the address or `RANGE` of a proxy that ends TLS; may be repeated", networksFlag(&o.TrustedProxies))
	flags.BoolVar(&o.AllowPlainHTTP, "allow-plain-http", false, "take unencrypted requests from other machines")
	flags.Func("webhook-network", "an internal address or `RANGE` that webhooks may reach; may be repeated", networksFlag(&o.WebhookNetworks))
	flags.StringVar(&o.LLM.Provider, "llm", "", "check apps' findings with a model from `PROVIDER`, such as openai or ollama")
	flags.StringVar(&o.LLM.Model, "model", "", "with --llm, ask the model with this `NAME`")
	flags.StringVar(&o.LLM.BaseURL, "llm-url", "", "with --llm, reach the provider at `URL`")
	flags.StringVar(&o.SSO.Issuer, "oidc-issuer", "", "offer single sign-on with the OpenID Connect provider at this `URL`")
	flags.StringVar(&o.SSO.ClientID, "oidc-client-id", "", "the workspace's client `ID` at that provider")
	flags.Func("oidc-domain", "let people of this email `DOMAIN` join as members, uninvited; may be repeated", func(list string) error {
		o.SSO.Domains = append(o.SSO.Domains, strings.Fields(strings.ReplaceAll(list, ",", " "))...)
		return nil
	})
	flags.BoolVar(&o.SSO.Only, "oidc-only", false, "turn passwords off")
	return a.workspaceCommand(cmd, func(ctx context.Context, at workspacePlace, _ []string) error { return a.serveWorkspace(ctx, at, o) })
}

func (a *app) serveWorkspace(ctx context.Context, at workspacePlace, o workspace.Options) (err error) {
	if _, o.SSO.ClientSecret, err = workspaceVariable("oidc-client-secret"); err != nil {
		return err
	}
	if err := o.Check(); err != nil {
		return err
	}
	s, err := a.settings()
	if err != nil {
		return err
	}
	client, err := network.For(s)
	if err != nil {
		return err
	}
	reviewer, checker, err := a.workspaceCheckers(ctx, o.LLM, s, client)
	if err != nil {
		return err
	}
	return at.use(ctx, func(db *store.Store) error {
		return workspace.Server{
			Reviewer: reviewer, Advisories: checker,
			Options: o, Version: a.versionName(), Store: db, Outbound: client, Log: slog.New(slog.NewTextHandler(a.Err, nil)),
			Ready: func(address *url.URL, link string) {
				if link != "" {
					fmt.Fprintf(a.Out, "To become its first owner, open this link. It works once, for 24 hours:\n\n  %s\n\n", link)
				}
				fmt.Fprintln(a.Out, "The workspace is at", address)
			},
		}.Run(ctx)
	})
}
