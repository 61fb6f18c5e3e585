// Starter is the skeptic command. Build it with: go build -o skeptic ./starter
package main

import (
	"github.com/skeptic/skeptic/internal/platform/engine"
	"github.com/skeptic/skeptic/internal/ui/cli"
)

func main() { cli.Run(engine.Start) }
