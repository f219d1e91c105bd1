// Command beam-hook judges one tool call for an agent.
package main

import (
	"os"

	"github.com/beamguard/beam/app/hook"
)

func main() {
	os.Exit(hook.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
