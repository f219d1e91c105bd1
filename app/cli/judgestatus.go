package cli

import (
	"fmt"

	"github.com/beamguard/beam/app/judges"
	"github.com/beamguard/beam/core/judge/opinion"
	"github.com/beamguard/beam/mdm"
)

type judgeStatus struct {
	Enabled   bool   `json:"enabled"`
	Mode      string `json:"mode"`
	Locked    bool   `json:"locked"`
	Provider  string `json:"provider,omitempty"`
	Primitive string `json:"primitive,omitempty"`
	URL       string `json:"url,omitempty"`
	Model     string `json:"model,omitempty"`
	TimeoutMS int64  `json:"timeoutMs"`
	// Key and HookKey say where the key comes from, for this command and for hooks.
	Key     string `json:"key,omitempty"`
	HookKey string `json:"hookKey,omitempty"`
	// Problem is why a hook would get no verdict.
	Problem string `json:"problem,omitempty"`
}

func judgeStatusOf(setup judges.Setup) judgeStatus {
	mode := setup.Mode()
	use, on := setup.Settings.Judge(setup.Name)
	status := judgeStatus{Enabled: on, Mode: string(mode.Value), Locked: mode.LockedBy != nil, Model: setup.Model(), TimeoutMS: use.Timeout.Milliseconds()}
	if setup.Name == opinion.Jev {
		status.Primitive = string(setup.Settings.Value(mdm.JevPrimitive))
	} else {
		status.Provider = string(setup.Settings.Value(mdm.JudgeProvider))
	}
	if address, err := setup.Address(); err == nil {
		status.URL = address.Scheme + "://" + address.Host + address.EscapedPath()
	}
	describe := func(place judges.KeyPlace) string {
		if place.Variable != "" {
			return "$" + place.Variable
		} else if place.Stored != "" {
			return "the stored key " + place.Stored
		}
		return ""
	}
	own, _ := setup.FindKey() // What is amiss shows for hooks too.
	setup.Getenv = func(string) string { return "" }
	forHooks, keyErr := setup.FindKey()
	status.Key, status.HookKey = describe(own), describe(forHooks)
	_, err := setup.Judge()
	if err == nil {
		err = keyErr
	}
	if err != nil && on {
		status.Problem = err.Error()
	}
	return status
}

func (a *app) runJudgeStatus(name opinion.Name, asJSON bool) error {
	setup, err := a.judgeSetup(name)
	if err != nil {
		return err
	}
	a.warnOfProblems(setup.Settings)
	status := judgeStatusOf(setup)
	if asJSON {
		return printJSON(a.Out, status)
	}
	mode := map[string]string{"off": "off: hooks send nothing", "observe": "observe: verdicts are logged, and stop nothing",
		"enforce": "enforce: a call stops on review, deny or an error"}[status.Mode]
	if status.Locked {
		mode += "; locked by " + setup.Mode().LockedBy.String()
	}
	a.field(a.Out, "Mode", bold, mode)
	a.field(a.Out, "Provider", normal, status.Provider)
	a.field(a.Out, "Primitive", normal, status.Primitive)
	a.field(a.Out, "Address", normal, status.URL)
	a.field(a.Out, "Model", normal, status.Model)
	a.field(a.Out, "Timeout", normal, fmt.Sprintf("%d ms", status.TimeoutMS))
	switch {
	case status.Key == "":
		status.Key = "none"
	case status.HookKey == "":
		status.Key += ", which hooks do not read"
	case status.Key != status.HookKey:
		status.Key += "; hooks use " + status.HookKey
	}
	a.field(a.Out, "Key", normal, status.Key)
	if status.Problem != "" {
		a.field(a.Out, "Problem", red, "hooks get no verdict: "+status.Problem)
	}
	return nil
}

// checkJudges is doctor's line on each judge that is on.
func (a *app) checkJudges(checks *checkups) {
	for _, name := range []opinion.Name{opinion.Jev, opinion.Own} {
		setup, err := a.judgeSetup(name)
		if err != nil {
			return
		}
		if status := judgeStatusOf(setup); status.Problem != "" {
			checks.fail(string(name), "hooks get no verdict: "+status.Problem, "correct that, or run `beam "+string(name)+" disable`")
		} else if status.Enabled {
			checks.pass(string(name), "asks "+status.URL+", in "+status.Mode+" mode")
		}
	}
}
