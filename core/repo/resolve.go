package repo

import (
	"cmp"
	"strconv"
	"strings"
)

// Resolve returns the commit that a revision names: a ref or an abbreviated hash, then perhaps @{u}, @{push} or @{N},
// then any of ~N, ^N and ^{commit}. It also knows @ and @{-N}.
func (r *Repo) Resolve(rev string) (Hash, bool) {
	steps := ""
	if at := strings.IndexAny(rev, "~^"); at >= 0 {
		rev, steps = rev[:at], rev[at:]
	}
	c, err := r.commit(r.resolveName(rev))
	for budget := maxWalk; err == nil && steps != ""; {
		step := steps[0]
		rest := strings.TrimLeft(steps[1:], "0123456789")
		n, bad := strconv.Atoi(cmp.Or(steps[1:len(steps)-len(rest)], "1"))
		switch {
		case strings.HasPrefix(steps, "^{}") || strings.HasPrefix(steps, "^{commit}"):
			_, rest, _ = strings.Cut(steps, "}")
		case bad != nil || step != '~' && step != '^' || n > budget || step == '^' && n > len(c.parents):
			return "", false
		case step == '^' && n > 0:
			c, err = r.commit(c.parents[n-1])
		case step == '~':
			for budget -= n; n > 0 && err == nil; n-- {
				if len(c.parents) == 0 {
					return "", false
				}
				c, err = r.commit(c.parents[0])
			}
		}
		steps = rest
	}
	if err != nil {
		return "", false
	}
	return c.hash, true
}

func (r *Repo) resolveName(rev string) Hash {
	name, selector, selected := strings.Cut(rev, "@{")
	if name == "@" {
		name = "HEAD"
	}
	if !selected {
		if h := parseHash(name); h != "" {
			return h
		}
		if _, h := r.findRef(name); h != "" {
			return h
		}
		return r.abbreviated(name)
	}
	selector, closed := strings.CutSuffix(strings.ToLower(selector), "}")
	n, err := strconv.Atoi(selector)
	switch {
	case !closed:
	case selector == "u" || selector == "upstream" || selector == "push":
		if name == "" || name == "HEAD" {
			name = r.Branch()
		}
		h, _ := r.ref(r.upstream(name, selector == "push"))
		return h
	case err != nil:
	case n >= 0:
		full, _ := r.findRef(cmp.Or(name, r.symbolic("HEAD"), "HEAD"))
		if log, _ := r.reflog(full); n < len(log) {
			return log[n].Hash
		}
	case name == "":
		return r.previousCheckout(-n)
	}
	return ""
}

// findRef completes a short name in git's order.
func (r *Repo) findRef(name string) (full string, h Hash) {
	for _, full := range []string{name, "refs/" + name, tagPrefix + name, branchPrefix + name, remotePrefix + name, remotePrefix + name + "/HEAD"} {
		if h, err := r.ref(full); h != "" {
			return full, h
		} else if err != nil {
			break
		}
	}
	return "", ""
}

// upstream returns the full name of the ref that follows the branch's upstream, or where it is pushed to.
func (r *Repo) upstream(branch string, push bool) string {
	remote, merge := r.Config("branch."+branch+".remote"), r.Config("branch."+branch+".merge")
	if push && r.Config("push.default") != "upstream" {
		remote = cmp.Or(r.Config("branch."+branch+".pushRemote"), r.Config("remote.pushDefault"), remote, "origin")
		merge = branch
	}
	if remote == "." {
		return merge
	}
	return remotePrefix + remote + "/" + strings.TrimPrefix(merge, branchPrefix)
}

func (r *Repo) previousCheckout(n int) Hash {
	log, _ := r.reflog("HEAD")
	for _, entry := range log {
		if move, ok := strings.CutPrefix(entry.Message, "checkout: moving from "); ok {
			if n--; n == 0 {
				name, _, _ := strings.Cut(move, " ")
				h, _ := r.ref(branchPrefix + name)
				return cmp.Or(h, parseHash(name))
			}
		}
	}
	return ""
}

// abbreviated returns the only commit whose name starts with the digits.
func (r *Repo) abbreviated(digits string) Hash {
	s, err := r.store.get(r.loadStore)
	if err != nil || len(digits) < 4 {
		return ""
	}
	var only Hash
	for _, h := range s.expand(strings.ToLower(digits)) {
		if _, err := r.commit(h); err == nil {
			if only != "" {
				return ""
			}
			only = h
		}
	}
	return only
}
