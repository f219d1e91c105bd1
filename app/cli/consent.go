package cli

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/beamguard/beam/core/agents/install"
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

// consent returns errRefused unless a person agrees to the consequence. Piped input and a process that an agent
// started agree to nothing, and what cannot be undone takes a code typed back.
func (a *app) consent(m machine, consequence string, forGood bool) error {
	if agent, ok := install.Caller(m.host); ok {
		a.note("This needs a person's consent, and %s started it. Run it in a terminal of your own.", agent.Title)
		return a.nothingChanged()
	}
	if !a.Interactive {
		a.note("This needs a person's consent, and there is no terminal to ask on. Run it in one; no flag stands in for that.")
		return a.nothingChanged()
	}
	if !a.confirm(consequence, forGood) {
		return a.nothingChanged()
	}
	return nil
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
