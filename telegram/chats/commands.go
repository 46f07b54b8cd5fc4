package chats

import (
	"cmp"
	"context"
	"database/sql"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/media"
	"github.com/oa/oa/telegram/outbox"
	"github.com/oa/oa/telegram/remote"
)

// runCommands begins a chat's slash commands. They wait for no turn, and /stop waits for nothing.
func (e *engine) runCommands(ch *chat) {
	for _, j := range ch.queue {
		if j.isTask() || j.stage != waiting || !e.reached(j.notBefore) {
			continue
		}
		e.guard(j, func() {
			if (j.Command.Name == "stop" || e.inOrder(j)) && e.served(j) && !e.obey(j) {
				e.passOn(j)
			}
		})
	}
}

// obey runs the chat's own commands, and reports false for one that is not. The effect of each is one commit with its reply.
func (e *engine) obey(j *job) bool {
	switch name := j.Command.Name; {
	case name == "start":
		e.reply(j, j.letter(welcome(j.Rank, j.chat.group())))
	case name == "help":
		return e.help(j)
	case name == "stop":
		return e.stop(j)
	case j.Rank != desk.Admin && name == "new":
		e.renew(j)
	case j.Rank != desk.Admin:
		e.reply(j, j.letter(unknownCommand(j.Rank)))
	case e.askIfStale(j):
	case name == "project":
		e.project(j)
	case name == "follow":
		e.follow(j)
	default:
		return false
	}
	return true
}

// passOn hands a command to the media or the Desk. That it has begun is on disk first, so it never runs twice.
func (e *engine) passOn(j *job) {
	ch, command := j.chat, *j.Command
	j.stage, j.Accepted, j.Session = begun, true, ch.current()
	j.takeOff()
	e.storeStalls(j)
	var (
		message = desk.Message{Party: ch.party(j.Rank, j.Session), Key: j.deskKey(), Text: command.String(), Command: true}
		place   = ch.place
		sent    = j.lastWanted()
		outcome desk.Outcome
		reply   media.Reply
		ofMedia bool
	)
	e.perform(j, commanding, func(ctx context.Context) (err error) {
		if reply, ofMedia = e.Media.Command(ctx, message.Party, place, command.Name, command.Args); ofMedia {
			return ctx.Err()
		}
		outcome, err = e.Desk.Submit(desk.WithSent(ctx, sent), message)
		return err
	}, func(err error) {
		switch {
		case err != nil && j.Ending != "":
			e.reply(j, j.letter("⏹ "+command.name()+" was stopped."))
		case err != nil && command.Name == "stop" && message.Session == "":
			e.reply(j, j.letter("Nothing is running in this chat. /follow shows what runs at the desk."))
		case err != nil:
			e.reply(j, j.letter(failure(err)))
		case ofMedia && len(reply.Choices) > 0:
			e.offer(j, reply.Title, "", reply.Choices)
		case ofMedia:
			e.reply(j, reply.Letters...)
		default:
			e.enterSession(ch, message.Session, outcome.Session)
			e.commanded(j, outcome)
		}
	})
}

func (e *engine) commanded(j *job, outcome desk.Outcome) {
	if j.Command.Name == "plan" {
		e.retractPlan(j.chat)
	}
	if t := j.chat.turnIn(outcome.Session); t != nil && (outcome.Steered || j.Command.Name == "pause") {
		t.paused = !outcome.Steered
	}
	switch {
	case outcome.Working && !outcome.Steered:
		if outcome.Text != "" {
			e.post(j.chat, nil, j.output(outcome.Text))
		}
		e.attach(j, outcome.Session)
	case outcome.Working:
		e.reply(j, j.output(cmp.Or(outcome.Text, "Going on.")))
	case len(outcome.Choices) > 0:
		e.offer(j, pickerTitle(j.Command.Name), outcome.Note, outcome.Choices)
	case outcome.Draft != "":
		draft := j.letter(outcome.Draft)
		draft.Form = outbox.Columns
		e.reply(j, j.output(cmp.Or(outcome.Text, "Copy this, change it and send it:")), draft)
	default:
		e.reply(j, j.output(cmp.Or(outcome.Text, "Done.")))
	}
}

func pickerTitle(command string) string {
	return cmp.Or(map[string]string{
		"model": "Choose a model:", "sessions": "Choose a conversation:", "edit": "Choose a message to change:",
		"style": "Choose a style:", "task-type": "Choose a kind of task:", "endpoint": "Choose a model server:",
		"context": "Choose what to restore:", "tree": "Choose a branch:", "approvals": "Approvals", "config": "Settings",
	}[command], "Choose one:")
}

// offer ends a job with a picker.
func (e *engine) offer(j *job, title, note string, choices []feature.Choice) {
	j.finish()
	picker := remote.Picker{To: j.chat.place, Key: j.letterKey("picker"), Title: title, Note: note, Choices: choices}
	e.send(j.chat, []*job{j}, func(also func(*sql.Tx) error) error { return e.Remote.Offer(also, picker) })
}
