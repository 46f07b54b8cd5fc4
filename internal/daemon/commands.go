package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
)

// A command is a row of the slash command table.
type command struct {
	name, usage, doc string
	run              func(ctx context.Context, o order, args string) (response, error)
}

func (d *daemon) featureCommand(c feature.Command) command {
	if c.Long {
		return d.longCommand(c)
	}
	return command{c.Name, c.Usage, c.Doc, func(ctx context.Context, o order, args string) (response, error) {
		text, err := c.Run(context.WithValue(ctx, orderKey{}, o), o.caller, args)
		if keys := keysChosenBy(c.Name, args); err == nil && keys != nil {
			d.forgetOverrides(o, keys...)
		}
		if err != nil || args != "" || !o.attached || c.Choices == nil {
			return response{text: text}, err
		}
		choices, err := c.Choices(ctx, o.caller)
		return response{text: text, choices: choices}, err
	}}
}

// ownCommands are those that steer conversations.
func (d *daemon) ownCommands() []command {
	return []command{
		{"help", "[COMMAND]", "List these commands, or show one's arguments.", d.help},
		{"plan", "TASK | approve | cancel", "Only read and make a plan; approve carries it out.", d.plan},
		{"pause", "", "Make the running task wait at the end of its round.", d.pause},
		{"stop", "[task]", "End the running task at once; with none, its background commands. Without task, end blessed mode and unattended work too.", d.stopAll},
		{"resume", "", "Go on with a task that is paused or did not finish.", d.resume},
		{"continue", "", "The same as /resume.", d.resume},
		{"status", "", "Show the conversation, the model and the daemon.", d.overview},
		{"exit", "", "Leave the terminal. Work goes on.", exit},
	}
}

func (d *daemon) allCommands() []command {
	commands := slices.Concat(d.ownCommands(), d.treeCommands(), d.settingCommands(), d.compactCommands())
	for _, f := range d.all {
		for _, c := range f.Commands {
			commands = append(commands, d.featureCommand(c))
		}
	}
	return commands
}

// Commands describes every slash command, with no daemon. They have no Run.
func Commands() []feature.Command { return describe((&daemon{features: newFeatures()}).allCommands()) }

func describe(commands []command) (described []feature.Command) {
	for _, c := range commands {
		described = append(described, feature.Command{Name: c.name, Usage: c.usage, Doc: c.doc})
	}
	return described
}

func (d *daemon) findCommand(name string) (command, error) {
	var names []string
	for _, c := range d.commands {
		if c.name == name {
			return c, nil
		}
		names = append(names, c.name)
	}
	return command{}, feature.Usagef("there is no command /%s%s (`oa /help` lists them; a task must not begin with a slash and one word)",
		name, commandHint(name, names))
}

func exit(context.Context, order, string) (response, error) { return response{then: api.Exit}, nil }

func isRunning(s history.Session) bool { return s.Status == history.Running }

func isPlanning(s history.Session) bool { return s.Planning }

func anySession(history.Session) bool { return true }

func originOf(s history.Session) policy.Origin { return policy.Origin(s.Origin) }

func (d *daemon) pause(_ context.Context, o order, _ string) (response, error) {
	session, err := d.meantSession(o, isRunning)
	if err == nil && originOf(session).Lesser() {
		return response{}, feature.Usagef("a task of the chat %s cannot be paused, since nobody could resume it; /stop ends it", history.ChatName(session.Label))
	}
	if err == nil {
		err = d.agent.Pause(session.ID)
	}
	return response{text: "The task will wait at the end of this round. `oa /resume` goes on."}, err
}

// stop also ends blessed mode, first, so that it begins nothing new.
func (d *daemon) stop(ctx context.Context, o order, args string) (response, error) {
	if strings.EqualFold(args, "task") {
		return d.stopTask(ctx, o)
	}
	wasOn, blessErr := d.scheduler.Unbless()
	r, err := d.stopTask(ctx, o)
	if _, noTask := errors.AsType[*config.Error](err); wasOn && (err == nil || noTask || errors.Is(err, agent.ErrIdle)) {
		if err != nil {
			r = response{}
		}
		return response{text: strings.TrimSpace(r.text + "\nBlessed mode is off.")}, blessErr
	}
	return r, cmp.Or(blessErr, err)
}

// unbless is for a /stop that a chat has dealt with by itself. It returns what to say, if anything.
func (f *features) unbless() string {
	switch wasOn, err := f.scheduler.Unbless(); {
	case !wasOn:
		return ""
	case err != nil:
		return err.Error()
	}
	return "Blessed mode is off."
}

func (d *daemon) stopTask(ctx context.Context, o order) (response, error) {
	// Speech has silenced the voice by itself.
	hushed := !o.Spoken && d.voice.Talk.Hush()
	session, err := d.meantSession(o, isRunning)
	if macro := d.desktop.StopOwnMacro(); (hushed || macro != "") && !isRunning(session) {
		return response{text: macro}, nil
	}
	if err != nil {
		return response{}, err
	}
	err = d.agent.Stop(ctx, session.ID)
	if errors.Is(err, agent.ErrIdle) && !o.Spoken {
		if stopped := d.toolbox.StopTasks(session.ID); len(stopped) > 0 {
			return response{text: "Stopped these background commands:\n  " + strings.Join(stopped, "\n  ")}, nil
		}
	}
	if o.attached {
		// The turn's own last event says so.
		return response{}, err
	}
	return response{text: "Stopped."}, err
}

func (d *daemon) resume(ctx context.Context, o order, args string) (response, error) {
	if args != "" && o.attached {
		return response{}, feature.Usagef("this command takes no text; send your message by itself")
	}
	if args != "" {
		return response{}, feature.Usagef("this command takes no text; to add a message, use oa --continue \"your message\"")
	}
	// After a restart, a new terminal takes up the project's last task.
	anywhere := o
	anywhere.attached = false
	session, err := d.meantSession(anywhere, isRunning)
	if o.attached && (err != nil && o.Session == "" || session.Status == history.Complete) {
		return d.pickSession(ctx, o, "")
	}
	if err != nil {
		return response{}, err
	}
	if session.Status == history.Complete {
		return response{}, feature.Usagef("the last task of conversation %s is finished; give a new one with oa --continue \"your task\", "+
			"or pick another conversation from `oa sessions` with --session", session.ID)
	}
	return d.startTurn(ctx, o, session, agent.Message{})
}

func (d *daemon) plan(ctx context.Context, o order, args string) (response, error) {
	switch args {
	case "":
		return response{}, feature.Usagef("say what to plan: oa \"/plan add a --verbose flag\"")
	case "approve", "cancel":
		return d.settlePlan(ctx, o, args == "approve")
	}
	if nearest, distance := suggest.Nearest(args, []string{"approve", "cancel"}); distance <= 2 {
		return response{}, feature.Usagef("did you mean `/plan %s`? To plan %q, say it in more words", nearest, args)
	}
	session, err := d.chosenSession(o)
	if err != nil {
		return response{}, err
	}
	return d.startTurn(ctx, o, session, agent.Message{Text: args, Plan: agent.PlanBegin})
}

func (d *daemon) settlePlan(ctx context.Context, o order, approved bool) (response, error) {
	session, err := d.meantSession(o, isPlanning)
	switch {
	case err != nil:
		return response{}, err
	case !session.Planning:
		return response{}, feature.Usagef("no plan is waiting; make one with oa \"/plan your task\"")
	case isRunning(session):
		return response{}, agent.ErrBusy
	case !approved:
		return d.dropPlan(o, session)
	}
	o.notice = "Carrying out the plan " + planOf(session) + "."
	return d.startTurn(ctx, o, session, agent.Message{Text: "I approve the plan.", Plan: agent.PlanApprove})
}

func (d *daemon) dropPlan(o order, session history.Session) (response, error) {
	if err := d.history.DropPlan(session.ID); err != nil {
		return response{}, err
	}
	text := "The plan " + planOf(session) + " is dropped, and nothing was changed."
	if next, err := d.meantSession(o, isPlanning); err == nil && next.Planning {
		text += " The plan " + planOf(next) + " is still waiting."
	}
	return response{text: text}, nil
}

func planOf(s history.Session) string {
	return fmt.Sprintf("%q (conversation %s)", cmp.Or(s.Plan, s.Title), s.ID)
}
