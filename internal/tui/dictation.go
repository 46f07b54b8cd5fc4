package tui

import (
	"time"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/tui/editor"
	"github.com/oa/oa/senses/talk"
)

// A sharedLine keeps the daemon's copy of the input line, which spoken corrections work on, in step with the editor.
type sharedLine struct {
	// text is the daemon's copy, if told is set. checked is the draft that was last compared with it.
	text    string
	told    bool
	checked editor.Draft
	// sending is set while a report is on its way, and sent is when the last one arrived.
	sending bool
	sent    time.Time
}

func (m *model) revise(edit talk.Edit) {
	l := &m.line
	m.editor.Revise(edit.Was, edit.Now)
	// Speech opens no menu, and a card must not get the keys because it has emptied the editor.
	m.dismissCompletion()
	m.stir()
	// A report that crossed the edit has overwritten it in the daemon.
	crossed := l.sending || time.Since(l.sent) < 4*batchGap
	l.text, l.told = edit.Now, l.told && !crossed && m.editor.Public() == edit.Now
}

// shareLine reports the input line if the daemon's copy is out of date. One report at a time keeps them in order.
func (m *model) shareLine() {
	l := &m.line
	if !m.seated() || !m.voice.current || l.sending || l.told && l.checked.Same(m.editor.Draft()) {
		return
	}
	l.checked = m.editor.Draft()
	draft := api.Draft{Terminal: m.terminal, Text: m.editor.Public()}
	if l.told && draft.Text == l.text {
		return
	}
	l.text, l.told, l.sending = draft.Text, true, true
	m.background(func() step {
		// After a failure an edit is merged all the same, and the link says what is wrong.
		_ = m.Host.Call(m.ctx, false, func(d Daemon) error { return d.Draft(m.ctx, draft) })
		return func() { l.sending, l.sent = false, time.Now() }
	})
}
