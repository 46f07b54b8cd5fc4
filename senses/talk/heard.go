package talk

import (
	"cmp"
	"time"

	"github.com/oa/oa/senses/hear"
	"github.com/oa/oa/senses/intent"
	"github.com/oa/oa/senses/wire"
)

func (t *Talk) hear(e hear.Event) {
	m := t.mic
	switch {
	case e.Type == hear.Wake:
		if m.awake = true; !m.asleep {
			t.cueUnlessBusy(wire.Rising)
		}
	case e.Type == hear.Asleep:
		m.awake = false
	case e.Type == hear.Dropped:
		t.endTurn(nil)
	case e.Final:
		m.awake = t.settings.FollowUp > 0
		t.endTurn(&e)
	case m.asleep:
	case e.Type == hear.Speech:
		t.state.Until = time.Time{}
		t.beginTurn()
	case e.Type == hear.Waiting:
		t.state.Partial, t.state.Until = e.Text, time.Now().Add(seconds(e.Until-e.At))
	default:
		t.state.Partial = e.Text
	}
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func (t *Talk) beginTurn() {
	if !t.mic.speech.IsZero() {
		return
	}
	t.mic.speech = time.Now()
	t.suspectMore()
	if t.task() == nil && !t.mic.dictating && time.Since(t.warmed) > rewarmAfter {
		t.warm()
	}
}

// endTurn acts on a turn's words, of which there are none if final is nil.
func (t *Talk) endTurn(final *hear.Event) {
	began := cmp.Or(t.mic.speech, time.Now())
	if final != nil {
		// Speech that overlaps oa's own is told of only once it has been read.
		if start := time.Now().Add(-seconds(final.At - final.Start)); start.Before(began) {
			began = start
		}
	}
	t.mic.speech, t.state.Partial, t.state.Until = time.Time{}, "", time.Time{}
	if final != nil {
		// The room ends what was being said when a turn has words.
		t.mouth.hold()
		t.take(final.Text, cmp.Or(final.Verbatim, final.Text), began)
	}
	t.mouth.held = false
	t.restoreWithdrawn()
}

// take carries out an utterance. Orders are read from the words as they were said, since a project may have a name like any of them.
func (t *Talk) take(text, verbatim string, began time.Time) {
	order := intent.Parse(verbatim, t.desk.Commands())
	if t.mic.asleep {
		if order.Kind == intent.Wake {
			t.obey(order, text)
		}
		return
	}
	if t.answer(verbatim, order, began) {
		return
	}
	if t.mic.dictating {
		t.takeDictated(verbatim)
		return
	}
	if order.Kind != intent.Words {
		if resolved := intent.Parse(text, t.desk.Commands()); resolved.Kind == order.Kind && order.Kind == intent.Replace {
			order.With = resolved.With
		}
		t.obey(order, text)
		return
	}
	if resolved := intent.Parse(text, nil); resolved.Kind == intent.Words {
		text = resolved.Text
	}
	t.dictate(text)
}

// cueUnlessBusy plays a chime if nothing else is heard soon, so that it delays no answer and falls into nobody's sentence.
func (t *Talk) cueUnlessBusy(chime wire.Chime) {
	const patience = 400 * time.Millisecond
	sounds := t.mouth.sounds
	t.after(patience, func() {
		if t.mouth.sounds == sounds && t.mouth.now == nil && (t.mic == nil || t.mic.speech.IsZero()) {
			t.chime(chime)
		}
	})
}
