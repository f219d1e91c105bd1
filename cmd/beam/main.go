// Command beam sets up the guard and shows what it has decided.
package main

import (
	"context"
	"os"

	"github.com/beamguard/beam/app/cli"
)

// version is set by `make build`.
var version string

func main() {
	os.Exit(cli.Main(context.Background(), version, os.Args[1:], cli.SystemStreams()))
}
