//go:build cgo

// Command oa-senses holds oa's native code for hearing and speaking. oa starts it, and talks to it on stdin and stdout.
package main

import (
	"fmt"
	"os"

	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sandbox"
	"github.com/oa/oa/internal/version"
	"github.com/oa/oa/senses/wire"
	"github.com/oa/oa/senses/worker"
)

func main() {
	proc.Main()
	sandbox.Main()
	if len(os.Args) != 2 || os.Args[1] != "serve" {
		fmt.Fprintf(os.Stderr, "oa-senses %s is started by oa; try `oa transcribe --help`\n", version.Name())
		os.Exit(2)
	}
	// The loader has read the path by now.
	if path, added := os.LookupEnv(wire.UsersLibraryPath); added {
		_ = os.Setenv(wire.LibraryPath, path)
	}
	worker.Serve(os.Stdin, os.Stdout)
}
