package places

import (
	"path"
	"strings"

	"github.com/beamguard/beam/core/words"
)

// Secrecy is what a file's name says about the secrets in it.
type Secrecy uint8

// The degrees of secrecy.
const (
	Public    Secrecy = iota
	EnvFile           // NAME=value lines, of which some are secret
	Secret            // secret as a whole
	LikelyKey         // secret unless its content shows otherwise: a .pem may be a certificate
	Mixed             // settings that sometimes hold a token: its content decides
)

const (
	templates = "example examples sample template tmpl tpl dist defaults schema enc encrypted age gpg"
	programs  = ".go .py .js .mjs .cjs .ts .tsx .jsx .rb .rs .java .kt .c .h .cs .php .md .lock .pub .html"

	envNames    = ".env .env.* .env-* .env_* *.env .dev.vars .secrets .flaskenv"
	secretNames = "id_rsa* id_dsa* id_ecdsa* id_ed25519* *_rsa *_ed25519 ssh_host_*_key *.p12 *.pfx *.jks *.keystore *.kdbx *.ppk " +
		".netrc _netrc .pgpass .git-credentials .vault-token .vault_pass* .credentials.json master.key .htpasswd " +
		"application_default_credentials.json"
	keyNames = "*.pem *.key *.p8 credentials credentials.json *-credentials.json *_credentials.json client_secret*.json " +
		"service-account*.json service_account*.json serviceaccount*.json *-adminsdk-*.json sa-key.json gcp-key.json " +
		"secrets.json secrets.yml secrets.yaml secrets.toml kubeconfig *.kubeconfig *.tfstate *.tfstate.backup"
	mixedNames = ".npmrc .yarnrc .yarnrc.yml .pypirc .envrc .my.cnf *.tfvars auth.json wp-config.php"

	secretFolders = ".ssh .gnupg .aws .azure .config/gcloud .password-store .local/share/keyrings library/keychains .config/sops/age " +
		"appdata/roaming/gcloud appdata/roaming/gnupg appdata/roaming/sops/age appdata/roaming/microsoft/credentials " +
		"appdata/local/microsoft/credentials appdata/roaming/microsoft/protect appdata/local/microsoft/vault"
	// publicFiles are the files in secretFolders that hold no secret.
	publicFiles = "*.pub known_hosts* authorized_keys* config allowed_signers *.conf active_config config_* pubring.*"
	homeSecrets = ".kube/config .docker/config.json .config/gh/hosts.yml .config/glab-cli/config.yml .config/hub " +
		".config/git/credentials .cargo/credentials* .gem/credentials .terraform.d/credentials* .terraformrc .pulumi/credentials.json " +
		".codex/auth.json .gemini/oauth_creds.json .config/rclone/rclone.conf .s3cfg .boto .fly/config.yml .config/doctl " +
		".config/stripe .cache/huggingface/token .huggingface/token .kaggle/kaggle.json .oci .databrickscfg .config/op " +
		".npmrc .pypirc .my.cnf appdata/roaming/github*cli/hosts.yml appdata/roaming/rclone/rclone.conf appdata/roaming/doctl " +
		"appdata/roaming/terraform.d/credentials* appdata/roaming/terraform.rc appdata/roaming/postgresql/pgpass.conf"
	homeMixed     = ".bashrc .bash_profile .profile .zshrc .zshenv .zprofile .gitconfig .claude.json .m2/settings.xml .gradle/gradle.properties"
	systemSecrets = "/etc/shadow* /etc/gshadow* /etc/master.passwd /etc/ssl/private /run/secrets /var/run/secrets " +
		"/proc/*/environ /etc/kubernetes/*.conf /etc/rancher/k3s/k3s.yaml /etc/wireguard /mnt/*/windows/system32/config"
)

// SecrecyOf tells from an absolute path whether the file holds secrets.
func (m *Map) SecrecyOf(file string) Secrecy {
	name := fold(file)
	base := path.Base(name)
	if rest, ok := m.inHome(file, name); ok {
		switch {
		case under(rest, secretFolders) && !words.Match(publicFiles, base), under(rest, homeSecrets) && !words.Match(mixedNames, base):
			return Secret
		case under(rest, homeSecrets):
			return LikelyKey
		case words.Has(homeMixed, rest):
			return Mixed
		}
	} else if under(strings.TrimPrefix(name, macPrivate), systemSecrets) {
		return Secret
	}
	switch {
	case words.Match(mixedNames, base):
		return Mixed
	case words.Has(programs, path.Ext(base)), words.Match("*/node_modules/* */site-packages/* */.github/*.yml", name):
		return Public
	}
	secrecy := Public
	switch {
	case words.Match(envNames, base):
		secrecy = EnvFile
	case words.Match(secretNames, base):
		secrecy = Secret
	case words.Match(keyNames, base) && !under(name, "/etc/ssl /etc/pki /usr"):
		secrecy = LikelyKey
	}
	if secrecy != Public && words.AnyOf(templates, base) {
		return Public
	}
	return secrecy
}

// HoldsCredentials reports whether dir is a folder kept for credentials.
func (m *Map) HoldsCredentials(dir string) bool {
	rest, ok := m.BelowHome(dir)
	return ok && (words.Has(secretFolders, rest) || words.Has(".kube .docker .config .config/gh", rest))
}
