package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/telegram"
	"github.com/oa/oa/telegram/desk"
)

var (
	chatCommands = config.Enum("telegram.commands", policy.ModeAsk,
		"Whether sandboxed commands for the admin's private chat ask first; auto treats them as a terminal's.", policy.ModeAsk, policy.ModeAuto).HomeOnly()
	chatPatience = config.Duration("telegram.approvalTimeout", 30*time.Minute,
		"How long a question waits for the admin in Telegram before it counts as refused.").Check(atLeastASecond).HomeOnly()
)

func atLeastASecond(wait time.Duration) error {
	if wait < time.Second {
		return errors.New("give a time of at least 1s, such as 30m")
	}
	return nil
}

func (f *features) addTelegram() {
	f.telegram = &telegram.Service{Senses: f.telegramSenses()}
	f.all = append(f.all, f.telegram.Feature())
}

// A chatDesk is the daemon as the Telegram bridge meets it.
type chatDesk struct{ *daemon }

var _ desk.Desk = chatDesk{}

func (d chatDesk) Submit(ctx context.Context, m desk.Message) (desk.Outcome, error) {
	return d.serveParty(m.Party, func(o order) (response, error) {
		switch fate, err := d.history.Fate(m.Key); {
		case err != nil:
			return response{}, err
		case fate.Status != "":
			return response{then: api.Show, show: fate.Session, underWay: fate.Status == history.Running}, nil
		}
		o.key, o.Images, o.Literal = m.Key, m.Images, !m.Command
		if m.Command {
			o.Text = m.Text
			return d.chatCommand(ctx, o)
		}
		if o.Text, o.untrusted = taskOf(m); o.Text == "" {
			return response{}, chatError("the message is empty; say what to do")
		}
		return d.dispatch(ctx, o)
	})
}

// taskOf returns a message as the model reads it, and names the source of what the owner has not written in it.
func taskOf(m desk.Message) (text, untrusted string) {
	if m.Rank == desk.Public {
		untrusted = "a Telegram chat"
	}
	var quotes []string
	for _, quote := range m.Quotes {
		source := cmp.Or(exposure.Name(quote.Source), "a quote")
		untrusted = cmp.Or(untrusted, source)
		quotes = append(quotes, strings.TrimSpace(assets.Prompt("untrusted", "source", source)+"\n"+quote.Text))
	}
	if text = strings.TrimSpace(m.Text); text == "" && len(quotes)+len(m.Images) > 0 {
		// With no words of the sender's, a quote would be taken for them.
		text = assets.Prompt("wordless")
	}
	if speaker := plainName(m.Speaker); text != "" && speaker != "" && m.Group {
		text = speaker + ": " + text
	}
	return task.WithInput(text, strings.Join(quotes, "\n\n")), untrusted
}

// chatCommand runs a slash command as a terminal would, and puts in words what a terminal would show by itself.
func (d chatDesk) chatCommand(ctx context.Context, o order) (response, error) {
	name, args, ok := api.SplitCommand(o.Text)
	switch {
	case o.lesser():
		return response{}, chatError("commands are for the admin, in a private chat")
	case !ok:
		return response{}, chatError("that is no command; /help lists them")
	}
	// What the command chooses must not be reported as overridden by a kept value that it is about to drop.
	for _, key := range chosenKeys(name, args) {
		var err error
		if o.caller, err = o.caller.Without(key); err != nil {
			return response{}, err
		}
	}
	o.Flags = o.caller.Flags()
	if name == "config" {
		if r, listed := settingsForPhone(o.caller, args); listed {
			return r, nil
		}
	}
	r, err := d.dispatch(ctx, o)
	switch {
	case err == nil && name == "approvals":
		return d.approvalsForPhone(o.caller, args, r)
	case err == nil && name == "status":
		r.text = statusForPhone(o.caller, r.text)
	case err != nil || r.feed != nil || r.text != "":
	case r.then == api.Exit:
		r.text = "A chat has no terminal to leave. /telegram stop switches the bridge off."
	case r.then == api.Show && r.show == "":
		r.text = "Your next message begins a new conversation."
	case r.then == api.Show:
		var session history.Session
		session, err = d.history.Find(r.show)
		r.text = fmt.Sprintf("You are now in %q (%s).", session.Title, d.stateOf(session))
	}
	return r, err
}

func (d chatDesk) Resume(ctx context.Context, p desk.Party) (desk.Outcome, error) {
	return d.serveParty(p, func(o order) (response, error) {
		if o.Session == "" {
			return response{}, chatError("this chat has no task to go on with")
		}
		session, err := d.history.Find(o.Session)
		keyed, keyErr := d.history.EndsKeyed(session.ID)
		switch err = errors.Join(err, keyErr); {
		case err != nil:
			return response{}, err
		case !keyed:
			return response{}, chatError("another task has been given at the desk since")
		case session.Status == history.Complete:
			return response{}, chatError("the last task is finished")
		}
		return d.startTurn(ctx, o, session, agent.Message{})
	})
}

// serveParty does something on a party's behalf, and makes what comes of it fit for that party.
func (d chatDesk) serveParty(p desk.Party, do func(order) (response, error)) (desk.Outcome, error) {
	outcome := desk.Outcome{Session: p.Session}
	release, alive := d.life.hold()
	defer release()
	if !alive {
		return outcome, desk.ErrClosing
	}
	o, err := d.chatOrder(p)
	if err != nil {
		return outcome, d.errorFor(p, nil, err)
	}
	r, err := do(o)
	if err != nil {
		return outcome, d.errorFor(p, o.caller, err)
	}
	if r.feed != nil {
		r.feed.Close()
		return desk.Outcome{Session: r.feed.Session, Working: true, Steered: r.feed.Steered}, nil
	}
	// With an unreadable store it still knows the caller's own.
	redactor, _ := o.caller.Redactor()
	outcome = desk.Outcome{Session: o.Session, Working: r.underWay, Text: redactor.Redact(chatWords(r.text)), Draft: redactor.Redact(r.draft)}
	for _, choice := range r.choices {
		choice.Label, choice.Detail = redactor.Redact(choice.Label), redactor.Redact(choice.Detail)
		outcome.Choices = append(outcome.Choices, choice)
	}
	if r.then == noteChoices {
		outcome.Note = outcome.Text
	}
	if r.then == api.Show {
		outcome.Session = r.show
	}
	return outcome, nil
}

func (d chatDesk) Fate(key string) (desk.Fate, error) {
	f, err := d.history.Fate(key)
	fate := desk.Fate{State: desk.State(f.Status), Session: f.Session, Keys: f.Keys, Changed: f.Changed, Answers: f.Answers}
	switch {
	case fate.State == desk.Unsent, fate.State == desk.Running:
	case fate.State == desk.Complete:
		// An answer is not held back for the sake of a plan's buttons.
		session, unread := d.history.Find(f.Session)
		fate.Planned = unread == nil && session.Planning && !policy.Origin(f.Origin).Lesser()
	case f.Error == "" || policy.Origin(f.Origin).Lesser():
		fate.Error = plainEnding(f.Status)
	default:
		fate.Error = chatWords(f.Error)
	}
	return fate, err
}

func (d chatDesk) Stop(ctx context.Context, session string) error {
	if err := d.agent.Stop(ctx, session); !errors.Is(err, agent.ErrIdle) {
		return err
	}
	return nil
}

func (d chatDesk) Answer(session, id string, answer desk.Answer) error {
	return d.agent.Answer(session, id, agent.Answer(answer))
}

func (d chatDesk) Act(ctx context.Context, p desk.Party, name, args string) (result tool.Result, err error) {
	_, err = d.serveParty(p, func(o order) (response, error) {
		if !o.lesser() {
			if err := d.admit(o.caller); err != nil {
				return response{}, err
			}
		}
		// The chat's conversation may be in a turn, whose gate has to stay the only one under that name.
		at, err := d.openSite(o.caller, grant{session: "chat:" + p.Chat, origin: o.origin(), party: o.party})
		if err != nil {
			return response{}, err
		}
		defer at.close()
		at.Env.Limit = ownerResultBytes
		outcome := d.agent.RunTool(ctx, at.Site, name, args)
		result = outcome.Result
		if need, ok := errors.AsType[*feature.NeedsSetup](outcome.Err); ok {
			return response{}, need
		}
		if outcome.Failed {
			return response{}, chatError(chatWords(outcome.Output))
		}
		return response{}, nil
	})
	return result, err
}

func (chatDesk) PartyOf(ctx context.Context) (desk.Party, bool) {
	if g, ok := agent.GateOf(ctx).(interface{ chatParty() *desk.Party }); ok && g.chatParty() != nil {
		return *g.chatParty(), true
	}
	return desk.Party{}, false
}

func (d chatDesk) Commands() []feature.Command { return describe(d.commands) }

func (d chatDesk) Projects() []string { return project.NewTrust(d.home).Roots() }

func (d chatDesk) Tasks() (tasks []desk.Task) {
	for _, turn := range d.agent.Turns() {
		tasks = append(tasks, taskIn(turn))
	}
	return tasks
}
