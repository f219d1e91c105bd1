package boundary

import (
	"slices"
	"strings"

	"github.com/beamguard/beam/core/words"
)

// environment returns the command's variables, and the names of the secret ones that it does not get.
func (b *builder) environment() (env, withheld []string) {
	for _, entry := range b.Env {
		switch name, _, _ := strings.Cut(entry, "="); {
		case words.Has(desktopVariables, name):
		case words.Has("TMPDIR TMP TEMP", name) && b.Temp != "":
			env = append(env, name+"=/tmp")
		case !b.needs(name) && (words.Match(vaultSessions, name) || len(b.Policy.FindSecrets(entry)) > 0):
			withheld = append(withheld, name)
		default:
			env = append(env, entry)
		}
	}
	slices.Sort(withheld)
	return env, withheld
}

// needs reports whether the command gets a variable even if it holds a secret.
func (b *builder) needs(name string) bool {
	return words.Has(proxyVariables, strings.ToUpper(name)) ||
		slices.ContainsFunc(b.Variables, func(pattern string) bool { return words.Like(pattern, name) }) ||
		slices.ContainsFunc(b.Agents, func(agent Agent) bool { return words.Match(signInVariables(agent.Name), name) })
}

// vaultSessions unlock Bitwarden and 1Password, and neither their names nor their values say so.
const vaultSessions = "BW_SESSION OP_SESSION_*"

// proxyVariables may hold a password, without which nothing can be reached.
const proxyVariables = "HTTP_PROXY HTTPS_PROXY ALL_PROXY"

// signInVariables are those with which an agent reaches its model.
func signInVariables(agent string) string {
	const (
		anthropic = "ANTHROPIC_* AWS_BEARER_TOKEN_BEDROCK "
		openAI    = "OPENAI_* AZURE_OPENAI_* "
		google    = "GEMINI_* GOOGLE_API_KEY GOOGLE_GENERATIVE_AI_API_KEY "
		providers = anthropic + openAI + google + "OPENROUTER_* GROQ_* MISTRAL_* DEEPSEEK_* XAI_* "
	)
	switch agent {
	case "claude":
		return anthropic + "CLAUDE_CODE_*"
	case "codex":
		return openAI + "CODEX_*"
	case "gemini":
		return google
	case "copilot":
		return "COPILOT_* GH_TOKEN GITHUB_TOKEN"
	case "cursor":
		return "CURSOR_*"
	}
	return providers + strings.ToUpper(agent) + "_*"
}
