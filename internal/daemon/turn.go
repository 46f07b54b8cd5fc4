package daemon

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/models"
	"github.com/oa/oa/scheduler/desk"
)

// startTurn says something to a conversation, or with no text takes up its last turn.
func (d *daemon) startTurn(ctx context.Context, o order, session history.Session, m agent.Message) (response, error) {
	c, fresh := o.caller, session.ID == ""
	standsIn := c.Project.Dir
	located, err := d.enter(o, session)
	if err != nil {
		return response{}, err
	}
	if err := d.expect(o, m.Text); err != nil {
		return response{}, err
	}
	m.Session, m.Project, m.Origin, m.Images, m.Client = session.ID, c.Project.Root, o.origin(), o.Images, o.Client
	m.Pasted, m.Key, m.Untrusted = o.Pasted, o.key, o.untrusted
	if o.party != nil {
		m.Chat, m.Label = o.party.Chat, o.party.Label
	}
	m.Steer = func() []string { return d.steer(o, session.ID) }
	var overrides history.Overrides
	var plan string
	m.Prepare = func(id string, planning bool) (_ *agent.Setup, err error) {
		var kept string
		if m.Text == "" && !o.lesser() {
			if kept, err = d.restoreOverrides(o, id, located); err != nil {
				return nil, err
			}
		}
		if overrides, err = overridesOf(c); err != nil {
			return nil, err
		}
		if err := returnToFolder(c, session); err != nil {
			return nil, err
		}
		setup, err := d.prepareTurn(ctx, o, grant{session: id, origin: m.Origin, planning: planning, allow: o.Allow, party: o.party, job: o.job}, fresh)
		if err != nil {
			return nil, err
		}
		if setup.Notices = append(setup.Notices, o.notice, kept); c.Project.Dir != standsIn {
			setup.Notices = append(setup.Notices, "This conversation works in "+c.Project.Dir+", where it began.")
		}
		if m.Plan == agent.PlanBegin {
			plan = setup.Redact(m.Text)
		}
		if m.Replaces != 0 {
			d.toolbox.ForgetReads(id)
		}
		return setup, nil
	}
	feed, err := d.agent.Submit(m)
	if err != nil || feed.Steered {
		return response{feed: feed}, err
	}
	logError(d.history.SetOverrides(feed.Session, overrides))
	if fresh && !o.lesser() {
		logError(d.history.SetFolder(feed.Session, c.Project.Dir))
	}
	if !o.Spoken && !c.Clientless() && c.Project.Dir == standsIn {
		environ, _ := secrets.ToolEnviron(c.Environ)
		logError(project.ToolchainOf(d.home, c.Project.Root).Save(environ))
	}
	if plan != "" {
		logError(d.history.NamePlan(feed.Session, plan))
	}
	return response{feed: feed}, nil
}

// enter moves the caller to a conversation's project, if they may work there, and returns the folder that it was found from.
func (d *daemon) enter(o order, session history.Session) (located string, err error) {
	c := o.caller
	if err := mayEnter(o.party, session); err != nil || o.lesser() {
		// A sealed chat has its own folder, from which nothing is read as settings or run.
		return c.Dir, err
	}
	if located = c.Dir; session.ID != "" && session.Project != c.Project.Root {
		// A conversation stays in its own project, from wherever it is addressed.
		located = session.Project
		if err := c.Locate(d.loader, located, o.Flags); err != nil {
			return "", err
		}
	}
	return located, d.admit(c)
}

func (d *daemon) admit(c *feature.Caller) error {
	trusted, err := project.NewTrust(d.home).Trusted(c.Project.Root)
	if err == nil && !trusted {
		return &api.Error{Code: api.NeedsTrust, Subject: c.Project.Root,
			Message: c.Project.Root + " is not trusted yet; pass --trust-project (or --yes) to let oa read its settings and work in it"}
	}
	return err
}

// expect lets the features ask for a set-up before a message is stored, for the sake of the files that it names.
func (d *daemon) expect(o order, text string) error {
	if !o.CanAsk || o.Regardless {
		return nil
	}
	files := agent.MentionedFiles(&tool.Env{Dir: o.caller.Project.Dir, Environ: o.caller.Environ}, text, o.Pasted)
	for _, f := range d.all {
		if f.Expect == nil {
			continue
		}
		if err := f.Expect(o.caller, files); err != nil {
			if need, ok := errors.AsType[*feature.NeedsSetup](err); ok {
				need.Optional = true
			}
			return err
		}
	}
	return nil
}

// returnToFolder keeps relative paths leading where the conversation's frozen prompt says that they do.
func returnToFolder(c *feature.Caller, session history.Session) error {
	if session.Folder == "" {
		return nil
	}
	// A link in the folder's place could lead out of the project.
	if resolved, err := filepath.EvalSymlinks(session.Folder + string(filepath.Separator)); err != nil || filepath.Clean(resolved) != session.Folder {
		return feature.Usagef("conversation %s works in %s, which is no longer a folder; make it again, or start a new conversation", session.ID, session.Folder)
	}
	c.Project.Dir = session.Folder
	return nil
}

// maxInstructions bounds the project's instructions, which every request pays for.
const maxInstructions = 32 << 10

// prepareTurn gathers what a turn works with.
func (d *daemon) prepareTurn(ctx context.Context, o order, g grant, fresh bool) (*agent.Setup, error) {
	c := o.caller
	lease, err := d.models.Open(ctx, c, models.PriorityOf(c))
	if err != nil && o.job != nil {
		return nil, &desk.NoModelError{Cause: err}
	} else if err != nil {
		return nil, err
	}
	g.key, c.Session = lease.Key(), g.session
	at, err := d.openSite(c, g)
	if err != nil {
		lease.Close()
		return nil, err
	}
	// The request's own hold is still in force, so this one cannot fail.
	release, _ := d.life.hold()
	setup := &agent.Setup{Site: at.Site, Model: lease, Settings: c.Settings, CanAsk: o.CanAsk, Notices: at.notices, Close: func() {
		lease.Close()
		at.close()
		release()
	}}
	inherited := d.toolbox.RunningTasks(g.session)
	setup.Parting = func() string { return at.Redact(d.partWithTasks(g.session, o.attached, inherited)) }
	occasion := agent.Occasion{Caller: c, Origin: g.origin, Redact: at.Redact, Exposure: at.Exposure}
	occasion.Server, occasion.Model = lease.Where()
	for _, companion := range d.companionsFor(g.origin) {
		setup.Companions = append(setup.Companions, companion.Join(occasion))
	}
	if o.lesser() {
		setup.Group = o.party.Group
		return setup, nil
	}
	if o.job != nil {
		o.job.equip(setup)
	} else {
		setup.Companions = append(setup.Companions, d.presence.companion(c.Project.Root))
	}
	setup.Afar = func() time.Duration { return d.afar(c) }
	var notices []string
	setup.Instructions, notices = instructionsOf(c.Project)
	setup.Instructions = at.Redact(setup.Instructions)
	if fresh {
		setup.Notices = slices.Concat(setup.Notices, notices, lease.Notices(), d.arrivalNotices(c))
	}
	if err := remember(c, lease); err != nil {
		setup.Notices = append(setup.Notices, "Your key and proxy variables could not be kept for background work: "+err.Error())
	}
	return setup, nil
}

// partWithTasks ends the background commands of a one-shot task, since nothing would be left to list or stop them.
// A conversation that a terminal has used keeps them. before holds those that were running as the turn began.
func (d *daemon) partWithTasks(session string, attached bool, before []string) string {
	if attached || len(before) > 0 {
		if now := d.toolbox.RunningTasks(session); len(now) > 0 && !slices.Equal(now, before) {
			return "These background commands are still running, and /stop ends them:\n  " + strings.Join(now, "\n  ")
		}
	} else if stopped := d.toolbox.StopTasks(session); len(stopped) > 0 {
		return "These background commands were still running, and ended with the task:\n  " + strings.Join(stopped, "\n  ") +
			"\nTo keep one running, give the task in `oa` itself, or use `oa tool background_run`."
	}
	return ""
}

// remember keeps what work with no client needs. The key goes first, since it may name a variable to keep.
func remember(c *feature.Caller, lease *models.Lease) error {
	if c.Clientless() {
		return nil
	}
	store := secrets.NewStore(c.Home)
	if url, key := lease.Supplied(); key != "" {
		if err := store.RememberKey(url, key); err != nil {
			return err
		}
	}
	return store.Remember(c.Environ)
}

func instructionsOf(p project.Project) (text string, notices []string) {
	found, notices := p.Instructions(maxInstructions)
	texts := make([]string, len(found))
	for i, instruction := range found {
		texts[i] = strings.TrimSpace(instruction.Text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n\n")), notices
}

// arrivalNotices tell someone who starts a conversation where it works, and of a task that a crash cut short.
func (d *daemon) arrivalNotices(c *feature.Caller) []string {
	if c.Unattended {
		return nil
	}
	var notices []string
	if c.Project.Workspace && c.Chat == "" {
		notices = append(notices, "This folder cannot be a project, so oa works in "+c.Project.Root+". The sharedFolders setting opens others.")
	}
	if last, err := d.history.List(c.Project.Root, 1); err == nil && len(last) == 1 && c.Chat == "" && last[0].Status == history.Interrupted {
		notices = append(notices, fmt.Sprintf("The task %q was interrupted. %s", last[0].Title, last[0].Advice()))
	}
	return notices
}
