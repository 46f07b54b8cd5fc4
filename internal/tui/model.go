package tui

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/tui/editor"
	"github.com/oa/oa/internal/tui/stream"
	"github.com/oa/oa/internal/tui/theme"
)

// A model is the whole state of a terminal. Only Update and View touch it.
type model struct {
	Options
	ctx context.Context
	// session is the conversation on the screen. client names the turns that were started from it.
	session, client string
	link            link
	outbox          outbox
	turn            turn
	gauge           gauge
	// terminal is the name by which speech finds this terminal.
	terminal string
	voice    voice
	line     sharedLine
	news     news

	theme         *theme.Theme
	width, height int
	stream        *stream.Stream
	editor        editor.Editor
	history       *inputHistory
	completion    completion
	// chooser and card are nil unless they are open. A chooser takes the editor's place.
	chooser *chooser
	card    *card
	// postponed is a card that has given way to an approval.
	postponed *card
	selection selection
	// streamHeight is that of the last view.
	streamHeight int

	flash   string
	flashes int
	// waving is set while the activity's next frame is due.
	waving bool
	// interrupted is when Ctrl+C was pressed, if it was the last key.
	interrupted time.Time
	// lent is above zero while Ctrl+C is a signal meant for the work that has the plain terminal.
	lent atomic.Int32

	// commands are those that the current Update has asked for.
	commands []tea.Cmd
}

// A step is the rest of a job, to be done in Update once its I/O is over.
type step func()

func newModel(ctx context.Context, options Options) *model {
	m := &model{Options: options, ctx: ctx, terminal: rand.Text(), width: 80, height: 24}
	m.theme = theme.New(!lightByVariable(m.getenv("COLORFGBG")), m.getenv("NO_COLOR") == "")
	m.stream = stream.New(m.theme)
	m.news.shown = map[string]bool{}
	m.editor.Hidden = m.secretsIn
	m.history = &inputHistory{file: options.HistoryFile(options.Project.Root), secretsIn: m.secretsIn}
	return m
}

func (m *model) getenv(name string) string {
	return (&feature.Caller{Environ: m.Place.Environ}).Getenv(name)
}

// lightByVariable reads COLORFGBG, for the terminals that do not tell their background.
func lightByVariable(colours string) bool {
	background, _ := strconv.Atoi(colours[strings.LastIndex(colours, ";")+1:])
	return background == 7 || background > 8
}

func (m *model) Init() tea.Cmd {
	m.do(tea.RequestBackgroundColor)
	m.show(m.Session)
	m.link.onAttach = m.tellLastTime
	if m.Command != "" {
		m.send(&message{text: m.Command})
	}
	m.editor.Set(draftOf(m.Task))
	for _, path := range m.Images {
		m.attach(path)
	}
	if m.Task != "" {
		m.submit(false)
	}
	return m.asked()
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case step:
		msg()
	case tea.KeyPressMsg:
		m.press(msg)
	case tea.PasteMsg:
		m.paste(msg.Content)
	case tea.MouseMsg:
		m.point(msg)
	case tea.WindowSizeMsg:
		m.width, m.height, m.selection = max(msg.Width, 1), max(msg.Height, 1), selection{}
		// A card may only now have come into sight.
		m.stir()
	case tea.BackgroundColorMsg:
		m.restyle(msg.IsDark(), m.theme.Colour)
	case tea.ColorProfileMsg:
		m.restyle(m.theme.Dark, msg.Profile > colorprofile.ASCII && m.getenv("NO_COLOR") == "")
	case tea.BlurMsg:
		m.news.away = true
	case tea.FocusMsg:
		m.news.away = false
		// The desktop may have changed between day and night meanwhile.
		m.do(tea.RequestBackgroundColor)
	}
	m.dispatch()
	m.complete()
	m.shareLine()
	m.wave()
	return m, m.asked()
}

func (m *model) restyle(dark, colour bool) {
	if dark != m.theme.Dark || colour != m.theme.Colour {
		m.theme = theme.New(dark, colour)
		m.stream.SetTheme(m.theme)
	}
}

func (m *model) do(cmd tea.Cmd) { m.commands = append(m.commands, cmd) }

func (m *model) asked() tea.Cmd {
	commands := m.commands
	m.commands = nil
	return tea.Batch(commands...)
}

// background runs work off the Update path. It must leave the model's state to the step that it returns.
func (m *model) background(work func() step) { m.do(func() tea.Msg { return work() }) }

func (m *model) after(delay time.Duration, then step) {
	m.do(tea.Tick(delay, func(time.Time) tea.Msg { return then }))
}

// say shows a passing word above the editor.
func (m *model) say(text string) {
	m.flashes++
	m.flash = text
	mine := m.flashes
	m.after(2*time.Second+time.Duration(len(text))*30*time.Millisecond, func() {
		if m.flashes == mine {
			m.flash = ""
		}
	})
}

func (m *model) fail(err error) { m.stream.Add(stream.Error, m.maskedAnswer(err.Error())) }

// show clears the screen and turns to a conversation.
func (m *model) show(session string) {
	m.session, m.client = session, rand.Text()
	m.turn, m.card, m.flash, m.link.seen = turn{}, nil, "", time.Time{}
	m.stream.Reset()
	m.stream.Add(stream.Banner, m.banner())
	for _, n := range m.news.fresh {
		m.stream.Announce(n)
	}
	m.watch()
}
