package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/subtree"
	jobs "github.com/oa/oa/scheduler/desk"
)

// An overnight is what sets the work of a dream, a loop or an experiment apart from a job's. A nil one changes nothing.
type overnight struct {
	// bounds has no Origin for work with the maker's own rights.
	bounds policy.Bounds
	linked []string
	// source is what changes to the memory are recorded under.
	source   string
	progress func(line string)
	// follower returns the one-shot client that follows the work, or nil.
	follower func() *follower
	// nested is set when another turn's tool waits for this one.
	nested bool
}

func (o *overnight) confined() bool { return o != nil && o.bounds.Origin != "" }

func (o *overnight) narrow(makers *policy.Rights) *policy.Rights {
	if !o.confined() {
		return makers
	}
	return makers.Confined(o.bounds)
}

// place moves a site's tools to the worktree. The caller stays in the checkout, whose settings, rules, instructions and memory count.
func (o *overnight) place(env *tool.Env) {
	if !o.confined() {
		return
	}
	open := append([]string{env.Project}, env.Shared...)
	linked := slices.DeleteFunc(slices.Clone(o.linked), func(dir string) bool { return subtree.Hidden(dir, env.Hidden, open) })
	env.Shared = slices.DeleteFunc(slices.Concat(open, linked), func(dir string) bool { return dir == o.bounds.Root })
	env.Checkout = cmp.Or(env.Checkout, env.Project)
	env.Project, env.Dir, env.Confined, env.Writable = o.bounds.Root, o.bounds.Dir, true, o.bounds.Confine
}

// MemorySource implements memory.Gate.
func (g *gate) MemorySource() string {
	if g.job == nil || !g.job.overnight.confined() {
		return ""
	}
	return g.job.overnight.source
}

// openPlace is openJob for work at p.
func (d *daemon) openPlace(w jobs.Work, p desk.Place) (*job, error) {
	j, err := d.openJob(w)
	if err != nil {
		return nil, err
	}
	j.overnight = &overnight{source: cmp.Or(w.Key, string(p.Origin)), follower: func() *follower { return d.following.of(j.kept.ID) }}
	resolve := (&tool.Env{Dir: j.caller.Project.Dir}).Resolve
	root := j.caller.Project.Root
	dir, err := resolve(cmp.Or(p.Dir, "."))
	if err != nil || !isFolder(dir) {
		return nil, errors.Join(fmt.Errorf("%s, where the work is to happen, is not a folder", p.Dir), err)
	}
	if p.Origin == desk.Starter {
		if !tool.Within(root, dir) {
			return nil, fmt.Errorf("%s is outside the project, where work has its starter's rights", dir)
		}
		j.caller.Dir, j.caller.Project.Dir = dir, dir
		return j, nil
	}
	bounds := policy.Bounds{Origin: policy.Origin(p.Origin), Root: root, Dir: dir, WebEnabled: p.Web, Asked: j.kept.Typed}
	if bounds.Confine, err = writableAt(p, root); err != nil {
		return nil, err
	}
	if bounds.Confine != "" && tool.Within(bounds.Confine, dir) {
		bounds.Root = bounds.Confine
	} else if !tool.Within(root, dir) {
		bounds.Root = dir
	}
	for _, linked := range p.Linked {
		if resolved, err := filepath.EvalSymlinks(linked); err == nil {
			j.overnight.linked = append(j.overnight.linked, resolved)
		}
	}
	j.overnight.bounds = bounds
	return j, nil
}

// writableAt returns the real path of p.Writable. Where links lead is judged, so none can open the checkout.
func writableAt(p desk.Place, root string) (string, error) {
	if !slices.Contains([]desk.Origin{desk.Dream, desk.DMN, desk.Lucid}, p.Origin) {
		return "", fmt.Errorf("%q is no origin of unattended work", p.Origin)
	}
	if p.Writable == "" {
		return "", nil
	}
	dir, err := (&tool.Env{Dir: root}).Resolve(p.Writable)
	if err != nil {
		return "", err
	}
	state := filepath.Join(root, project.DirName)
	inState := dir != state && tool.Within(state, dir)
	if !inState && (p.Origin != desk.Lucid || tool.Within(root, dir) || tool.Within(dir, root)) {
		return "", feature.Usagef("%s leads to %s, where unattended work may not write; if it is a symbolic link, remove it", p.Writable, dir)
	}
	return dir, nil
}

func (d dreamDesk) MayRun(p desk.Place) error {
	j, err := d.openPlace(jobs.Work{Maker: p.Maker}, p)
	if err != nil {
		return err
	}
	g, err := d.newGate(j.caller, j.grant(""))
	if err != nil {
		return err
	}
	if broken := g.rights.Load().Rules.Broken; broken != nil || p.Origin != desk.Lucid {
		return broken
	}
	// The worktree may not be made yet, and the rights are the same in any.
	j.overnight.bounds.Confine = j.overnight.bounds.Dir
	if decision := g.Check(tool.Spec{Name: shellTool, Effect: tool.Command}, tool.Access{}); decision.Verdict != policy.Allow {
		return feature.Usagef("unattended work cannot run commands here: %s", decision.Reason)
	}
	return nil
}

// An unaskedGate refuses what would ask while the one who waits for the work cannot answer.
type unaskedGate struct{ *gate }

func (g unaskedGate) Check(spec tool.Spec, access tool.Access) policy.Decision {
	decision, o := g.gate.Check(spec, access), g.job.overnight
	if f := o.follower(); decision.Verdict != policy.Ask || !o.nested && (f == nil || f.canAsk) {
		return decision
	}
	reason := decision.Reason + ". That needs the user's approval, and this work cannot ask for it"
	if flags := decision.Flags(); flags != "" {
		reason += "; the user can run oa again with " + flags
	}
	return policy.Decision{Reason: reason}
}
