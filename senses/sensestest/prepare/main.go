// Command prepare installs, in oa's cache, what the tests and benchmarks of sight need. It prints PP-OCR's folder.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/senses/sensestest"
)

func main() {
	proc.Main()
	folder, err := sensestest.Prepare(context.Background(), os.Stderr)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(folder)
}
