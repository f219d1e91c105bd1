package lockfile

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/beamguard/beam/core/lazy"
)

// releaseTag matches v4, 4.1 and v4.1.2-beta. A commit may begin with digits too, but has no dot.
var releaseTag = lazy.Regexp(`^v?(\d{1,6}(?:\.\d+){0,2}(?:-[\w.]+)?)$`)

// readWorkflow reads a workflow, or the steps of a composite action. It is not scalibr's, which calls broken YAML
// empty, and reads neither anchors nor composite actions.
func readWorkflow(r *reading) error {
	type step struct{ Uses string }
	type job struct {
		Uses  string
		Steps []step
	}
	var workflow struct {
		Jobs map[string]job
		Runs job
	}
	if err := yaml.Unmarshal(r.text, &workflow); err != nil {
		return err
	}
	addAll := func(j job) {
		for _, s := range append(j.Steps, step{j.Uses}) {
			r.addAction(strings.TrimSpace(s.Uses))
		}
	}
	addAll(workflow.Runs)
	for _, j := range workflow.Jobs {
		addAll(j)
	}
	return nil
}

func (r *reading) addAction(uses string) {
	target, ref, _ := strings.Cut(uses, "@")
	owner, rest, _ := strings.Cut(target, "/")
	repository, _, _ := strings.Cut(rest, "/")
	switch release := releaseTag().FindStringSubmatch(ref); {
	case uses == "" || owner == "." || owner == ".." || owner == "$":
	case strings.Contains(owner, ":"):
		r.skip(withoutSecrets(target), FromFile)
	case release == nil:
		r.skip(owner+"/"+repository, NotARelease)
	default:
		r.add(owner+"/"+repository, release[1], "")
	}
}
