package policies

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/store"
)

// MaxDocument bounds one scope's policy.
const MaxDocument = 128 << 10

// Mistakes is what is wrong in something that an admin wrote, in words for them.
type Mistakes []string

func (m Mistakes) Error() string { return strings.Join(m, "\n") }

// Unwrap makes them a Problem, which the admin is shown.
func (m Mistakes) Unwrap() error { return fleet.Problem(m.Error()) }

// Mistake words a problem at a line of a text. It quotes the line, as a form's field does not number them.
func Mistake(what, text string, line int, message string) string {
	lines := strings.Split(text, "\n")
	if line < 1 || line > len(lines) {
		return what + ": " + message
	}
	return fmt.Sprintf("%s, line %d: %s\n→ %s", what, line, message, plain.Shorten(strings.TrimSpace(lines[line-1]), 120))
}

// Check returns Mistakes unless text would do as a scope's policy, with each other scope's that it is combined with.
func Check(ctx context.Context, from store.Reader, scope, text string) error {
	if len(text) > MaxDocument {
		return Mistakes{fmt.Sprintf("The policy is larger than %d KB.", MaxDocument>>10)}
	}
	others, err := InForce(ctx, from)
	if err != nil {
		return err
	}
	var under string
	if i := slices.IndexFunc(others, func(v Version) bool { return v.Scope == Organisation }); i >= 0 && scope != Organisation {
		under = others[i].Policy
	}
	var mistakes Mistakes
	for _, p := range problemsOver(under, text) {
		mistakes = append(mistakes, Mistake("Policy", text, p.Line, p.Message))
	}
	if len(mistakes) > 0 {
		return mistakes
	}
	for _, other := range others {
		// Only an exception can depend on the policy under it.
		if scope != Organisation || other.Scope == Organisation || !strings.Contains(strings.ToLower(other.Policy), "exceptions") {
			continue
		}
		if problems := problemsOver(text, other.Policy); len(problems) > 0 {
			user, err := people.Get(ctx, from, other.Scope)
			if err != nil {
				return err
			}
			return Mistakes{fmt.Sprintf("Change the policy of %s first, as this would spoil its line %d: %s", user.Email, problems[0].Line, problems[0].Message)}
		}
	}
	return nil
}

// problemsOver returns those of a policy that lies on top of a sound one, whose rules its exceptions may name.
func problemsOver(under, text string) []policy.Problem {
	file := read(orEmpty(text))
	problems := problemsOf(file)
	for _, rule := range file.Rules {
		if rule.ID == BlockRule {
			problems = append(problems, policy.Problem{Line: rule.Line, Message: "the id " + BlockRule + " is kept for the servers that are blocked", Broken: true})
		}
	}
	if slices.ContainsFunc(problems, func(p policy.Problem) bool { return p.Broken }) {
		return problems
	}
	combined, err := combinePolicies(nil, under, text)
	if err != nil {
		return append(problems, policy.Problem{Message: err.Error()})
	}
	together := problemsOf(read(combined))
	for i := range together {
		together[i].Line = 0
		if at := slices.IndexFunc(problems, func(p policy.Problem) bool { return cause(p) == cause(together[i]) }); at >= 0 {
			together[i].Line = problems[at].Line
			problems = slices.Delete(problems, at, at+1)
		}
	}
	return together
}

// cause leaves out a problem's hint, which depends on the rules around it.
func cause(p policy.Problem) string {
	cause, _, _ := strings.Cut(p.Message, ";")
	return cause
}

func read(text string) *policy.File {
	return policy.Combine(policy.Options{UserMayRelax: true}, []policy.Source{{Layer: policy.Workspace, Data: []byte(text)}}).Files[0]
}

// problemsOf leaves the examples of rules untried: analysing a command reads the disk, and this one is the server's.
func problemsOf(f *policy.File) []policy.Problem {
	for i := range f.Rules {
		f.Rules[i].Examples = nil
	}
	problems, _ := f.Check(agents.Names(), nil)
	return problems
}
