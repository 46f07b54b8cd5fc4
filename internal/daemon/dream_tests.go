package daemon

import (
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/shell"
	"github.com/oa/oa/dream/desk"
	jobs "github.com/oa/oa/scheduler/desk"
)

// testCommand returns the command that most likely runs the tests in dir, given the maker's PATH, or "".
func (d *daemon) testCommand(m desk.Maker, dir string) string {
	j, err := d.openJob(jobs.Work{Maker: m})
	if err != nil {
		// No work of this maker's can run, and the first to try says why.
		return ""
	}
	return shell.TestCommand(&tool.Env{Project: dir, Dir: dir, Environ: j.caller.Environ})
}
