package effects

// Sieve sorts paths as the rules of a policy do, so that one file can stand for all of its class. It is given a path
// and returns the patterns that cover it, as a class that is "" for none, and the sieve for the names in it. That one
// is nil when no further pattern can match there. With generated, ** does not stand for the path.
type Sieve func(path string, generated bool) (class string, inside Sieve)

// At is the sieve's answer. A nil sieve has no patterns.
func (s Sieve) At(path string, generated bool) (class string, inside Sieve) {
	if s == nil {
		return "", nil
	}
	return s(path, generated)
}
