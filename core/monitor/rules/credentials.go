package rules

import (
	"strings"

	"github.com/beamguard/beam/core/monitor/logline"
	"github.com/beamguard/beam/core/pattern"
	"github.com/beamguard/beam/core/secrets"
)

func (s *Set) matchLoggedSecrets(line *logline.Line, text []byte) {
	for _, m := range secrets.Find(view(text)) {
		if id := loggedSecret(view(text), m); id != "" {
			s.add(s.byID[id], line, pattern.Hit{Text: text, Start: m.Start, End: m.End})
		}
	}
}

// loggedSecret returns the rule for a secret in a log, or "". Redaction guesses freely because a wrong guess costs
// nothing; an alert needs more.
func loggedSecret(text string, m secrets.Match) string {
	switch {
	case m.Rule == "private-key":
		return "credentials.private_key"
	case m.Certain && m.Rule != "jwt":
		return "credentials.api_key"
	case m.Rule == "cookie":
		return ""
	case m.Rule == "authorization" && strings.Contains(strings.TrimRight(text[m.Start:m.End], "="), "="):
		// The next field, as in "token_type=Bearer expires_in=3600".
		return ""
	case m.Rule == "url-password" || m.Rule == "authorization" || isEnvironmentValue(text[:m.Start]):
		return "credentials.secret"
	case m.Rule == "jwt" && strings.HasSuffix(strings.ToLower(text[max(m.Start-7, 0):m.Start]), "bearer "):
		return "credentials.secret"
	}
	return "credentials.possible"
}

// isEnvironmentValue reports whether before ends with a name such as DB_PASSWORD and what assigns to it.
func isEnvironmentValue(before string) bool {
	named := strings.TrimRight(before, `=:"' `)
	name := named[len(strings.TrimRight(named, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")):]
	return len(name) >= len("TOKEN") && secrets.IsSecretName(name)
}

// matchSecretsInURL reports only a vendor's format: links carry one-time tokens and signatures by design.
func (s *Set) matchSecretsInURL(line *logline.Line, query []byte) {
	if len(query) < 20 {
		return
	}
	for _, m := range secrets.Find(view(query)) {
		// A signed link names its key's id, and Google's browser keys are public.
		if m.Certain && m.Rule != "jwt" && !strings.HasPrefix(m.Rule, "aws-access") && !strings.HasPrefix(view(query[m.Start:]), "AIza") {
			s.add(s.byID["credentials.in_url"], line, pattern.Hit{Text: query, Start: m.Start, End: m.End})
		}
	}
}
