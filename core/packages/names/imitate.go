package names

import (
	"slices"
	"strings"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/words"
)

// Short names lie close together by chance, so the less telling a slip is, the longer the name must be.
const (
	shortestSwapped = 4
	shortestSlipped = 5
	shortestDressed = 6
	shortestChanged = 8
)

// lookalikes lists the pairs of characters that are taken for each other by the eye or the ear.
const lookalikes = "l1 1l i1 1i li il o0 0o s5 5s gq qg mn nm uv vu ck kc cs sc sz zs iy yi ae ea ei ie ao oa ou uo ai ia eo oe"

const keyboard = "qwertyuiop asdfghjkl zxcvbnm"

// suspect is a name under test, with what can be worked out once for all the targets.
type suspect struct {
	name, scope string
	// joined is the name without its separators, and undressed without a part that only says the language.
	joined, undressed string
	words             []string
}

func newSuspect(e Ecosystem, name string) suspect {
	s := suspect{name: name, scope: scopeOf(name), joined: joined(name), undressed: undressed(e, name), words: parts(name)}
	slices.Sort(s.words)
	return s
}

func (s *suspect) imitates(target string) bool {
	if s.undressed == target {
		return len(target) >= shortestDressed
	}
	// Only its owner can publish in a scope.
	if gap := len(s.name) - len(target); gap > 3 || gap < -3 || s.scope != "" && s.scope == scopeOf(target) {
		return false
	}
	return slipped(s.name, target) || s.reordered(target) || len(target) >= shortestSwapped && sameLetters(s.joined, target)
}

func (s *suspect) reordered(target string) bool {
	if len(s.words) != 2 || len(s.name) != len(target) || !strings.Contains(target, s.words[0]) {
		return false
	}
	theirs := parts(target)
	slices.Sort(theirs)
	return slices.Equal(s.words, theirs)
}

func scopeOf(name string) string {
	if scope, _, ok := strings.Cut(name, "/"); ok {
		return scope
	}
	return ""
}

func joined(name string) string { return strings.Join(parts(name), "") }

// sameLetters reports whether target, without its separators, is letters.
func sameLetters(letters, target string) bool {
	at := 0
	for i := range len(target) {
		if isSeparator(target[i]) {
			continue
		}
		if at == len(letters) || letters[at] != target[i] {
			return false
		}
		at++
	}
	return at == len(letters)
}

// undressed takes off what squatters add to a name to make it look official: "jquery.js", "python3-requests".
func undressed(e Ecosystem, name string) string {
	suffixes := ".js -js js -node -official"
	if e == PyPI {
		if bare, ok := strings.CutPrefix(name, "python3-"); ok && Popular(e, bare) {
			return bare
		} else if ok {
			return "python-" + bare
		}
		suffixes = "-py -python -official"
	}
	for suffix := range strings.FieldsSeq(suffixes) {
		if bare, ok := strings.CutSuffix(name, suffix); ok {
			return bare
		}
	}
	return ""
}

// slipped reports whether one slip of the hand or eye turns target into name.
func slipped(name, target string) bool {
	head := 0
	for head < min(len(name), len(target)) && name[head] == target[head] {
		head++
	}
	typed, meant := name[head:], target[head:]
	for typed != "" && meant != "" && typed[len(typed)-1] == meant[len(meant)-1] {
		typed, meant = typed[:len(typed)-1], meant[:len(meant)-1]
	}
	if len(typed) > 2 || len(meant) > 2 {
		return false
	}
	size, inShortWord := len(target), wordLength(target, head) <= 3
	switch {
	case len(typed) == 2 && len(meant) == 2:
		return typed[0] == meant[1] && typed[1] == meant[0] && size >= shortestSwapped
	case typed == "rn" && meant == "m", typed == "vv" && meant == "w":
		return size >= shortestSwapped
	case len(typed)+len(meant) == 1:
		odd := (typed + meant)[0]
		if head > 0 && name[head-1] == odd {
			return size >= shortestSwapped // A letter was doubled, or a double one typed once.
		}
		// A letter in front makes a name of its own (preact), and so does a number (sqlite3).
		return size >= shortestSlipped && !ascii.IsDigit(odd) && !inShortWord && (head > 0 || size >= shortestChanged)
	case len(typed) == 1 && len(meant) == 1:
		if words.Has(lookalikes, typed+meant) {
			return size >= shortestSlipped && !inShortWord && (head > 0 || size > shortestSlipped)
		}
		beside := strings.Contains(keyboard, typed+meant) || strings.Contains(keyboard, meant+typed)
		return !inShortWord && head > 0 && !ascii.IsDigit(meant[0]) && (size >= shortestChanged || beside && size > shortestSlipped)
	}
	return false
}

// wordLength returns the length of the word of name at an offset. Words of a few letters are abbreviations, of which
// a family of packages has many: eslint-plugin-n, postcss-js.
func wordLength(name string, at int) int {
	at = min(at, len(name)-1)
	start := strings.LastIndexAny(name[:at], "-_./") + 1
	if length := strings.IndexAny(name[start:], "-_./"); length >= 0 {
		return length
	}
	return len(name) - start
}
