package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/display"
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
	// holdsOutbox is set if no message moves until it is answered, so that nothing else may close it.
	holdsOutbox bool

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
	// refersToEnd is set if its label leans on the body's last lines, which must have been in sight.
	refersToEnd bool
}

// stillness is longer than the pause between two words.
const stillness = 700 * time.Millisecond

// open shows a card. An approval goes before a question that holds the outbox, since it can time out.
func (m *model) open(c *card) {
	switch {
	case m.card == nil:
	case m.card.holdsOutbox:
		m.postponed = m.card
	case m.card.approval != "" && c.holdsOutbox:
		m.postponed = c
		return
	}
	m.card, c.read = c, false
	m.stir()
}

func (m *model) closeCard() {
	next := m.postponed
	if m.card, m.postponed = nil, nil; next != nil {
		m.open(next)
	}
}

func (m *model) closeApproval() {
	if m.card != nil && m.card.approval != "" {
		m.closeCard()
	}
}

func (m *model) closePlanOffer() {
	if m.card != nil && m.card.plan {
		m.closeCard()
	}
}

// cardCovered reports whether a list stands in the card's place.
func (m *model) cardCovered() bool {
	return m.chooser != nil || m.asksForKeys() || len(m.completion.list.Items) > 0
}

// leastRows is the height of a card with one line of its body.
func (c *card) leastRows() int { return len(c.options) + 4 }

func (m *model) cardFits() bool {
	const leastColumns = 20
	return m.width >= leastColumns && m.rows() >= m.card.leastRows()+editorRules+1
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
		if c.stirs == stirs && c == m.card && !m.cardCovered() {
			c.armed, c.read = true, c.read || m.editor.Empty()
		}
	})
}

func (m *model) cardHasKeys() bool {
	return m.card != nil && m.card.armed && m.cardFits() && (m.card.focused || m.editor.Empty())
}

// pressCard reports whether the key was for the card.
func (m *model) pressCard(key string) bool {
	c := m.card
	n := len(c.options)
	chosen := -1
	switch typed := m.typedWord(); {
	case m.cardCovered():
		return false
	case key == "esc" && (c.armed || c.approval == ""):
		chosen = n - 1
	case !m.cardFits():
		return false
	case key == "tab" && c.armed:
		c.focused = !c.focused
	case key == "enter" && c.read && !c.focused && typed != "":
		if chosen = slices.IndexFunc(c.options, func(o option) bool { return o.named(typed) }); chosen < 0 {
			return false
		}
		m.editor.Take()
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
	switch {
	case chosen < 0:
	case c.options[chosen].refersToEnd && c.top+c.page < len(c.lines):
		c.top, c.at = len(c.lines), chosen
		m.say("Choose it again to allow this rule.")
	default:
		m.closeCard()
		c.options[chosen].choose()
	}
	return true
}

// refusesWithDraft reports whether the draft is a message, and no command or word that answers the card.
func (m *model) refusesWithDraft() bool {
	typed := m.typedWord()
	return !strings.HasPrefix(typed, "/") && !slices.ContainsFunc(m.card.options, func(o option) bool { return o.named(typed) })
}

func (m *model) typedWord() string {
	return strings.ToLower(strings.Trim(m.editor.Draft().Outline(), " \t\n.!"))
}

func (o option) named(typed string) bool { return typed == o.word || typed == o.word[:1] }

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
	if !m.cardFits() {
		return paint(t.Warn, wrap("Enlarge the window to see the question.", m.width), "")
	}
	width := m.width - 4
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
	if c.approval != "" && m.voice.on() && m.voice.Seat.Session == m.session {
		if more != "" {
			more += t.Faint.Render(" · ")
		}
		more += t.Accent.Render("Say “yes” or “no”, or choose:")
	}
	hint := ""
	switch {
	case m.cardHasKeys():
		hint = fmt.Sprintf("1–%d or ↑↓ Enter · Esc: %s", len(c.options), c.options[len(c.options)-1].word)
	case c.armed:
		hint = "Tab to answer"
		if both := "Enter refuses it and sends this · " + hint; c.approval != "" && m.refusesWithDraft() && ansi.StringWidth(both) < width-2 {
			hint = both
		}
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
	c := &card{title: "Approve " + e.Name + "?", approval: e.ID, options: []option{{word: "yes", label: "Yes, once", choose: answer(agent.Once)}}}
	rules := display.Reveal(strings.Join(e.Rules, " and "))
	if rules != "" {
		c.options = append(c.options, option{word: "always", choose: answer(agent.Always)})
	}
	c.options = append(c.options, option{word: "no", label: "No (or type what to do instead)", choose: answer(agent.No)})
	c.body = func(t *theme.Theme, width int) []string {
		lines := slices.Concat(stream.Call(t, e, width), paint(t.Faint, wrap("in "+display.Reveal(e.Folder), width), ""))
		if reason := display.Reveal(e.Said()); reason != "" {
			lines = append(lines, paint(t.Faint, wrap("Asked because "+reason+".", width), "")...)
		}
		// A rule is granted only if all of it is shown.
		switch label := "Always allow " + rules; {
		case rules == "":
		case ansi.StringWidth(label) <= width-len("  2. ") && !strings.ContainsAny(rules, "\n\t"):
			c.options[1].label, c.options[1].refersToEnd = label, false
		default:
			c.options[1].label, c.options[1].refersToEnd = "Always allow the rule above", true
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
		title: "Trust this project?", holdsOutbox: true,
		body: prose(display.Reveal(root) + "\noa will read its settings and instructions, change its files and run its commands."),
		options: []option{{word: "yes", label: "Yes, trust it", choose: trust}, {word: "no", label: "No", choose: func() {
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
			{word: "yes", label: "Yes, carry it out", choose: func() { m.send(&message{text: "/plan approve"}) }},
			{word: "no", label: "No, drop it", choose: func() { m.send(&message{text: "/plan cancel"}) }},
			{word: "later", label: "Decide later", choose: func() { m.say("/plan approve carries it out, and /plan cancel drops it.") }},
		},
	})
}
