package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/tui/stream"
	"github.com/oa/oa/internal/tui/theme"
)

// A card is a question above the editor. The editor stays in use, so no letter answers it,
// and no key at all until the keyboard has been still for a moment with the card in sight.
type card struct {
	title string
	body  func(t *theme.Theme, width int) []string
	// Esc chooses the last of the options.
	options []option
	// approval is the ID of the event that it asks about, and plan is set for the offer to carry one out.
	approval string
	plan     bool

	// armed is set while the keyboard has been still, and stirs counts the times it was not.
	armed bool
	stirs int
	// focused gives it the keys although the editor holds a draft.
	focused bool
	// read is set once it has been armed beside an empty editor: a "yes" that is typed after that is meant for it.
	read bool

	at, top int
	// lines are the body as it was last drawn, and page how many of them fit.
	lines       []string
	drawnWith   *theme.Theme
	width, page int
}

// An option can be chosen by its number, or by sending its word or that word's first letter.
type option struct {
	word, label string
	choose      step
}

// stillness is longer than the pause between two words.
const stillness = 700 * time.Millisecond

func (m *model) open(c *card) {
	m.card = c
	m.stir()
}

// stir notes a key that was not for the card.
func (m *model) stir() {
	c := m.card
	if c == nil {
		return
	}
	c.armed, c.focused = false, false
	c.stirs++
	stirs := c.stirs
	m.after(stillness, func() {
		if c.stirs == stirs && m.chooser == nil {
			c.armed, c.read = true, c.read || m.editor.Empty()
		}
	})
}

func (c *card) unlessApproval() *card {
	if c == nil || c.approval != "" {
		return nil
	}
	return c
}

func (m *model) cardHasKeys() bool {
	return m.card != nil && m.card.armed && (m.card.focused || m.editor.Empty())
}

// pressCard reports whether the key was for the card.
func (m *model) pressCard(key string) bool {
	c := m.card
	n := len(c.options)
	chosen := -1
	switch typed := strings.ToLower(strings.TrimSpace(m.editor.Draft().Text())); {
	case key == "tab" && c.armed:
		c.focused = !c.focused
	case key == "enter" && c.read && !c.focused && typed != "":
		if chosen = slices.IndexFunc(c.options, func(o option) bool { return typed == o.word || typed == o.word[:1] }); chosen < 0 {
			return false
		}
		m.editor.Take()
	case key == "esc" && (c.armed || c.approval == ""):
		chosen = n - 1
	case !m.cardHasKeys():
		return false
	case key == "up" || key == "ctrl+p":
		c.at = (c.at + n - 1) % n
	case key == "down" || key == "ctrl+n":
		c.at = (c.at + 1) % n
	case key == "enter":
		chosen = c.at
	case len(key) == 1 && key[0] >= '1' && int(key[0]-'1') < n:
		chosen = int(key[0] - '1')
	default:
		return false
	}
	if chosen >= 0 {
		m.card = nil
		c.options[chosen].choose()
	}
	return true
}

// scroll reports false if the whole card is in sight.
func (c *card) scroll(lines int) bool {
	if c == nil || len(c.lines) <= c.page {
		return false
	}
	c.top += lines
	return true
}

func (m *model) cardView(height int) []string {
	c, t := m.card, m.theme
	width := max(m.width-4, 1)
	if c.width != width || c.drawnWith != t {
		c.lines, c.width, c.drawnWith = c.body(t, width), width, t
	}
	var options []string
	for i, o := range c.options {
		switch line := fmt.Sprintf("%d. %s", i+1, clip(o.label, width)); {
		case !m.cardHasKeys():
			options = append(options, t.Faint.Render("  "+line))
		case i == c.at:
			options = append(options, t.Accent.Bold(true).Render("❯ "+line))
		default:
			options = append(options, "  "+line)
		}
	}
	c.page = min(max(height-len(options)-3, 1), len(c.lines))
	c.top = max(min(c.top, len(c.lines)-c.page), 0)
	more := ""
	if c.page < len(c.lines) {
		more = t.Warn.Render(fmt.Sprintf("Lines %d–%d of %d · PgUp and PgDn scroll", c.top+1, c.top+c.page, len(c.lines)))
	}
	hint := ""
	switch {
	case m.cardHasKeys():
		hint = fmt.Sprintf("1–%d or ↑↓ Enter · Esc: %s", len(c.options), c.options[len(c.options)-1].word)
	case c.armed:
		hint = "Tab to answer"
	}
	lines := slices.Concat(c.lines[c.top:c.top+c.page], []string{more}, options)
	return box(t.Warn, t.Bold.Render(clip(c.title, width-2)), t.Faint.Render(hint), lines, m.width)
}

func (m *model) askApproval(e agent.Event) {
	answer := func(answer agent.Answer) step {
		return func() {
			m.background(func() step {
				err := m.Host.Call(m.ctx, false, func(d Daemon) error {
					return d.Answer(m.ctx, api.Answer{Session: e.Session, ID: e.ID, Answer: answer})
				})
				return func() {
					if err != nil {
						m.fail(fmt.Errorf("your answer was not taken: %w", err))
					}
				}
			})
		}
	}
	c := &card{title: "Approve " + e.Name + "?", approval: e.ID, options: []option{{"yes", "Yes, once", answer(agent.Once)}}}
	rules := strings.Join(e.Rules, " and ")
	if rules != "" {
		c.options = append(c.options, option{word: "always", choose: answer(agent.Always)})
	}
	c.options = append(c.options, option{"no", "No", answer(agent.No)})
	c.body = func(t *theme.Theme, width int) []string {
		lines := slices.Concat(stream.Call(t, e.Name, e.Args, width), paint(t.Faint, wrap("in "+e.Folder, width), ""))
		if reason := e.Said(); reason != "" {
			lines = append(lines, paint(t.Faint, wrap("Asked because "+reason+".", width), "")...)
		}
		// A rule is granted only if all of it is shown.
		switch label := "Always allow " + rules; {
		case rules == "":
		case ansi.StringWidth(stream.Clean(label)) <= width-len("  2. ") && !strings.Contains(rules, "\n"):
			c.options[1].label = label
		default:
			c.options[1].label = "Always allow the rule above"
			lines = append(lines, wrap("Rule: "+rules, width)...)
		}
		return lines
	}
	m.open(c)
}

func prose(text string) func(*theme.Theme, int) []string {
	return func(_ *theme.Theme, width int) []string { return wrap(text, width) }
}

func (m *model) askTrust(root string, trust step) {
	m.open(&card{
		title: "Trust this project?",
		body:  prose(root + "\noa will read its settings and instructions, change its files and run its commands."),
		options: []option{{"yes", "Yes, trust it", trust}, {"no", "No", func() {
			m.stream.Add(stream.Notice, "Nothing was sent: oa works only in a project that you trust.")
			m.giveBack()
		}}},
	})
}

func (m *model) askPlan() {
	m.open(&card{
		title: "Carry this plan out?", plan: true,
		body: prose("Nothing has been changed. To revise the plan, say what should be different."),
		options: []option{
			{"yes", "Yes, carry it out", func() { m.send(&message{text: "/plan approve"}) }},
			{"no", "No, drop it", func() { m.send(&message{text: "/plan cancel"}) }},
			{"later", "Decide later", func() { m.say("/plan approve carries it out, and /plan cancel drops it.") }},
		},
	})
}
