package cli

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/platform/desktop"
)

// askLine returns the person's answer in lower case. It is empty if none comes.
func (a *app) askLine(question string) string {
	fmt.Fprint(a.Err, question)
	reply, _ := bufio.NewReader(a.In).ReadString('\n')
	fmt.Fprintln(a.Err)
	return strings.ToLower(strings.TrimSpace(reply))
}

func isYes(reply string) bool { return reply == "y" || reply == "yes" }

func (a *app) nothingChanged() error {
	a.note("Nothing was changed.")
	return errRefused
}

// consent returns an error unless a person agrees to the consequence. Piped input and a process that an agent started
// agree to nothing, what cannot be undone takes a code typed back, and the settings may ask for the system's word too.
func (a *app) consent(m setup.Machine, consequence string, forGood bool) error {
	const nothingRan = "%w. Nothing was changed, and nothing ran"
	if err := a.checkPerson(m); err != nil {
		return fmt.Errorf(nothingRan, err)
	}
	if !a.confirm(consequence, forGood) {
		return a.nothingChanged()
	}
	// The hooks' folders count too, or --home would be a way round the setting.
	if !slices.ContainsFunc(stateDirsOf(m), func(dir string) bool { return settings.ForBroker(dir)("").Authenticate }) {
		return nil
	}
	ctx := context.Background()
	defer desktop.PromptInTerminal(ctx)()
	if err := desktop.Authenticate(ctx, "remove some of its protection", 0); err != nil {
		return fmt.Errorf(nothingRan, err)
	}
	return nil
}

func (a *app) checkPerson(m setup.Machine) error {
	if agent, ok := install.Caller(m.Host); ok {
		return fmt.Errorf("%w, and %s started it. Run it in a terminal of your own", client.ErrNotPerson, agent.Title)
	}
	if !a.Interactive {
		return fmt.Errorf("%w, and there is no terminal to ask on. Run it in one; no pipe or flag stands in for that", client.ErrNotPerson)
	}
	if !SystemStreams().Interactive {
		return nil // The streams are not this process's, so its ancestors say nothing of who is at them.
	}
	return service.CheckPerson(os.Getpid())
}

// confirm asks whoever is at the terminal to agree to a consequence.
func (a *app) confirm(consequence string, forGood bool) bool {
	a.note("%s", consequence)
	if !forGood {
		return isYes(a.askLine("Go ahead? [y/N] "))
	}
	code := strings.ToLower(rand.Text()[:4])
	return a.askLine("Type "+code+" to go ahead: ") == code
}
