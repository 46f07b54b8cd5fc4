package daemon

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/telegram/access"
	chats "github.com/oa/oa/telegram/desk"
)

// A keptMaker is desk.Maker.Kept.
type keptMaker struct {
	// ID names the file of the "always" answers to their work's questions.
	ID      string         `json:"id"`
	Seat    keptSeat       `json:"seat"`
	Dir     string         `json:"dir"`
	Charter policy.Charter `json:"charter"`
	// Typed is set for the owner's own act. It vouches for a command, and gives a model nothing.
	Typed bool `json:"typed,omitempty"`
	// Admin is the Telegram user who had a say, if one had.
	Admin access.User `json:"admin,omitempty"`
}

func keptOf(m desk.Maker) (kept keptMaker, err error) {
	if err := json.Unmarshal(m.Kept, &kept); err != nil || len(kept.Charter.Origins) == 0 {
		return kept, errors.New("the record of its maker's rights cannot be read; delete it and make it again")
	}
	return kept, nil
}

func (k keptMaker) into(m desk.Maker) (_ desk.Maker, err error) {
	m.Origin, m.Project, m.Rights, m.Untrusted = string(k.Charter.Origins[0]), k.Seat.Project, k.Charter.Words(), k.Charter.Exposure.Source
	m.Kept, err = json.Marshal(k)
	return m, err
}

// An actor is the one for whom a tool or a slash command is running.
type actor struct {
	*gate
	// own is set for the owner's own act.
	own bool
}

func (g *gate) actor() actor { return actor{g, g.rights.Load().Owner} }

func (g commandGate) actor() actor { return actor{gate: g.gate} }

// orderKey holds the order that a feature's slash command is running for.
type orderKey struct{}

func (d *daemon) actorOf(ctx context.Context) (a actor, err error) {
	if g, ok := agent.GateOf(ctx).(interface{ actor() actor }); ok {
		a = g.actor()
	} else if o, ok := ctx.Value(orderKey{}).(order); ok {
		a.own = true
		if a.gate, err = d.newGate(o.caller, grant{session: tool.OwnerSession, origin: o.origin(), allow: o.Allow, party: o.party}); err != nil {
			return a, err
		}
	} else {
		return a, errors.New("neither a tool nor a slash command is running")
	}
	if rights := a.rights.Load(); rights.Right(tool.Settings) != policy.Yes {
		return a, fmt.Errorf("a request from %s is not allowed to make or change jobs and reminders", rights.Origin)
	}
	// Anyone in earshot can speak.
	a.own = a.own && (!a.caller.Spoken || senses.Approve.Get(a.caller.Settings))
	return a, nil
}

// charter returns what the actor may do now, without the yeses that end with their task or conversation.
func (a actor) charter() (policy.Charter, error) {
	rights := a.standing()
	if rights.Rules.Broken != nil {
		// Its deny rules would be missing.
		return policy.Charter{}, rights.Rules.Broken
	}
	charter := rights.Charter()
	if a.caller.Chat != "" {
		// The acts of a chat's slash command pass the gate as a terminal's.
		charter.Origins = []policy.Origin{policy.TelegramAdminDM}
	}
	for _, origin := range a.steeredBy(charter.Origins[0]) {
		if !slices.Contains(charter.Origins, origin) {
			charter.Origins = append(charter.Origins, origin)
		}
	}
	for _, rule := range a.allowed {
		charter.Given = append(charter.Given, rule.String())
	}
	return charter, nil
}

func (d jobDesk) MakerOf(ctx context.Context, allow []string) (desk.Maker, error) {
	a, err := d.actorOf(ctx)
	if err != nil {
		return desk.Maker{}, err
	}
	c := a.caller
	kept := keptMaker{ID: strings.ToLower(rand.Text()[:12]), Dir: c.Project.Dir, Typed: a.own}
	if kept.Charter, err = a.charter(); err != nil {
		return desk.Maker{}, err
	}
	if err := d.give(&kept.Charter, a, allow); err != nil {
		return desk.Maker{}, err
	}
	redactor, err := c.Redactor()
	if err != nil {
		return desk.Maker{}, err
	}
	m := a.whereabouts()
	m.HoldsSecret = func(text string) bool { return redactor.Redact(text) != text }
	if slices.ContainsFunc(kept.Charter.Given, m.HoldsSecret) {
		return desk.Maker{}, feature.Usagef("an --allow rule holds a secret, which is not kept for jobs or reminders; put a * in its place")
	}
	if kept.Seat, err = seatOf(c); err != nil {
		return desk.Maker{}, err
	}
	if _, flagged := kept.Seat.Settings[policy.Approval.Name()]; flagged {
		kept.Seat.Settings[policy.Approval.Name()] = string(kept.Charter.Mode)
	}
	if slices.Contains(kept.Charter.Origins, policy.TelegramAdminDM) {
		if kept.Admin, err = d.telegramAdmin(); err != nil {
			return desk.Maker{}, err
		}
	}
	if !c.Clientless() && !c.Spoken {
		if err := d.rememberClient(c); err != nil {
			return desk.Maker{}, err
		}
	}
	return kept.into(m)
}

// give adds rules to a charter. The owner may give any, and others only name those that they have.
func (d *daemon) give(charter *policy.Charter, a actor, allow []string) error {
	if a.own {
		allow = slices.Concat(a.caller.Allow, allow)
	}
	rules, err := policy.ParseRules(allow, d.toolNames())
	if err != nil {
		return err
	}
	for _, rule := range rules {
		switch {
		case a.own && !slices.Contains(charter.Given, rule.String()):
			charter.Given = append(charter.Given, rule.String())
		case !charter.Holds(rule):
			return feature.Usagef("a job cannot be allowed %s by one who is not allowed that; the user can type /schedule with --allow, "+
				"or make the job without and answer its question when it runs", rule)
		}
	}
	return nil
}

// whereabouts returns a maker with only the fields that say where the answer goes.
func (a actor) whereabouts() desk.Maker {
	c := a.caller
	if a.job != nil {
		from := a.job.work.Maker
		return desk.Maker{Via: from.Via, Chat: from.Chat, Session: from.Session, Job: a.job.work.Job}
	}
	m := desk.Maker{Via: desk.Terminal, Chat: c.Chat}
	if party := a.party.Load(); party != nil {
		m.Chat = party.Chat
	}
	if m.Chat != "" {
		m.Via = desk.Telegram
	} else if c.Spoken || a.spokenTo.Load() {
		m.Via = desk.Voice
	}
	if !a.own || c.Named {
		// For a command from a shell it is only the project's newest.
		m.Session = c.Session
	}
	return m
}

// telegramAdmin reads the setting as the bridge does.
func (d *daemon) telegramAdmin() (access.User, error) {
	c, err := chatDesk{d}.Caller(chats.Party{Rank: chats.Admin})
	if err != nil {
		return 0, err
	}
	return access.AdminKey.Get(c.Settings), nil
}

func (d jobDesk) Within(m, limit desk.Maker) (desk.Maker, error) {
	kept, err := keptOf(m)
	bound, boundErr := keptOf(limit)
	if err = cmp.Or(err, boundErr); err != nil {
		return m, err
	}
	if kept.Admin != 0 && bound.Admin != 0 && kept.Admin != bound.Admin {
		return m, errors.New("the two were asked for by different Telegram admins; ask for it again")
	}
	// The answers to m's own questions were not given to limit.
	kept.ID += "-" + bound.ID
	kept.Charter, kept.Typed, kept.Admin = kept.Charter.Within(bound.Charter), false, cmp.Or(kept.Admin, bound.Admin)
	return kept.into(m)
}

// makerCaller returns a maker as they would stand now. If their project is gone it stands in oa's workspace, where no work of theirs may run.
func (d *daemon) makerCaller(m desk.Maker) (*feature.Caller, error) {
	kept, err := keptOf(m)
	if err != nil {
		return nil, err
	}
	outdated, err := d.outdated(kept.Seat)
	if err != nil {
		return nil, err
	}
	kept.Seat.drop(outdated)
	root := kept.Seat.Project
	if !isFolder(root) {
		root = d.home.Dir
	}
	c, err := d.clientless(root, kept.Seat)
	if err == nil {
		c.Unattended = true
	}
	return c, err
}

// returnTo puts a maker's caller in the folder where they asked, if they may still work there.
func (d *daemon) returnTo(c *feature.Caller, kept keptMaker) error {
	if root := kept.Seat.Project; c.Project.Root != root {
		return feature.Usagef("%s is no longer a project; bring it back, or delete the job and make it again in another", root)
	}
	// A link in the folder's place could lead out of the project.
	if resolved, err := filepath.EvalSymlinks(kept.Dir + string(filepath.Separator)); err != nil || filepath.Clean(resolved) != kept.Dir {
		return feature.Usagef("%s, where the job works, is no longer a folder; make it again, or delete the job", kept.Dir)
	}
	c.Dir, c.Project.Dir = kept.Dir, kept.Dir
	return d.lapsed(c, kept)
}
