package policy

import "slices"

// Bounds say where work of a dream, dmn or lucid origin happens.
type Bounds struct {
	Origin Origin
	// Root is the worktree that it works in, or the project. Dir is the working folder.
	Root, Dir string
	// Confine and WebEnabled are those of Rights.
	Confine    string
	WebEnabled bool
	// Asked is set when the owner themselves asked for the work. That answers what the mode or their chat would ask
	// about changes within Confine. It lifts no rule, and not readonly.
	Asked bool
}

func (o Origin) confined() bool { return o == Dream || o == DMN || o == Lucid }

// cannotAsk reports whether r or a starter is unattended, so that a question is a refusal.
func (r *Rights) cannotAsk() bool {
	return r.Origin.confined() || r.Parent != nil && r.Parent.cannotAsk()
}

// leavesTraces names the tools that only read by their effect, and yet save files in the project or the home, or send some.
var leavesTraces = []string{"browser_action", "send_file", "send_voice", "transcribe_file", "transcribe_url"}

func (r *Rights) toolRefusal(name string) string {
	if r.Origin.confined() && slices.Contains(leavesTraces, name) {
		return "a request from " + string(r.Origin) + " is not allowed to use " + name
	}
	return r.Tools.refusal(r.Origin, name)
}

// Confined returns the rights of unattended work that r starts. A call has to pass r and its starters, with the
// rules' paths taken from the project's root and from the worktree's alike.
func (r *Rights) Confined(b Bounds) *Rights {
	var chain *Rights
	link := func(rights Rights) {
		rights.Dir, rights.Owner, rights.Parent = b.Dir, false, chain
		rights.Shared = append(slices.Clip(rights.Shared), b.Root)
		if b.Asked && rights.Mode == ModeAsk {
			rights.Mode = ModeAuto
		}
		rights.CommandsUnasked = rights.CommandsUnasked || b.Asked
		chain = &rights
	}
	var starters []Rights
	for starter := r; starter != nil; starter = starter.Parent {
		starters = append(starters, *starter)
	}
	for _, starter := range slices.Backward(starters) {
		if !starter.starter().Origin.confined() {
			// One that has bounds of its own keeps them.
			starter.Confine = b.Confine
		}
		if link(starter); b.Root != starter.Project {
			starter.Project, starter.Shared = b.Root, append([]string{starter.Project}, starter.Shared...)
			link(starter)
		}
	}
	own := *r
	own.Origin, own.Confine, own.WebEnabled = b.Origin, b.Confine, b.WebEnabled
	link(own)
	return chain
}
