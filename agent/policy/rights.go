package policy

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/netenv"
)

// Rights is everything that the gate knows about one piece of work. Its paths are
// absolute, with links resolved. Its methods do not change it.
type Rights struct {
	Origin Origin
	// Mode is ModeAuto when empty.
	Mode Mode
	// Plan allows only reading, until the plan is approved.
	Plan bool
	// Owner marks the owner's own act, such as `oa tool`. Nothing asks, and every
	// refusal still holds. It counts only for the origins at the owner's own controls.
	Owner bool

	// Project is the project's root. Dir is the working folder, and Project when empty.
	Project, Dir string
	// UserHome is what ~ means in rules and commands.
	UserHome string
	// Shared and Hidden are those of tool.Env.
	Shared, Hidden []string
	// Confine is the one folder that a dream, dmn or lucid origin may change: its proposals or its worktree.
	Confine string
	// WebEnabled opens the web to those origins.
	WebEnabled bool
	// CommandsUnasked gives the admin's private chat the terminal's right to commands.
	CommandsUnasked bool
	// Received is the folder of the files that were shared in a group. The admin's senses may read it there.
	Received string
	// Sandbox is set when commands really run in one.
	Sandbox bool

	// Exposure is what the conversation has read from strangers. Work that it starts shares it.
	Exposure *exposure.State

	Rules Rules
	Tools ToolPolicies
	// Parent is the work that started this work. A call must pass its gate too.
	Parent *Rights
}

// Check judges one call.
func (r *Rights) Check(spec tool.Spec, access tool.Access) Decision {
	j := r.judge(spec, access)
	switch {
	case j.refusal != "":
		return Decision{Verdict: Deny, Reason: j.refusal}
	case j.allows():
		return Decision{Verdict: Allow}
	case r.cannotAsk():
		return Decision{Verdict: Deny, Reason: strings.Join(j.reasons, "; ") + ". That needs the user's approval, and unattended work cannot ask"}
	}
	d := Decision{
		Verdict: Ask, Reason: strings.Join(j.reasons, "; "), Uncovered: j.uncovered,
		LeavesSandbox: access.Unsandboxed || access.Terminal || !r.Sandbox && runs(spec, access),
		ForTask:       j.forTask, ForConversation: j.forConversation,
	}
	// A rule is offered only after it has been seen to work.
	settles := func(rules []Rule) bool { return len(rules) > 0 && r.WithGrants(rules...).judge(spec, access).allows() }
	if settles(j.grants) {
		d.Grants, d.flags = j.grants, j.grants
	} else if access.Command != "" {
		wide := slices.DeleteFunc(j.grants, func(rule Rule) bool { return rule.family == commands })
		if wide = append(wide, Rule{text: "shell", tool: "shell", family: commands}); settles(wide) {
			d.flags = wide
		}
	}
	return d
}

// WithGrants returns a copy of r, and of its starters, in which the owner has granted rules.
func (r *Rights) WithGrants(rules ...Rule) *Rights {
	granted := *r
	granted.Rules.Granted = slices.Concat(r.Rules.Granted, rules)
	if r.Parent != nil {
		granted.Parent = r.Parent.WithGrants(rules...)
	}
	return &granted
}

// Offers reports whether some call of a tool could be allowed, so that it is worth
// declaring. It leaves out plan mode and a broken rules file: both end in
// mid-conversation, when the declared tools must not change.
func (r *Rights) Offers(spec tool.Spec) bool {
	denies := func(rule Rule) bool { return rule.bare() && rule.restricts(spec, tool.Access{}) }
	return r.toolRefusal(spec.Name) == "" && (r.effectRefusal(spec.Effect) == "" || r.sensesReceived(spec)) &&
		!slices.ContainsFunc(r.Rules.Deny, denies) && (r.Parent == nil || r.Parent.Offers(spec))
}

// Child returns the rights of work that r starts. The caller may change them, and can thereby only narrow them.
func (r *Rights) Child(origin Origin) *Rights {
	child := *r
	child.Origin, child.Owner, child.Parent = origin, false, r
	return &child
}

func (r *Rights) judge(spec tool.Spec, access tool.Access) *judgement {
	j := &judgement{}
	for rights := r; rights != nil && j.refusal == ""; rights = rights.Parent {
		c := check{Rights: rights, judgement: j, spec: spec, access: access, dir: r.Dir}
		if c.dir == "" {
			c.dir = r.Project
		}
		c.run()
	}
	return j
}

// A check is one call before one set of rights.
type check struct {
	*Rights
	*judgement
	spec   tool.Spec
	access tool.Access
	// dir is where the call runs, also when the rights are those of its starter.
	dir string
}

func runs(spec tool.Spec, access tool.Access) bool {
	return spec.Effect == tool.Command || access.Command != "" || access.Unsandboxed
}

func (c *check) run() {
	if c.deny(c.standingRefusal()); c.refusal != "" {
		return
	}
	c.wholeTool()
	for _, path := range c.access.Reads {
		c.file(path, reads)
	}
	for _, path := range c.access.Writes {
		c.file(path, writes)
	}
	if c.access.Host != "" {
		c.host(netenv.Spell(c.access.Host))
		c.onward()
	}
	if c.access.Program != "" {
		c.program(tool.ProgramName(c.access.Program))
	}
	if runs(c.spec, c.access) {
		c.command()
	}
	c.network()
	c.afterUntrusted()
}

func (r *Rights) asksNothing() bool { return r.Owner && r.Origin.attended() }

func (c *check) question(reason, part, grant string) {
	if !c.asksNothing() {
		c.ask(reason, part, grant)
	}
}

// standingRefusal gives the refusals that depend on no argument's value. What a
// call touches counts beside the effect that its tool declares.
func (c *check) standingRefusal() string {
	if c.Rules.Broken != nil && c.spec.Name != "task_complete" {
		return fmt.Sprintf("%v. No tool runs until the user has repaired that file", c.Rules.Broken)
	}
	if reason := c.toolRefusal(c.spec.Name); reason != "" {
		return reason
	}
	effects := append(make([]tool.Effect, 0, 4), c.spec.Effect)
	if len(c.access.Reads) > 0 {
		effects = append(effects, tool.Read)
	}
	if len(c.access.Writes) > 0 {
		effects = append(effects, tool.Write)
	}
	if runs(c.spec, c.access) || c.access.Terminal {
		effects = append(effects, tool.Command)
	}
	for _, effect := range effects {
		if effect == tool.Read && c.sensesReceived(c.spec) {
			if slices.ContainsFunc(c.access.Reads, func(path string) bool { return filepath.Dir(path) != c.Received }) {
				return "a request from " + string(c.Origin) + " is not allowed to read any file but those that were shared in its chat"
			}
			continue
		}
		if reason := c.effectRefusal(effect); reason != "" {
			return reason
		}
		if c.Plan && (effect.Changes() && !c.access.Looks || c.access.Acts) {
			return "the plan is not approved yet, so only reading is allowed; finish the plan and present it"
		}
	}
	return ""
}

// sensesReceived reports whether a tool is one with which the admin in a group may look at what was shared there.
func (r *Rights) sensesReceived(spec tool.Spec) bool {
	return r.Origin == TelegramAdminGroup && r.Received != "" && spec.Group == tool.Senses && spec.Effect == tool.Read
}

func (r *Rights) effectRefusal(effect tool.Effect) string {
	switch right := r.Right(effect); {
	case right == No, right == IfEnabled && !r.WebEnabled, right == Confined && r.Confine == "":
		return fmt.Sprintf("a request from %s is not allowed to use %s tools", r.Origin, effect)
	case r.Mode == ModeReadonly && (effect == tool.Write || effect == tool.Command):
		return "the approval mode is readonly, so writes and commands are refused; the user can change that with --approval"
	case right == Confined && effect == tool.Command && !r.Sandbox:
		return "unattended commands need a sandbox and this machine has none; `oa doctor` names the repair"
	}
	return ""
}

// whyAsks returns why an effect waits for the owner wherever it lands, or "".
func (c *check) whyAsks(effect tool.Effect) string {
	switch c.Right(effect) {
	case ByMode:
		if c.Mode != ModeAuto && c.Mode != "" {
			return "the approval mode is ask"
		}
	case Asks, OncePerProgram, OncePerTask:
		return fmt.Sprintf("%s tools ask first when the request comes from %s", effect, c.starter().Origin)
	}
	return ""
}

// wholeTool applies the rules that have no argument, and the table to an effect that no path or command will account for.
func (c *check) wholeTool() {
	names := func(rule Rule) bool { return rule.bare() && rule.restricts(c.spec, c.access) }
	if i := slices.IndexFunc(c.Rules.Deny, names); i >= 0 {
		c.deny(c.Rules.Deny[i].denies(c.spec.Name))
		return
	}
	byName := func(rule Rule) bool { return rule.bare() && rule.tool == c.spec.Name }
	// A call with a path or a command meets the ask rules there, where its grant can be narrower.
	vague := c.access.Command == "" && c.access.Program == "" && len(c.access.Reads)+len(c.access.Writes) == 0
	asks := func(rule Rule) bool { return names(rule) && !isNetworkRule(rule) }
	if i := slices.IndexFunc(c.Rules.Ask, asks); i >= 0 && vague && !slices.ContainsFunc(c.Rules.Granted, byName) {
		c.question(c.Rules.Ask[i].asks(), c.spec.Name, c.spec.Name)
	}
	if c.spec.Effect == tool.Command || c.spec.Permits && c.spec.Effect != tool.Web || c.spec.Effect == tool.Write && len(c.access.Writes) > 0 {
		return
	}
	if c.Right(c.spec.Effect) == Confined {
		c.deny(c.spec.Name + " does not say what it writes, so it cannot be kept below " + c.Confine)
	}
	if reason := c.whyAsks(c.spec.Effect); reason != "" && !c.Rules.allow(byName) {
		c.question(reason, c.spec.Name, c.spec.Name)
	}
}
