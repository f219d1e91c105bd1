package guard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/secrets"
)

const (
	// mostFollowed bounds the secrets of one command that are looked for in its effects.
	mostFollowed = 32
	// A shorter value, or a word of small letters, may as well be the name of a user, a database or a folder.
	shortestFollowed, longestWord = 6, 12
)

// redacted takes out of a decision any secret that the action spelt out.
func (v *visit) redacted(d policy.Decision) policy.Decision {
	followed := v.secretsInCommand()
	redact := func(text string) string {
		text = v.Policy.Redact(text)
		for _, s := range followed {
			text = strings.ReplaceAll(text, s.value, s.marker)
		}
		return text
	}
	d.Receipt = redact(d.Receipt)
	for i, effect := range d.Effects {
		d.Effects[i].Target, d.Effects[i].Text = redact(effect.Target), redact(effect.Text)
	}
	return d
}

type spelledSecret struct{ value, marker string }

// secretsInCommand returns the values that only the whole command gives away, the longest first. An effect quotes one
// part of it with its variables filled in, and there nothing says what such a value is.
func (v *visit) secretsInCommand() (found []spelledSecret) {
	command := v.action.Command
	for _, m := range v.Policy.FindSecrets(command) {
		value := command[m.Start:m.End]
		isWord := len(value) <= longestWord && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == ""
		if !m.Certain && len(value) >= shortestFollowed && !isWord && len(found) < mostFollowed {
			found = append(found, spelledSecret{value, m.Marker()})
		}
	}
	slices.SortFunc(found, func(a, b spelledSecret) int { return cmp.Compare(len(b.value), len(a.value)) })
	return found
}

// harmlessID returns an agent's id as it is, unless it holds a secret. Redacted, two ids could become one, so it is hashed.
func harmlessID(id string) string {
	if len(secrets.Find(id)) == 0 {
		return id
	}
	return approval.NewID(id)
}

// recordable redacts before it cuts, with room to spare, as a secret that is cut short would no longer be recognised.
func (v *visit) recordable(text string, limit int) string {
	return plain.Shorten(v.Policy.Redact(plain.Shorten(text, 16*limit)), limit)
}
