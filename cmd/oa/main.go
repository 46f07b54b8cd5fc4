// Command oa is a desktop assistant that runs on open-weight models on its owner's machine.
package main

import (
	"os"

	"github.com/oa/oa/internal/cli"
)

func main() { os.Exit(cli.Main()) }
