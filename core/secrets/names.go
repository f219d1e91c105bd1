package secrets

import (
	"strings"

	"github.com/beamguard/beam/core/ascii"
)

// nameKind says what a name promises about its value.
type nameKind uint8

const (
	notSecret    nameKind = iota
	vagueName             // "auth", "pass", "credentials": often a setting or a counter
	tokenName             // a key or token, which is one word
	passwordName          // chosen by a person, so it may be a dictionary word or a phrase
)

// IsSecretName reports whether the name of a variable, field, flag or header
// says that its value is a secret: API_KEY, PGPASSWORD and clientSecret do;
// PWD, SORT_KEY, MAX_TOKENS and PASSWORD_FILE do not.
func IsSecretName(name string) bool { return classify(name) != notSecret }

// maxNameWords is how many words at the end of a name are considered.
const maxNameWords = 12

func classify(name string) nameKind {
	name = name[max(0, len(name)-window):]
	var folded [window]byte
	for i := range len(name) {
		folded[i] = ascii.Lower(name[i])
	}
	var spans [maxNameWords]struct{ start, end int }
	n := 0
	for start, end := nextWord(name, 0); start < end; start, end = nextWord(name, end) {
		if n == len(spans) {
			n = copy(spans[:], spans[1:])
		}
		spans[n].start, spans[n].end = start, end
		n++
	}
	word := func(i int) []byte {
		if i < 0 || i >= n {
			return nil
		}
		return folded[spans[i].start:spans[i].end]
	}
	if n > 1 && isSwitchWord(string(word(0))) {
		return notSecret
	}

	// Environment variables are named freely (STRIPE_KEY, GITHUB_TOKEN_ALICE), so
	// there an unknown word leaves a name secret. In code (mapKey, tokenStream) it does not.
	env := !has(name, lower)
	unknownSuffix := false
	for i := n - 1; i >= 0; i-- {
		before, this := string(word(i-1)), string(word(i))
		if this == "id" && before == "key" && string(word(i-2)) == "access" {
			continue // half of an AWS credential
		}
		kind := wordKind(before, this, env)
		switch {
		case kind == notSecret && isVariantWord(this):
		case kind == notSecret && env && !isAboutWord(this) && !isKeyOrToken(this):
			unknownSuffix = true
		case kind == notSecret, unknownSuffix && (kind == vagueName || i == 0 && this == "token"):
			return notSecret
		default:
			for j := range i {
				if isPublicWord(string(word(j))) {
					return notSecret
				}
			}
			return kind
		}
	}
	return notSecret
}

// nextWord returns the first word of name from i. Anything but a letter separates
// words, and so does a change of case: "xAPIKey2" has x, API and Key.
func nextWord(name string, i int) (start, end int) {
	for i < len(name) && !is(name, i, letter) {
		i++
	}
	end = skip(name, i, upper)
	if end-i > 1 && is(name, end, lower) {
		return i, end - 1
	}
	return i, skip(name, end, lower)
}

// wordKind judges a word of a name, given the word before it.
func wordKind(before, word string, env bool) nameKind {
	switch word {
	case "key":
		if isCredentialWord(before) || env && before != "" && !isDataWord(before) {
			return tokenName
		}
	case "token":
		if !isStreamWord(before) {
			return tokenName
		}
	case "keys", "tokens":
		if before == "api" {
			return tokenName
		}
	case "pass", "pwd", "pw":
		if before == "" && word == "pass" {
			return vagueName
		}
		if isCredentialWord(before) || isAccountWord(before) || env && before != "" && !isDataWord(before) {
			return passwordName
		}
	case "pat":
		if env && before != "" || isCredentialWord(before) {
			return vagueName
		}
	case "auth", "credential", "credentials", "creds", "cookie":
		return vagueName
	case "mnemonic":
		if env {
			return passwordName
		}
	case "authorization", "dsn", "jwt":
		return tokenName
	case "sshpass", "pgpass", "dbpass", "dbpwd", "requirepass", "masterauth", "storepass", "keypass", "passcode":
		return passwordName
	case "nopasswd", "chpasswd", "htpasswd", "gpasswd":
	default:
		return compoundKind(word)
	}
	return notSecret
}

// compoundKind judges a word by its ending, as in PGPASSWORD or apikey.
func compoundKind(word string) nameKind {
	switch {
	case strings.HasSuffix(word, "password"), strings.HasSuffix(word, "passwd"), strings.HasSuffix(word, "passphrase"):
		return passwordName
	case strings.HasSuffix(word, "secret"),
		strings.HasSuffix(word, "token") && isCredentialWord(word[:len(word)-len("token")]),
		strings.HasSuffix(word, "key") && isCredentialWord(word[:len(word)-len("key")]),
		strings.HasSuffix(word, "apikey"):
		return tokenName
	}
	return notSecret
}

func isKeyOrToken(word string) bool {
	return word == "key" || word == "keys" || word == "token" || word == "tokens"
}

// isCredentialWord lists the words that make a following "key" a credential.
func isCredentialWord(word string) bool {
	switch word {
	case "api", "secret", "private", "priv", "access", "auth", "app", "application", "master", "admin",
		"signing", "encryption", "decryption", "hmac", "aes", "jwt", "ssh", "deploy", "license", "licence",
		"account", "subscription", "consumer", "service", "role", "client", "webhook", "functions",
		"refresh", "bearer", "oauth", "bot", "shared", "preshared", "unseal",
		"openai", "anthropic", "gemini", "stripe", "aws", "azure", "github", "gh", "gitlab", "npm",
		"sendgrid", "mailgun", "supabase", "slack":
		return true
	}
	return false
}

// isAccountWord lists the words that make a following "pass" a password.
func isAccountWord(word string) bool {
	switch word {
	case "db", "database", "mysql", "pg", "postgres", "redis", "mongo", "sql", "smtp", "mail", "email",
		"ftp", "ldap", "user", "root", "login", "become", "sudo", "vault", "keystore":
		return true
	}
	return false
}

// isDataWord lists the words after which a key or pass belongs to a data structure, a keyboard or a test run.
func isDataWord(word string) bool {
	switch word {
	case "sort", "cache", "primary", "foreign", "partition", "hash", "range", "row", "column", "index",
		"unique", "composite", "lookup", "map", "object", "routing", "shard", "group",
		"dedup", "storage", "state", "context", "config", "settings", "query", "search", "filter", "field",
		"id", "name", "type", "label", "tag", "meta", "metadata", "translation", "message", "issue",
		"project", "registry", "reg", "lock", "queue", "item", "entry", "parent", "theme", "site", "host",
		"hot", "shift", "ctrl", "control", "alt", "escape", "enter", "arrow", "modifier", "prefix", "gpg",
		"old", "render", "single", "multi", "total", "tests", "all", "must", "should",
		"s": // S3_KEY
		return true
	}
	return isStreamWord(word)
}

// isStreamWord lists the words after which a token belongs to a parser, a model or a paged list.
func isStreamWord(word string) bool {
	switch word {
	case "max", "min", "num", "per", "next", "prev", "previous", "last", "first", "second", "current", "cur",
		"start", "end", "stop", "page", "pagination", "continuation", "cancel", "cancellation", "idempotency",
		"eos", "bos", "pad", "unk", "sep", "cls", "mask", "eof", "special", "design", "unexpected",
		"bad", "invalid", "unknown", "missing", "error", "err", "empty", "duplicate", "open", "close":
		return true
	}
	return false
}

// isVariantWord lists the endings that pick one of several secrets, or its encoding.
func isVariantWord(word string) bool {
	switch word {
	case "prod", "production", "staging", "stage", "dev", "development", "live", "test", "local", "old", "new",
		"v", "b", "base", "hex", "pem", "json", "value", "plain", "plaintext", "confirmation", "confirm":
		return true
	}
	return false
}

// isAboutWord lists the endings of a name that describes a secret and does not hold it.
func isAboutWord(word string) bool {
	switch word {
	case "file", "files", "filename", "path", "dir", "directory", "folder", "location", "url", "uri", "endpoint",
		"host", "port", "sock", "socket", "fd", "stdin", "name", "names", "id", "ids", "arn", "ref", "var", "env",
		"type", "kind", "mode", "method", "format", "version", "algorithm", "alg", "algo", "encoding", "scheme",
		"length", "len", "size", "bits", "bytes", "count", "limit", "max", "min", "budget", "usage", "rate", "rounds",
		"ttl", "timeout", "expiry", "expires", "expiration", "expired", "lifetime", "age", "interval", "time", "at",
		"ms", "seconds", "minutes", "hours", "days", "header", "field", "param", "prefix", "suffix", "label",
		"enabled", "disabled", "required", "set", "exists", "present", "found", "missing", "valid", "invalid",
		"error", "failed", "command", "cmd", "helper", "provider", "backend", "store", "manager", "source",
		"policy", "pattern", "regex", "re", "prompt", "message", "issuer", "audience", "scope", "scopes",
		"region", "user", "username", "email", "fingerprint", "info", "flag", "flags", "status", "reset", "cache", "pub", "public":
		return true
	}
	return false
}

// isSwitchWord lists the first words of a name that turns something on or off.
func isSwitchWord(word string) bool {
	switch word {
	case "no", "ask", "use", "skip", "show", "hide", "has", "is", "with", "without", "require", "requires", "needs",
		"enable", "disable", "allow", "prompt", "print", "generate", "forgot", "err", "max", "min", "num":
		return true
	}
	return false
}

func isPublicWord(word string) bool {
	return word == "public" || word == "pub" || word == "publishable" || word == "anon"
}
