// Package code reads a Python, JavaScript, TypeScript, Ruby or Perl program and tells a Host what it would do.
//
// Nothing is run, and nothing in the program is trusted. One tolerant parser builds a tree, one evaluator follows the
// values that can be known, and a table for each language (library_*.go) names the calls that have effects. A value
// that cannot be known is a mark (see package mark) that keeps the marks of whatever it was computed from. Where a
// condition is not known, both sides are followed.
//
// Syntax that is not understood is skipped, and a call that is in no table has no effect. Work is bounded by counts:
// past a bound the reader calls Host.Unchecked, and it stops as soon as Host.Step says so.
package code

// Language is a programming language that Read understands.
type Language uint8

// The languages. JavaScript includes TypeScript, for Node, Bun and Deno.
const (
	Python Language = iota + 1
	JavaScript
	Ruby
	Perl
)

// Program is a script or one-liner, with how it was started.
type Program struct {
	Language Language
	// Text is the source. It may hold marks anywhere.
	Text string
	// Path is the script's absolute path, or "" for inline code.
	Path string
	// Args are the arguments after the script's name.
	Args []string
	// PrintResult prints the value of the last statement, as node -p does.
	PrintResult bool
}

const (
	maxNesting   = 400     // levels of syntax
	maxDepth     = 3000    // levels of evaluation, calls included
	maxText      = 4 << 20 // bytes in one computed string
	maxWork      = 1 << 28 // bytes handled, where a node or an item counts as nodeWork
	nodeWork     = 64
	maxChoices   = 16     // values that one variable may stand for
	maxRounds    = 2000   // items of a loop that are followed one by one
	hurriedAfter = 20_000 // steps after which repeated calls and long loops are summarised
)

// Read tells host what the program would do.
func Read(p Program, host Host) {
	r := &reader{host: host, lang: p.Language, program: p}
	r.scope = newModuleScope(p.Path, 0)
	r.frame = &frame{}
	result := r.source(p.Text)
	if p.PrintResult && !r.stopped {
		host.Print(r.text(result))
	}
	r.runReferenced()
	for range 3 { // the callback of a request may open further streams
		unsent := r.unsent
		r.unsent, r.flow = nil, onward
		for _, s := range unsent {
			s.queued = false
			s.finish()
		}
	}
}

// reader is the state of one imagined run.
type reader struct {
	host    Host
	lang    Language
	program Program

	steps, work, depth int
	stopped, gaveUp    bool
	stamp              int // tells one walk over values or slots from the next

	scope     *scope
	frame     *frame
	flow      flow
	unsure    int      // how many branches that may not run enclose this point
	trail     []change // assignments made in those branches
	escapes   int      // how often such a branch has left its loop or function
	recursing int      // nonzero inside a function that has called itself
	made      *object  // the list or dict that a comprehension is filling

	referenced []value         // functions and instances that unseen code may use
	methods    map[string]bool // names of methods called on values that are not known
	tables     []string        // CREATE TABLE statements given to values that are not known
	globals    table           // values of the runtime that a program can change, such as sys.argv
	modules    table
	indirect   int // modules loaded by other modules
	unsent     []*stream
	stdin      *stream // set when the program has replaced its standard input
	listings   map[string]listing
	facts      []*fact
}

// source parses text and evaluates it in the current scope.
func (r *reader) source(text string) value {
	if !r.spend(len(text) * nodeWork / 4) {
		return anything()
	}
	tree, tooDeep := parse(r.lang, text)
	if tooDeep {
		r.giveUp("the program is nested too deeply")
	}
	return r.eval(tree)
}

func (r *reader) giveUp(why string) {
	if !r.gaveUp {
		r.gaveUp = true
		r.host.Unchecked(why)
	}
}

// step spends one unit of the host's budget and reports whether reading may go on.
func (r *reader) step() bool {
	r.steps++
	r.stopped = r.stopped || !r.host.Step()
	return !r.stopped
}

// spend counts work that steps do not measure, such as copying text, and reports whether reading may go on.
func (r *reader) spend(work int) bool {
	if r.work += work; r.work > maxWork && !r.stopped {
		r.stopped = true
		r.giveUp("the program does too much to follow")
	}
	return !r.stopped
}

func (r *reader) hurried() bool { return r.steps > hurriedAfter }
