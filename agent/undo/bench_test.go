//go:build unix

package undo

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/oa/oa/agent/tool"
)

// BenchmarkTrack measures one call in a project of 10,000 files of 2 KB in 500 folders.
func BenchmarkTrack(outer *testing.B) {
	b := newBench(outer, "")
	for i := range 10_000 {
		b.check(os.MkdirAll(b.path(fmt.Sprint("d", i/20)), 0o755))
		b.check(os.WriteFile(b.path(fmt.Sprint("d", i/20, "/f", i)), []byte(strings.Repeat(fmt.Sprintf("%9d\n", i), 200)), 0o644))
	}
	round := 0
	command := func(run func()) { b.track("turn", tool.Access{Command: "x"}, run) }
	put := func(name string) { b.check(os.WriteFile(b.path(name), fmt.Append(nil, round), 0o644)) }
	for _, c := range []struct {
		name string
		call func()
	}{
		{"first command", func() { b.Release(); b.home = tempDir(outer); b.start(); command(func() {}) }},
		{"first command after a restart", func() { b.Release(); command(func() {}) }},
		{"edit", func() { b.write("turn", "d0/f0", fmt.Sprint(round)) }},
		{"command that changes nothing", func() { command(func() {}) }},
		{"command that changes a file", func() { command(func() { put("d0/f1") }) }},
		{"command that creates a file", func() { command(func() { put(fmt.Sprint("new", round)) }) }},
	} {
		outer.Run(c.name, func(inner *testing.B) {
			for inner.Loop() {
				round++
				c.call()
			}
		})
	}
}
