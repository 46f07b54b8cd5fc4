package chats

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/live"
	"github.com/oa/oa/telegram/markup"
	"github.com/oa/oa/telegram/outbox"
)

const titleLength = 60

// follow is /follow. The chat stays with the conversation, through its later turns too, until it leaves.
func (e *engine) follow(j *job) {
	ch, id := j.chat, j.Command.Args
	tasks := slices.DeleteFunc(slices.Clone(e.Desk.Tasks()), func(task desk.Task) bool {
		return task.Chat != "" || id != "" && !strings.HasPrefix(task.Session, id)
	})
	switch off := strings.EqualFold(id, "off"); {
	case off && ch.Follows == "":
		e.reply(j, j.letter("This chat follows no task."))
	case off:
		e.unfollow(ch)
		e.reply(j, j.letter("This chat is back in its own conversation. What runs at the desk goes on."))
	case len(tasks) == 0 && id != "":
		e.reply(j, j.letter("That task is not running at the desk. /follow lists those that are."))
	case len(tasks) == 0:
		e.reply(j, j.letter("No task is running at the desk."))
	case len(tasks) > 1:
		var choices []feature.Choice
		for _, task := range tasks {
			choices = append(choices, feature.Choice{
				Label: titleOf(task), Detail: filepath.Base(task.Project), Command: "/follow " + task.Session, Current: task.Session == ch.Follows,
			})
		}
		e.offer(j, "Choose a task to follow:", "", choices)
	default:
		task := tasks[0]
		if ch.Follows != task.Session {
			e.unfollow(ch)
		}
		ch.Follows, ch.Offer = task.Session, ""
		e.reply(j, j.letter(fmt.Sprintf("Following “%s” in %s. What you write steers it, /stop ends it, and /follow off leaves.",
			titleOf(task), filepath.Base(task.Project))))
		e.Remote.Watch(task.Session, ch.place)
		if ch.turnIn(task.Session) == nil {
			e.catchUp(e.watch(ch))
		}
	}
}

// noteCall keeps the calls and the approval that are open in a task at the desk, for a chat that begins to follow it.
func (e *engine) noteCall(event desk.Event) {
	switch open := e.openCalls[event.Session]; {
	case event.Chat != "":
	case event.Step == desk.Called, event.Step == desk.Asked:
		e.openCalls[event.Session] = append(open, event)
	case event.Step == desk.Returned, event.Step == desk.Settled:
		e.openCalls[event.Session] = slices.DeleteFunc(open, func(call desk.Event) bool { return call.ID == event.ID })
	case event.Step == desk.Ended:
		delete(e.openCalls, event.Session)
	}
}

// catchUp shows what a turn was doing when the chat joined it. t may be nil.
func (e *engine) catchUp(t *turn) {
	if t == nil {
		return
	}
	for _, event := range e.openCalls[t.session] {
		e.apply(t, event)
	}
}

func titleOf(task desk.Task) string { return cmp.Or(live.Line(task.Title, titleLength), task.Session) }

// watch begins to show the followed conversation's turn. It returns nil if the chat is no longer the admin's.
func (e *engine) watch(ch *chat) *turn {
	if e.Access.Admin() != ch.place.Chat {
		return nil
	}
	ch.Watched++
	ch.Watching = fmt.Sprintf("telegram:%s:watch:%d", ch.name, ch.Watched)
	t := &turn{chat: ch, session: ch.Follows, rank: desk.Admin, began: time.Now(), shown: ch.Watching}
	ch.turns = append(ch.turns, t)
	e.save(ch)
	return t
}

// followAgain takes up the message that showed a followed turn when the last run ended.
func (e *engine) followAgain(ch *chat) {
	if ch.Watching == "" {
		return
	}
	if e.running(ch.Follows) {
		ch.turns = append(ch.turns, &turn{chat: ch, session: ch.Follows, rank: desk.Admin, began: time.Now(), shown: ch.Watching})
		return
	}
	letter := outbox.Letter{To: ch.place, Key: ch.Watching, Form: outbox.Plain, Arrive: outbox.Below,
		Text: "The task that this chat follows ended while oa or its Telegram bridge was off. /status shows how it stands, and /resume goes on with one that was interrupted."}
	ch.Watching = ""
	e.post(ch, nil, letter)
}

// unfollow leaves the followed conversation, if there is one. Its turn goes on, unseen. Every move of a chat begins with it.
func (e *engine) unfollow(ch *chat) {
	e.retractPlan(ch)
	t := ch.turnIn(ch.Follows)
	if ch.Follows = ""; t == nil || t.ended || t.cut || t.resuming {
		return
	}
	letter := t.withdrawal()
	if text := t.view.Text(); text != "" {
		letter.Text = markup.CloseFence(text) + "\n\n*No longer followed.*"
	}
	t.release(t.jobs, nil)
	e.post(ch, t.jobs, letter)
}
