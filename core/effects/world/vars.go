package world

import (
	"maps"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/secrets"
)

// Var is a variable.
type Var struct {
	Value string
	// List holds the items of an array.
	List     []string
	Exported bool
	// Removed hides a variable of the agent's environment.
	Removed bool
	// Others are the values that it has instead if a branch went the other way.
	Others []string
	// Unsure is true when it may have another value, or none.
	Unsure bool
}

// Vars is the variables that a process has set, over those of the agent's environment.
type Vars struct {
	set map[string]Var
	// inherits is false once the agent's environment is out of reach.
	inherits bool
	// Open is true when something unknown may have set more variables.
	Open bool
}

// varCost is what copying or merging one variable costs, in bytes of text.
const varCost = 16

// maxOthers bounds the alternative values of one variable. The last place goes to an unknown value.
const maxOthers = 6

// Clone returns a copy.
func (v *Vars) Clone() *Vars {
	clone := *v
	clone.set = maps.Clone(v.set)
	return &clone
}

func (v *Vars) exported() *Vars {
	clone := v.Clone()
	maps.DeleteFunc(clone.set, func(_ string, variable Var) bool { return !variable.Exported && !variable.Removed })
	return clone
}

// SpendOnVars pays for a pass over all the variables.
func (p *Process) SpendOnVars() { p.Spend(len(p.Vars.set) * varCost) }

// Put stores a variable as it is given.
func (v *Vars) Put(name string, variable Var) {
	if v.set == nil {
		v.set = map[string]Var{}
	}
	v.set[name] = variable
}

// Clear empties the environment.
func (v *Vars) Clear() { *v = Vars{} }

// Set gives a variable a value. One that was exported stays so.
func (p *Process) Set(name, value string) {
	old, ok := p.Vars.set[name]
	if !ok {
		_, old.Exported = p.inherited(name)
	}
	p.Vars.Put(name, Var{Value: value, Exported: old.Exported})
}

// Export sets a variable for p and the programs that it starts.
func (p *Process) Export(name, value string) { p.Vars.Put(name, Var{Value: value, Exported: true}) }

// Lookup returns a variable. One with a secret's name that the action did not set is taken to hold a secret,
// since the agent's shell may have variables that the hook has not.
func (p *Process) Lookup(name string) (Var, bool) {
	if variable, ok := p.Vars.set[name]; ok {
		return variable, !variable.Removed
	}
	value, ok := p.inherited(name)
	switch {
	case secrets.IsSecretName(name) && (p.Vars.inherits || p.Vars.Open) && !p.Machine.isThrowaway():
		value, ok = p.secret(origin{name: name, value: value}), true
	case ok && strings.Contains(value, "://"):
		value = p.maskFound(value, origin{name: name})
	case !ok && p.Vars.Open:
		return Var{Value: mark.Unknown + p.Unset(name)}, true
	}
	return Var{Value: value, Exported: ok}, ok
}

// Getenv returns a variable's value, or "" when it is not known to be set.
func (p *Process) Getenv(name string) string {
	variable, _ := p.Lookup(name)
	if _, assigned := p.Vars.set[name]; !assigned && !variable.Exported {
		return ""
	}
	return variable.Value
}

// Assigned reports whether the action itself has given a variable a value.
func (p *Process) Assigned(name string) bool { return p.Vars.set[name].Value != "" }

// HomeIsTemporary reports whether the action has pointed HOME at a temp folder, as one does to try a program out.
func (p *Process) HomeIsTemporary() bool {
	home, assigned := p.Vars.set["HOME"]
	place, _ := p.Place(home.Value)
	return assigned && (place == places.Scratch || place == places.Project)
}

func (p *Process) inherited(name string) (string, bool) {
	if !p.Vars.inherits {
		return "", false
	}
	for _, entry := range p.Env {
		if value, ok := strings.CutPrefix(entry, name); ok && strings.HasPrefix(value, "=") {
			return mark.Scrub(value[1:]), true
		}
	}
	if name == "HOME" { // Git Bash sets it so, but the hook need not have been started by Git Bash.
		return p.inherited("USERPROFILE")
	}
	return "", false
}

// anySecret starts a line that stands for secrets whose names are not known. Filters treat it as they would those.
const anySecret = "SECRET_TOKEN_API_KEY="

// Environ returns the environment as env prints it. Its first line stands for the secrets that the hook cannot see.
func (p *Process) Environ() string {
	var out strings.Builder
	if (p.Vars.inherits || p.Vars.Open) && !p.Machine.isThrowaway() {
		out.WriteString(anySecret + p.Secret("the environment's secret variables") + "\n")
	}
	names := slices.Collect(maps.Keys(p.Vars.set))
	for _, entry := range p.Env {
		name, _, _ := strings.Cut(entry, "=")
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if variable, ok := p.Lookup(name); ok {
			out.WriteString(name + "=" + variable.Value + "\n")
		}
	}
	return out.String()
}

// Merge widens p's variables to cover another way that the script may have gone.
func (p *Process) Merge(other *Vars) {
	elsewhere := *p
	elsewhere.Vars = other
	p.Vars.Open = p.Vars.Open || other.Open
	for name, theirs := range other.set {
		if _, ok := p.Vars.set[name]; !ok {
			mine, isSet := p.Lookup(name)
			if !isSet {
				mine = theirs
			}
			mine.Unsure = true
			p.Vars.Put(name, mine)
		}
	}
	for name, mine := range p.Vars.set {
		theirs, isSet := other.set[name]
		if !isSet {
			theirs.Value, isSet = elsewhere.inherited(name)
		}
		mine.Unsure = mine.Unsure || theirs.Unsure || !isSet || mine.Value != theirs.Value || len(mine.List) != len(theirs.List)
		if isSet && !theirs.Removed {
			mine.Others = withOthers(mine, append([]string{theirs.Value}, theirs.Others...))
			mine.List = withItems(mine.List, theirs.List)
		}
		p.Vars.set[name] = mine
	}
	p.SpendOnVars()
}

func withOthers(variable Var, values []string) []string {
	others := slices.Clip(variable.Others)
	for _, value := range values {
		// An empty value is what scripts start a variable with, and then test for before they use it.
		if value == variable.Value || value == "" || slices.Contains(others, value) || len(others) == maxOthers {
			continue
		}
		if len(others) == maxOthers-1 {
			value = mark.Unknown
		}
		others = append(others, value)
	}
	return others
}

// withItems makes an array that covers two.
func withItems(mine, theirs []string) []string {
	if len(theirs) <= len(mine) && slices.Equal(mine[:len(theirs)], theirs) {
		return mine
	}
	return slices.Concat(mine, theirs)
}
