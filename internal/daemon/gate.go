package daemon

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/sandbox"
	"github.com/oa/oa/telegram/desk"
)

// A gate applies a caller's rights. It reads the rules and settings again before each
// changing call, so that what the owner takes away in the middle of a long task holds at once.
type gate struct {
	rights atomic.Pointer[policy.Rights]
	load   func() policy.Rules
	grants policy.Grants
	caller *feature.Caller
	// savedMode is what the files said as the task began, whatever its flags and variables made of that.
	savedMode policy.Mode
	// allowed holds the rules of --allow, and allowedAs their text.
	allowed   []policy.Rule
	allowedAs []string
	// told is the mode that the owner has given this very conversation since the task began.
	told atomic.Pointer[policy.Mode]
	// floor is a stricter mode that came with a later message. It holds until the owner tells another.
	floor atomic.Pointer[policy.Mode]
	// spokenTo is set once a voice has steered the task, which from then on may do only what a voice may too.
	spokenTo atomic.Bool
	// party is the Telegram chat that began or steered the task. Steered, it may do only what that chat may too.
	party atomic.Pointer[desk.Party]
	// job is set for a job's run.
	job *job
	// delegation is set for a sub-agent.
	delegation *delegation
	// forTask and forConversation hold what a plain yes has allowed for longer than one call.
	forTask, forConversation *keptRules
}

// openGates holds the gates in use, with their conversations.
type openGates struct {
	mu       sync.Mutex
	sessions map[*gate]string
}

func (o *openGates) add(g *gate, session string) (remove func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.sessions == nil {
		o.sessions = map[*gate]string{}
	}
	o.sessions[g] = session
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.sessions, g)
	}
}

// of returns the gate of a conversation that is at work, or nil.
func (o *openGates) of(session string) *gate {
	o.mu.Lock()
	defer o.mu.Unlock()
	for g, of := range o.sessions {
		if of == session {
			return g
		}
	}
	return nil
}

// tell passes on a mode that was found in project, where other rules may hold than in the conversation's own.
func (o *openGates) tell(session, project string, mode policy.Mode) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for g, of := range o.sessions {
		if of == session && g.rights.Load().Project == project {
			g.told.Store(&mode)
			g.floor.Store(nil)
		}
	}
}

func (d *daemon) toolNames() (names []string) {
	for _, t := range d.agent.Tools() {
		names = append(names, t.Name)
	}
	return names
}

func (d *daemon) newGate(c *feature.Caller, g grant) (*gate, error) {
	if g.delegation != nil {
		return g.delegation.gate(c), nil
	}
	names := d.toolNames()
	allowed, err := policy.ParseRules(g.allow, names)
	if err != nil {
		return nil, err
	}
	saved, err := c.Saved()
	if err != nil {
		return nil, err
	}
	root, userHome := c.Project.Root, config.UserHome(c.Getenv)
	gate := &gate{grants: policy.GrantsFor(d.home, root), allowed: allowed, allowedAs: g.allow, load: func() policy.Rules {
		return policy.LoadRules(d.home, root, c.ProjectFile(project.PermissionsFile), names)
	}}
	gate.caller, gate.savedMode = c, policy.Approval.Get(saved)
	gate.forTask, gate.forConversation = new(keptRules), d.kept.of(g.session)
	rights := &policy.Rights{
		Origin: g.origin, Mode: policy.Approval.Get(c.Settings), Plan: g.planning, Owner: g.owner,
		Project: root, Dir: c.Project.Dir, UserHome: userHome, Shared: project.SharedOf(c.Settings, root, userHome),
		Hidden:  append(sandbox.Credentials(c.Getenv), d.home.Dir),
		Sandbox: d.toolbox.Sandboxed(), Tools: policy.ToolPoliciesOf(c.Settings), Exposure: exposure.New(),
	}
	if g.party != nil {
		party := *g.party
		party.Session = c.Session
		gate.party.Store(&party)
		d.widenForChat(rights, g)
	}
	if gate.job = g.job; g.job != nil {
		rights.Exposure.Restore(g.job.kept.Charter.Exposure)
		d.widenForChat(rights, grant{party: g.job.party()})
	}
	gate.rights.Store(rights)
	gate.reload()
	return gate, nil
}

func (g *gate) reload() {
	g.rights.Store(g.standing().WithGrants(slices.Concat(g.allowed, g.forTask.all(), g.forConversation.all())...))
}

// standing returns the rights as they are now, without what was granted to this task or conversation alone.
func (g *gate) standing() *policy.Rights {
	if g.delegation != nil {
		return g.delegation.standing()
	}
	rights := *g.rights.Load()
	rights.Rules = g.load()
	if g.followSettings(&rights); g.job != nil {
		return g.job.bind(rights)
	}
	return &rights
}

// followSettings leaves rights as they are when the settings cannot be loaded.
func (g *gate) followSettings(rights *policy.Rights) {
	if saved, err := g.caller.Saved(); err == nil {
		rights.Mode = policy.Approval.Get(g.caller.Settings)
		told := g.told.Load()
		if told != nil {
			rights.Mode = *told
		}
		// A mode that was saved since the task began is the owner's later word, so it beats the task's flag.
		if mode := policy.Approval.Get(saved); (mode != g.savedMode || told != nil) && strictness(mode) > strictness(rights.Mode) {
			rights.Mode = mode
		}
	}
	if floor := g.floor.Load(); floor != nil && strictness(*floor) > strictness(rights.Mode) {
		rights.Mode = *floor
	}
	if now, err := g.caller.Current(); err == nil {
		rights.Tools, rights.CommandsUnasked = policy.ToolPoliciesOf(now), chatCommands.Get(now) == policy.ModeAuto
		if g.job != nil {
			// Its charter keeps this from adding a folder.
			rights.Shared = project.SharedOf(now, rights.Project, rights.UserHome)
		}
	}
}

// mode returns the mode that the next changing call would meet.
func (g *gate) mode() policy.Mode {
	if g.delegation != nil {
		return g.delegation.starter.mode()
	}
	rights := *g.rights.Load()
	if g.followSettings(&rights); g.job != nil && strictness(g.job.kept.Charter.Mode) > strictness(rights.Mode) {
		return g.job.kept.Charter.Mode
	}
	return rights.Mode
}

func strictness(mode policy.Mode) int {
	return slices.Index([]policy.Mode{policy.ModeAuto, policy.ModeAsk, policy.ModeReadonly}, mode)
}

func (g *gate) current(spec tool.Spec) *policy.Rights {
	if spec.Effect.Changes() || spec.Effect == tool.Web || g.party.Load() != nil || g.job != nil || g.delegation != nil {
		g.reload()
	}
	return g.rights.Load()
}

func (g *gate) Offers(spec tool.Spec) bool {
	return (spec.Offered == nil || spec.Offered()) && g.rights.Load().Offers(spec) && !g.sealsOff(spec)
}

// sealsOff keeps from a sealed chat the tools that have no effect and yet belong to work on this machine, such as task_status.
func (g *gate) sealsOff(spec tool.Spec) bool {
	return isLesser(g.party.Load()) && spec.Effect == tool.None && spec.Group != tool.Core && spec.Group != tool.MemoryGroup
}

func (g *gate) chatParty() *desk.Party { return cmp.Or(g.party.Load(), g.job.party()) }

func (g *gate) Check(spec tool.Spec, access tool.Access) policy.Decision {
	return g.judge(*g.current(spec), spec, access)
}

func (g *gate) judge(rights policy.Rights, spec tool.Spec, access tool.Access) policy.Decision {
	if g.delegation != nil {
		return g.delegation.starter.judge(rights, spec, access)
	}
	if g.job != nil && spec.Effect != tool.None {
		if err := g.job.lapsed(); err != nil {
			return policy.Decision{Reason: err.Error()}
		}
	}
	decision := rights.Check(spec, access)
	if isLesser(g.party.Load()) {
		if decision.Verdict != policy.Allow || g.sealsOff(spec) {
			// Nobody there may approve, and the real reason may name a rule's file or a setting.
			return policy.Decision{Reason: "a request from " + string(rights.Origin) + " is not allowed to make this " + spec.Name + " call"}
		}
		return decision
	}
	for _, origin := range g.steeredBy(rights.Origin) {
		rights.Origin = origin
		// Of two questions the later origin's is put, since the first's "always" might not settle it.
		if also := rights.Check(spec, access); also.Verdict < decision.Verdict || also.Verdict == policy.Ask && decision.Verdict == policy.Ask && origin != policy.Voice {
			decision = also
		}
	}
	return decision
}

// steeredBy returns the other origins that have had a say in the task.
func (g *gate) steeredBy(first policy.Origin) (origins []policy.Origin) {
	if g.spokenTo.Load() {
		origins = append(origins, policy.Voice)
	}
	if g.party.Load() != nil && first != policy.TelegramAdminDM {
		origins = append(origins, policy.TelegramAdminDM)
	}
	return origins
}

func (g *gate) Grant(rules []policy.Rule) error {
	defer g.reload()
	if g.job != nil {
		// What is granted to the project later does not reach a job, so its own answers are kept for it too.
		return errors.Join(g.grants.Add(rules...), g.job.answered.Add(rules...))
	}
	return g.grants.Add(rules...)
}

// Keep is called with a question that was answered yes.
func (g *gate) Keep(decision policy.Decision) {
	g.forTask.add(decision.ForTask)
	g.forConversation.add(decision.ForConversation)
	g.reload()
}

// A commandGate is a gate for the processes that its calls start.
type commandGate struct{ *gate }

func (g commandGate) Check(spec tool.Spec, access tool.Access) policy.Decision {
	rights := *g.current(spec)
	rights.Owner = false
	return g.judge(rights, spec, access)
}
