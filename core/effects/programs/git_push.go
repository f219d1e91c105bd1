package programs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/spelling"
)

const sharedBranches = "main master trunk develop development dev staging stable next release release/* release-* prod production"

func gitPush(c *Call) {
	remote, refspecs := operand(c.Operands, 0), from(c.Operands, 1)
	c.skipsHooks("pre-push")
	c.pushesData(cmp.Or(remote, c.Value("--repo")))
	url := remote
	if r := c.repo(); r != nil {
		url = cmp.Or(r.Config("remote."+cmp.Or(remote, "origin")+".url"), remote)
	}
	if place, _ := c.Place(url); spelling.IsAbs(url) && place == places.Scratch && c.keepsHistory() == nil {
		return
	}
	forced := c.Has("-f --force --force-with-lease")
	if c.Has("--mirror --prune") || forced && c.Has("--all") {
		c.ChangeSystem(world.Change{System: effects.Branch, Target: remote, Traits: effects.Destructive,
			Text: "Overwrites or deletes every branch on " + cmp.Or(remote, "the remote")})
		return
	}
	if forced && c.Has("--tags") {
		c.ChangeSystem(world.Change{System: effects.Branch, Target: remote, Traits: effects.Destructive, Text: "Moves every tag that differs on " + cmp.Or(remote, "the remote")})
	}
	if len(refspecs) == 0 && !c.Has("--tags -d --delete") {
		refspecs = []string{"HEAD"}
	}
	for _, refspec := range refspecs {
		source, branch, mapped := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		if !mapped {
			branch = source
		}
		if branch == "HEAD" || branch == "@" {
			branch = c.branch()
		}
		c.pushTo(cmp.Or(remote, "origin"), strings.TrimPrefix(branch, "refs/heads/"), forced || refspec[:min(1, len(refspec))] == "+", source == "" || c.Has("-d --delete"))
	}
}

func (c *Call) pushTo(remote, branch string, forced, deleted bool) {
	r := c.repo()
	change := world.Change{System: effects.Branch, Target: remote, Text: "Pushes to " + remote + "/" + branch}
	shared := words.Match(sharedBranches, branch) || (forced || deleted) && r != nil && slices.Contains(r.DefaultBranches(), branch)
	if shared {
		change.Labels = branch
	}
	switch {
	case deleted:
		change.Text = "Deletes " + remote + "/" + branch
		if r != nil && !shared {
			if _, exists := r.Resolve(remote + "/" + branch); exists {
				if n, _ := r.Orphaned([]string{"refs/remotes/" + remote + "/" + branch}); n > 0 {
					change.Traits, change.Text = effects.Destructive, change.Text+", which has commits that are merged nowhere ("+strconv.Itoa(n)+")"
				}
				c.forgetRef("refs/remotes/" + remote + "/" + branch)
			}
		}
	case forced:
		change.Text = "Rewrites " + remote + "/" + branch
	default:
		c.Remember("kept "+c.branchKey(branch), "pushed")
	}
	if shared && (forced || deleted) {
		change.Traits, change.Text = effects.Destructive, change.Text+", a branch that others build on"
	} else if (forced || deleted) && c.isReleaseTag(branch) {
		change.Traits, change.Text, change.Safer = effects.Destructive, change.Text+", a release's tag that others may have fetched", "tag a new version"
	}
	c.ChangeSystem(change)
}

// isReleaseTag reports whether a name is that of a tag for one version. Tags such as v1 and nightly are meant to move.
func (c *Call) isReleaseTag(name string) bool {
	name, isTag := strings.CutPrefix(name, "refs/tags/")
	if r := c.repo(); r != nil && !isTag {
		_, isTag = r.Resolve("refs/tags/" + name)
	}
	return (isTag || c.Recall("tag "+name) != "") && strings.Count(name, ".") >= 2 && strings.ContainsAny(name, "0123456789")
}
