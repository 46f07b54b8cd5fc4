package daemon

import (
	"path/filepath"

	"github.com/oa/oa/dream/desk"
	jobs "github.com/oa/oa/scheduler/desk"
)

// dreamReadable holds a dream's own reading of the project to the rules that its tools would meet.
func (d *daemon) dreamReadable(m desk.Maker) (func(path string) bool, error) {
	j, err := d.openPlace(jobs.Work{Maker: m}, desk.Place{Maker: m, Origin: desk.Dream})
	if err != nil {
		return nil, err
	}
	g, err := d.newGate(j.caller, j.grant(""))
	if err != nil {
		return nil, err
	}
	rights := g.rights.Load()
	return func(path string) bool { return rights.Readable(filepath.Join(m.Project, path)) }, rights.Rules.Broken
}
