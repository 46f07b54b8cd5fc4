package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/oa/oa/internal/api"
)

// news is what a terminal knows of job results and reminders.
type news struct {
	// shown has the keys, since a notice comes again if its receipt was lost.
	shown map[string]bool
	// fresh are those that may not have been read yet.
	fresh []api.Notice
	// away is set while another window has the keyboard.
	away bool
	// rang is when the bell last did.
	rang time.Time
}

// readingTime is how long a notice outlasts the clearing of the screen.
const readingTime = 5 * time.Second

// announce shows a notice, and leaves the draft, the cursor and the place in the transcript as they are.
func (m *model) announce(n api.Notice) {
	if !m.news.shown[n.Key] {
		m.news.shown[n.Key] = true
		n.Title, n.Text = m.maskedAnswer(n.Title), m.maskedAnswer(n.Text)
		m.stream.Announce(n)
		m.news.fresh = append(m.news.fresh, n)
		m.after(readingTime, func() {
			m.news.fresh = slices.DeleteFunc(m.news.fresh, func(other api.Notice) bool { return other.Key == n.Key })
		})
		if m.turn.running || !m.stream.AtBottom() {
			// Its place may be off the screen.
			m.say("◆ " + clip(n.Title, 100))
		}
		if n.Urgent && time.Since(m.news.rang) > time.Second {
			m.news.rang = time.Now()
			m.do(tea.Raw("\a"))
		}
	}
	receipt := api.Receipt{Terminal: m.terminal, Key: n.Key, Away: m.news.away}
	m.background(func() step {
		// Without its receipt the notice waits for the next terminal.
		_ = m.Host.Call(m.ctx, false, func(d Daemon) error { return d.Receipt(m.ctx, receipt) })
		return func() {}
	})
}
