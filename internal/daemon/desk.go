package daemon

import (
	"context"
	"errors"
	"slices"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/models"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/intent"
	"github.com/oa/oa/senses/talk"
)

// A voiceDesk is the daemon as a voice meets it.
type voiceDesk struct{ *daemon }

func placeOf(c *feature.Caller) api.Place {
	return api.Place{Dir: c.Dir, Environ: c.Environ, Flags: c.Flags(), APIKey: c.APIKey, Allow: c.Allow}
}

// spokenOrder finds the caller anew, as for any request. Speech is like a terminal: it has one conversation, and its work outlives it.
func (d voiceDesk) spokenOrder(c *feature.Caller, text string) (order, error) {
	return d.orderOf(api.Submit{Place: placeOf(c), Text: text, Session: c.Session, Terminal: c.Terminal, Spoken: true, Regardless: true}, true)
}

func (d voiceDesk) Admit(c *feature.Caller) error { return d.admit(c) }

func (d voiceDesk) Submit(ctx context.Context, c *feature.Caller, m talk.Message) (talk.Outcome, error) {
	release, alive := d.life.hold()
	defer release()
	if !alive {
		return talk.Outcome{}, agent.ErrClosed
	}
	o, err := d.spokenOrder(c, m.Text)
	if err != nil {
		return talk.Outcome{}, err
	}
	o.Literal, o.CanAsk = !m.Command, m.CanAsk
	var r response
	if m.Anew {
		r, err = d.sayAnew(ctx, o)
	} else {
		r, err = d.dispatch(ctx, o)
	}
	if r.text != "" {
		// With an unreadable store it still knows the caller's own.
		redactor, _ := o.caller.Redactor()
		r.text = redactor.Redact(r.text)
	}
	outcome := talk.Outcome{Session: c.Session, Text: r.text, Leave: r.then == api.Exit}
	if r.then == api.Show {
		outcome.Session, outcome.Redraw = r.show, r.show == c.Session
	}
	if r.feed != nil {
		r.feed.Close()
		outcome.Session, outcome.Steered = r.feed.Session, r.feed.Steered
	}
	return outcome, err
}

func (d voiceDesk) sayAnew(ctx context.Context, o order) (response, error) {
	session, messages, err := d.messagesOf(o)
	if err != nil {
		return response{}, err
	}
	r, err := d.startTurn(ctx, o, session, agent.Message{Text: o.Text, Replaces: len(messages)})
	return r.showing(), err
}

func (d voiceDesk) Answer(c *feature.Caller, id string, verdict intent.Verdict) error {
	c, err := c.Refreshed()
	if err != nil {
		return err
	}
	answer := map[intent.Verdict]agent.Answer{intent.Yes: agent.Once, intent.Always: agent.Always, intent.No: agent.No}[verdict]
	return d.agent.AnswerIf(c.Session, id, answer, func(decision policy.Decision) error {
		switch approves := senses.Approve.Get(c.Settings); {
		case decision.MayApprove(policy.Voice, answer == agent.Always, approves):
			return nil
		case decision.MayApprove(policy.Voice, false, approves):
			return errors.New("a voice can allow this only once; say go ahead, or answer in a terminal")
		}
		return errors.New("a voice cannot let a command out of the sandbox; answer in a terminal, or set voice.approve there")
	})
}

func (d voiceDesk) CutOff(ctx context.Context, session, heard string) (bool, error) {
	return d.agent.CutOff(ctx, session, heard)
}

func (d voiceDesk) Withdraw(ctx context.Context, session string) (bool, error) {
	return d.agent.Withdraw(ctx, session)
}

var errLeaveCold = errors.New("there is nothing to gain from warming the model")

// Warm leaves a hosted model alone, which is ready anyway and would charge for it.
func (d voiceDesk) Warm(ctx context.Context, c *feature.Caller) error {
	release, alive := d.life.hold()
	defer release()
	if !alive {
		return nil
	}
	o, err := d.spokenOrder(c, "")
	if err != nil {
		return err
	}
	err = d.agent.Warm(ctx, agent.Message{Session: c.Session, Project: c.Project.Root, Origin: policy.Voice, Prepare: func(id string, _ bool) (*agent.Setup, error) {
		if session, err := d.history.Find(id); err == nil && id != "" && session.Project == c.Project.Root && mayEnter(nil, session) == nil {
			logError(returnToFolder(o.caller, session))
		} else if id != "" {
			return nil, errLeaveCold
		}
		setup, err := d.prepareTurn(ctx, o, grant{session: id, origin: policy.Voice, allow: o.Allow}, false)
		if err != nil {
			return nil, err
		}
		lease := setup.Model.(*models.Lease)
		if !lease.Local() {
			setup.Close()
			return nil, errLeaveCold
		}
		lease.Aside, lease.Warming = true, true
		return setup, nil
	}})
	if errors.Is(err, errLeaveCold) {
		return nil
	}
	return err
}

func (d voiceDesk) Commands() (commands []intent.Command) {
	for _, c := range d.commands {
		commands = append(commands, intent.Command{Name: c.name, Usage: c.usage})
	}
	return commands
}

func (d voiceDesk) Projects() []string { return project.NewTrust(d.home).Roots() }

// Enter leaves behind what was granted for the other project: the rules of --allow, and a looser mode.
func (d voiceDesk) Enter(from *feature.Caller, root string) (*feature.Caller, error) {
	place := placeOf(from)
	environ, err := project.ToolchainOf(d.home, root).Over(place.Environ)
	if err != nil {
		return nil, err
	}
	place.Dir, place.Environ, place.Allow = root, environ, nil
	if !isFolder(root) {
		// This makes the workspace, which root may be.
		place.Dir = d.home.Dir
	}
	c, err := d.caller(place)
	if err != nil {
		return nil, err
	}
	if c.Project.Root != root {
		return nil, feature.Usagef("%s is no longer a project", root)
	}
	saved, err := c.Saved()
	if err != nil {
		return nil, err
	}
	if own := policy.Approval.Get(saved); strictness(own) > strictness(policy.Approval.Get(c.Settings)) {
		if c, err = c.With(policy.Approval.Name(), string(own)); err != nil {
			return nil, err
		}
	}
	sessions, err := d.history.List(root, maxListed)
	if at := slices.IndexFunc(sessions, isRunning); at >= 0 {
		c.Session = sessions[at].ID
	}
	c.Terminal = from.Terminal
	return c, errors.Join(err, d.admit(c))
}
