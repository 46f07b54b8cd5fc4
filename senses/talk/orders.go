package talk

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/senses/intent"
	"github.com/oa/oa/senses/narrate"
	"github.com/oa/oa/senses/wire"
)

// obey carries out an order. words is the utterance, for one that turns out to be meant for the model.
func (t *Talk) obey(order intent.Order, words string) {
	switch order.Kind {
	case intent.Stop:
		t.stop()
	case intent.Hush:
		t.quieten()
	case intent.Pause:
		t.pause()
	case intent.Continue:
		t.goOn()
	case intent.Repeat:
		t.repeat()
	case intent.Undo:
		t.undo()
	case intent.Send:
		t.interrupt()
		t.send()
	case intent.Scratch:
		t.scratch()
	case intent.Replace:
		t.replace(order.Text, order.With, words)
	case intent.Spell:
		t.spell(order.Text)
	case intent.Sleep, intent.Wake:
		t.quieten()
		t.mic.asleep = order.Kind == intent.Sleep
		t.chime(map[bool]wire.Chime{true: wire.Falling, false: wire.Rising}[t.mic.asleep])
	case intent.Switch:
		t.switchTo(order.Text, words)
	case intent.Slash:
		t.quieten()
		t.command(order.Text)
	case intent.Hand:
		t.handOrder(order.Text)
	case intent.Dictate, intent.EndDictation:
		if order.Text == "" {
			t.setDictating(order.Kind == intent.Dictate)
		} else {
			t.typeOut(order.Text)
		}
	case intent.Words:
		t.dictate(words)
	}
}

func (t *Talk) stop() {
	t.interrupt()
	t.sent = nil
	t.stopCommands()
	t.commands, t.stopCommands = context.WithCancel(t.ctx)
	if t.task() != nil {
		// It fails only for a task that the interruption has ended.
		_, _ = t.desk.Submit(t.ctx, t.seated(), Message{Text: "/stop task", Command: true})
	}
	t.chime(wire.Taken)
}

// pause keeps what was being said for "continue", and so leaves the history whole.
func (t *Talk) pause() {
	if t.task() == nil && len(t.mouth.queue) == 0 && (t.sent == nil || !t.sent.withdrawn) {
		t.refuse("Nothing is running.", "Nothing is running.")
		return
	}
	t.mouth.paused = true
	if t.task() != nil {
		_, _ = t.desk.Submit(t.ctx, t.seated(), Message{Text: "/pause", Command: true})
	}
	t.notice(`Paused. Say "continue" to go on.`)
	t.chime(wire.Taken)
}

func (t *Talk) goOn() {
	unsaid := len(t.mouth.queue) > 0
	t.mouth.paused = false
	switch {
	case t.sent != nil && t.sent.withdrawn:
		// The end of the turn sends it again.
	case t.task() != nil, !unsaid && t.state.Seat.Session != "" && !t.finished:
		t.command("/resume")
	case !unsaid:
		t.refuse("There is nothing to continue.", "There is nothing to continue.")
	}
}

func (t *Talk) repeat() {
	last := t.mouth.last
	if last == nil || !t.settings.Speak {
		t.refuse("Nothing has been said yet.", "I have said nothing yet.")
		return
	}
	if t.mouth.paused = false; slices.Contains(t.mouth.queue, last) {
		last.from = 0
	} else {
		t.remark(last.script.String())
	}
}

// undo stops a running task first, since its changes are the ones that are meant.
func (t *Talk) undo() {
	if t.interrupt(); t.task() != nil {
		t.stop()
	}
	t.sent = nil
	t.command("/undo")
}

func (t *Talk) switchTo(name, words string) {
	found := intent.Project(name, t.desk.Projects())
	if len(found) == 0 {
		// "Switch to the main branch" is a task, and needs no remark.
		if len(strings.Fields(name)) <= 2 {
			t.notice("No trusted project is called %q, so that is taken as a request. `oa trust` in a folder makes it one.", name)
		}
		t.dictate(words)
		return
	}
	t.quieten()
	if len(found) > 1 {
		var names []string
		for _, root := range found {
			names = append(names, filepath.Base(filepath.Dir(root))+" "+filepath.Base(root))
		}
		t.refuse("That fits "+strings.Join(found, " and ")+". Say its parent folder too.", "Which one: "+strings.Join(names, ", or ")+"?")
		return
	}
	if found[0] != t.state.Seat.Project {
		c, err := t.desk.Enter(t.seated(), found[0])
		if err != nil {
			t.fail(err)
			return
		}
		t.sit(c)
		t.warm()
	}
	t.reply(fmt.Sprintf("Now in %s.", filepath.Base(found[0])))
}

// command runs off the loop, since it may take minutes, or be one of the voice's own.
func (t *Talk) command(text string) {
	ctx, c, m := t.commands, t.seated(), Message{Text: text, Command: true, CanAsk: t.canAsk()}
	t.cueUnlessBusy(wire.Taken)
	asked := c.Session
	go func() {
		outcome, err := t.desk.Submit(ctx, c, m)
		t.do(func() {
			if err != nil {
				t.tell(Update{Command: text})
				if ctx.Err() == nil {
					t.fail(err)
				}
				return
			}
			if outcome.Session != asked {
				t.moveTo(outcome.Session)
			}
			t.tell(Update{Command: text, Output: outcome.Text, Redraw: outcome.Redraw, Leave: outcome.Leave})
			t.remark(narrate.Output(outcome.Text))
			if outcome.Leave && t.mic != nil {
				t.switchOff()
			}
		})
	}()
}

func (t *Talk) fail(err error) { t.refuse(err.Error(), narrate.Failure(err.Error())) }

func (t *Talk) canAsk() bool { return t.settings.Speak || t.state.Seat.Terminal != "" }
