// Skeptic is the same program as starter. It is here for go install, which names a
// program after its folder.
package main

import (
	"github.com/skeptic/skeptic/internal/platform/engine"
	"github.com/skeptic/skeptic/internal/ui/cli"
)

func main() { cli.Run(engine.Start) }
