package hear

import (
	"context"
	"strings"
	"sync"

	"github.com/oa/oa/senses/intent"
)

// Speech begins above the first probability and goes on above the second, as Silero's makers advise.
const beginsAbove, lastsAbove = 0.5, 0.35

// These are frames.
const (
	second = 31
	// preRoll is kept from before the detector notices speech, which is late for a soft first sound.
	preRoll = 12
	// tail is kept from after it. With that the audio is whole, so reading starts.
	tail = 4
	// breath is the least silence that can end a turn. Shorter ones fall between words.
	breath = 10
	// leastVoiced is less than any word and more than a click.
	leastVoiced = 6
	// wakeSpan is how much of unbroken speech is searched for the wake phrase.
	wakeSpan     = 3 * second
	partialEvery = 24
	// Once there is more audio than settleAfter, a whole sentence is not read again.
	settleAfter = 8 * second
	// longest fits the recogniser's window. Audio of that length is cut in its last third.
	longest = 24 * second
)

type listener struct {
	Options
	recognise Recogniser
	emit      func(Event)
	phrase    phrase
	prompt    string

	// now counts the frames so far.
	now int
	// lead is the latest silence, up to preRoll.
	lead []float32
	turn *turn
	// awakeUntil is when the wake phrase is needed again, or 0 if it is.
	awakeUntil int
	// grantedUntil is the end of the partner's window, which no request uses up.
	grantedUntil int

	reading *reading
	readers sync.WaitGroup
}

func (l *listener) tell(e Event) {
	e.At = seconds(l.now)
	l.emit(e)
}

func (l *listener) step(ctx context.Context, frame []float32, chance float32) error {
	l.now++
	if length, changed := l.Partner.Awake(); changed && len(l.phrase) > 0 && (length > 0 || l.awakeUntil > 0) {
		l.awakeUntil = l.now + framesIn(max(0, length))
		l.grantedUntil = l.awakeUntil
		// A quick reply begins as oa's last word dies away, before the window has opened.
		if t := l.turn; t != nil && length > 0 && !t.ignored && l.now-t.start < second {
			t.addressed = true
		}
	}
	t := l.turn
	if chance >= beginsAbove || t != nil && t.quiet == 0 && chance >= lastsAbove {
		return l.voice(ctx, frame)
	}
	if t != nil && !t.ignored && t.quiet < tail {
		t.audio = append(t.audio, frame...)
	} else {
		l.lead = keepLast(l.lead, frame, preRoll)
	}
	if t != nil {
		return l.silence(ctx)
	}
	if l.awakeUntil > 0 && l.now >= l.awakeUntil {
		l.awakeUntil = 0
		l.tell(Event{Type: Asleep})
	}
	return nil
}

func (l *listener) voice(ctx context.Context, frame []float32) error {
	if l.turn == nil {
		l.turn = &turn{start: l.now - 1, language: l.Language, addressed: len(l.phrase) == 0 || l.awakeUntil > 0, interrupts: l.Partner.Speaking()}
	}
	t := l.turn
	resumed := t.begun && t.quiet >= breath
	if t.quiet >= tail {
		l.abandon()
	}
	if t.quiet = 0; t.ignored {
		l.lead = l.lead[:0]
		return nil
	}
	t.audio, l.lead = append(append(t.audio, l.lead...), frame...), l.lead[:0]
	t.voiced++
	t.doubted = l.Partner.Voiced()
	if !t.addressed && t.frames() >= wakeSpan {
		l.read(ctx, t.audio, true)
		words, err := l.await()
		if err != nil {
			return err
		}
		l.understand(words)
		if t.ignored = !t.addressed; t.ignored {
			l.Partner.Over(false)
		}
	}
	if !t.addressed {
		return nil
	}
	if resumed || !t.begun && !t.doubted && t.voiced >= leastVoiced {
		l.begin()
	}
	if t.frames() >= longest {
		cut := t.quietest(longest * 2 / 3)
		l.read(ctx, t.audio[:cut*Frame], false)
		words, err := l.await()
		if err != nil {
			return err
		}
		t.settle(cut, l.understand(words))
		t.end = l.now - t.frames()
	}
	return l.follow(ctx)
}

func (l *listener) begin() {
	l.turn.begun, l.turn.nextPartial = true, l.now+partialEvery
	l.tell(Event{Type: Speech})
}

// follow gives the words as they are spoken. Nothing else depends on them.
func (l *listener) follow(ctx context.Context) error {
	t := l.turn
	if l.FinalOnly || !t.begun {
		return nil
	}
	if l.reading == nil && l.now >= t.nextPartial {
		t.nextPartial = l.now + partialEvery
		l.read(ctx, t.audio, true)
	}
	if l.reading == nil || l.Live && !l.reading.ready() {
		return nil
	}
	words, err := l.await()
	if t.settled == "" {
		words.Text, _ = l.phrase.cut(words.Text)
	}
	if err == nil && words.Text != "" {
		// The recogniser closes a sentence wherever the sound stops.
		l.show(strings.TrimRight(join(t.settled, words.Text), ".…"))
	}
	return err
}

func (l *listener) show(text string) {
	if t := l.turn; !l.FinalOnly && text != "" && text != t.shown {
		t.shown = text
		l.tell(Event{Type: Heard, Text: text})
	}
}

// understand returns the turn's whole text, given the words of its audio, and notices the wake phrase.
func (l *listener) understand(words Words) Words {
	t := l.turn
	if t.settled != "" {
		return Words{join(t.settled, words.Text), t.language}
	}
	rest, found := l.phrase.cut(words.Text)
	if found && !t.woke {
		t.woke, t.addressed = true, true
		l.tell(Event{Type: Wake})
	}
	t.addressed = t.addressed || t.interrupts && silences(rest)
	return Words{rest, words.Language}
}

func silences(text string) bool {
	kind := intent.Parse(text, nil).Kind
	return kind == intent.Stop || kind == intent.Hush || kind == intent.Pause
}

func (l *listener) silence(ctx context.Context) error {
	t := l.turn
	if t.quiet++; t.quiet == 1 && l.reading != nil {
		// A partial result takes a moment to stop, which must not come out of the final one's time.
		l.abandon()
		t.nextPartial = l.now
	}
	if t.quiet == tail && l.Live && t.worthReading() {
		l.read(ctx, t.audio, t.slight())
	}
	if t.quiet == breath {
		if err := l.pause(ctx); err != nil {
			return err
		}
		if t.begun && l.now < t.deadline {
			l.show(t.text.Text)
			l.tell(Event{Type: Waiting, Text: t.text.Text, Until: seconds(t.deadline)})
		}
	}
	if t.quiet >= breath && l.now >= t.deadline {
		l.finish()
	}
	return nil
}

// pause reads what was said, and decides from that how long to wait for more.
func (l *listener) pause(ctx context.Context) error {
	t := l.turn
	if !t.worthReading() {
		return nil
	}
	if l.reading == nil || t.quiet == 0 {
		l.read(ctx, t.audio, t.slight())
	}
	words, err := l.await()
	if _, found := l.phrase.cut(words.Text); err == nil && !found && t.slight() && l.Language == "" && words.Language != "en" && l.phrase.latin() {
		// A name alone shows no language, and under a wrong guess it comes out in another script.
		t.language = "en"
		l.read(ctx, t.audio, true)
		words, err = l.await()
		t.language = ""
	}
	if err != nil {
		return err
	}
	words, end := l.understand(words), l.now-t.quiet
	if !t.addressed {
		if l.phrase.begunBy(words.Text) {
			t.deadline = end + second
		}
		return nil
	}
	// A cough in a pause adds no words, and so does not start the wait again.
	if words.Text == "" || spell(split(words.Text), "") == spell(split(t.text.Text), "") {
		return nil
	}
	if !t.begun {
		l.begin()
	}
	how := endingOf(words.Text, words.Language)
	if rest, found := cutHold(words.Text, t.text.Text); found {
		words.Text, how = rest, held
	} else if how == statement && t.text.Text != "" {
		how = narration
	}
	t.text, t.end, t.deadline = words, end, end+framesIn(how.wait(l.Pause))
	if how == held || how != unfinished && t.frames() > settleAfter {
		t.settle(t.frames(), words)
	}
	return nil
}

func (l *listener) finish() {
	t := l.turn
	l.abandon()
	l.turn = nil
	said := t.text.Text != ""
	l.Partner.Over(said)
	if said {
		l.tell(Event{Type: Heard, Final: true, Text: t.text.Text, Language: t.text.Language, Start: seconds(t.start), End: seconds(t.end)})
	} else if t.begun {
		l.tell(Event{Type: Dropped})
	}
	if said && len(l.phrase) > 0 {
		l.awakeUntil = max(l.grantedUntil, l.now+framesIn(l.FollowUp))
	} else if t.woke {
		// The phrase alone always leaves time to say the rest.
		l.awakeUntil = max(l.awakeUntil, l.now+framesIn(max(l.FollowUp, l.Pause)))
	}
}

// flush ends the open turn, since no more audio will come.
func (l *listener) flush(ctx context.Context) error {
	if l.turn == nil {
		return nil
	}
	if l.turn.quiet < breath {
		if err := l.pause(ctx); err != nil {
			return err
		}
	}
	l.finish()
	return nil
}
