package tui

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
)

// A turn is what the terminal knows of the conversation's current task.
type turn struct {
	running, paused, stopping bool
	// since is when it began, and doing what it was last seen at.
	since time.Time
	doing string
	// called is when the running call began, or zero.
	called time.Time
	// mayHavePlanned is set from a good end until the vitals say whether that was a plan.
	mayHavePlanned bool
}

func (t *turn) enter(status history.Status) {
	t.running, t.paused = status == history.Running, status == history.Paused
	switch {
	case !t.running && !t.paused:
		*t = turn{}
	case t.since.IsZero():
		t.since = time.Now()
	}
}

func (t *turn) note(e agent.Event) {
	switch e.Type {
	case agent.EventUser:
		if t.since.IsZero() {
			t.since = e.Time
		}
	case agent.EventReasoning:
		t.doing = "Thinking"
	case agent.EventText:
		t.doing = "Writing"
	case agent.EventToolCall:
		t.doing, t.called = "Running "+e.Name, e.Time
	case agent.EventSettled:
		// The wait for an approval is not the call's time.
		t.called = e.Time
	case agent.EventToolResult, agent.EventRetry:
		t.doing, t.called = "", time.Time{}
	case agent.EventDone:
		t.since, t.doing, t.called = time.Time{}, "", time.Time{}
	default:
	}
}

// activity says what is being waited for, or "" if it is the user's move.
func (m *model) activity() (doing string, since time.Time) {
	o := m.outbox
	switch {
	case m.card != nil:
	case m.link.failures > 0 && m.link.attached.IsZero():
		return "Reconnecting", time.Time{}
	case m.turn.stopping, o.stop && o.cancel != nil:
		return "Stopping", time.Time{}
	case o.cancel != nil && !o.queue[0].quiet:
		if name, _ := o.queue[0].command(); name != "" {
			return "Running /" + name, o.since
		} else if !m.turn.running {
			return "Starting", o.since
		}
		fallthrough
	case m.turn.running:
		return cmp.Or(m.turn.doing, "Working"), m.turn.since
	}
	return "", time.Time{}
}

const frameTime = 100 * time.Millisecond

// wave asks for the next frame, but only while there is an activity or a countdown to show.
func (m *model) wave() {
	if doing, _ := m.activity(); (doing != "" || m.voice.counting(time.Now())) && !m.waving {
		m.waving = true
		m.after(frameTime, func() { m.waving = false })
	}
}

// braille draws a sine wave that moves with the frame, two columns of dots to a character.
func braille(frame int64) string {
	dots := [2][4]rune{{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}}
	const period = 12
	wave := make([]rune, period/2)
	for x := range period {
		height := math.Sin(float64(int64(x)-frame%period) * 2 * math.Pi / period)
		wave[x/2] |= 0x2800 | dots[x%2][int(math.Round(1.5+1.5*height))]
	}
	return string(wave)
}

// tips fit in 60 columns.
var tips = []string{
	"Type while oa works to steer it.",
	"Ctrl+O unfolds every tool call, a click just one.",
	"You can close this terminal; the task goes on.",
	"/undo takes back the last turn's file changes.",
	"@ names a file, and the model gets to read it.",
	"Shift+Tab changes what needs your approval.",
	"/plan TASK reads and plans before it changes a thing.",
	"/pause waits at the end of the round for /resume.",
	"Ctrl+X copies the last answer. Drag to copy the rest.",
	"/edit rewords a message; /tree keeps both branches.",
	"Drop an image on the window to attach it.",
	"Ctrl+R searches what you have typed before.",
	"/recall searches memories and past conversations.",
	"Ctrl+G opens your message in $EDITOR.",
	"F2 switches the microphone on; oa --voice needs no keys.",
}

// tip is for a wait that is long enough to read one in. Each task starts at another.
func tip(since, now time.Time) string {
	const first, each = 4 * time.Second, 10 * time.Second
	waited := now.Sub(since) - first
	if waited < 0 {
		return ""
	}
	return "Tip: " + tips[(since.Unix()+int64(waited/each))%int64(len(tips))]
}

// activityView is the lines between the transcript and the editor.
func (m *model) activityView(now time.Time) []string {
	t := m.theme
	var note []string
	word := m.flash
	switch {
	case m.outbox.leave:
		word = "Leaving once that is sent. Ctrl+C twice leaves now."
	case word == "" && m.card != nil && m.cardCovered():
		word = "A question waits behind this list. Esc shows it."
	}
	if word != "" {
		note = paint(t.Warn, wrap(word, m.width-2), " ")
	}
	doing, since := m.activity()
	switch {
	case doing == "" && m.turn.paused && m.card == nil:
		return append([]string{"", " " + t.Warn.Render("Paused") + t.Faint.Render(" · /resume goes on · Esc stops")}, note...)
	case doing == "" && note == nil:
		return []string{""}
	case doing == "":
		return note
	}
	line := " " + t.Accent.Render(braille(now.UnixMilli()/frameTime.Milliseconds())) + " " + clip(doing, 32) + "…"
	if !since.IsZero() {
		elapsed := func(since time.Time) time.Duration { return max(now.Sub(since), 0).Truncate(time.Second) }
		detail := fmt.Sprint(" ", elapsed(since))
		if called := m.turn.called; doing == m.turn.doing && !called.IsZero() {
			detail = fmt.Sprint(" ", elapsed(called), " · task", detail)
		}
		if waiting := len(m.outbox.queue) - 1; waiting > 0 {
			detail += fmt.Sprintf(" · %d queued", waiting)
		}
		line += t.Faint.Render(detail + " · Esc stops")
		if note == nil {
			note = []string{" " + t.Faint.Render(tip(since, now))}
		}
	}
	return append([]string{"", line}, note...)
}
