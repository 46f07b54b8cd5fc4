// Package tui is the terminal UI. It is a view of the daemon and holds no conversation of its own:
// it can be closed at any time, and any number of them can show the same one.
//
// Update does no I/O, and nothing ticks while nothing happens. All text from outside is cleaned before it is drawn.
package tui

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/models/chat"
)

// A Daemon is the part of api.Client that the terminal uses.
type Daemon interface {
	Say(context.Context, api.Submit) (api.Reply, error)
	Watch(context.Context, api.Watch, func(api.Watched)) error
	Vitals(context.Context, api.SessionQuery) (agent.Vitals, error)
	Sessions(context.Context, api.SessionQuery) ([]history.Session, error)
	Arguments(context.Context, api.ArgumentQuery) ([]feature.Argument, error)
	Answer(context.Context, api.Answer) error
	Draft(context.Context, api.Draft) error
	Receipt(context.Context, api.Receipt) error
}

// A Host is the command line around the terminal. Its methods may block.
type Host interface {
	// Call makes a request. With start set, it starts the daemon if none is running.
	Call(ctx context.Context, start bool, request func(Daemon) error) error
	Trust(root string) error
	// Setup installs a part. It has the plain terminal to itself, for its questions and sudo's.
	Setup(ctx context.Context, part string) error
	ReadImage(path string) (chat.Image, error)
}

// Options say where a terminal starts.
type Options struct {
	Host    Host
	Place   api.Place
	Project project.Project
	// Session is the conversation to show, or "" for a new one.
	Session  string
	Commands []feature.Command
	// Images are paths to attach to the first message.
	Images []string
	// Command and Task, if set, are sent at the start, in that order.
	Command, Task string
	// HistoryFile names the file that keeps what was typed in a project, from run to run.
	HistoryFile func(root string) string
	// Secrets are values that are neither echoed nor kept.
	Secrets []string
	Version string
}

// An Outcome is how a terminal left its conversation.
type Outcome struct {
	Session string
	// Working is set when a task goes on, and Paused when it waits for /resume.
	Working, Paused bool
	// Refused is set when an approval was open.
	Refused bool
	// Listening is set when the microphone stays on, since this terminal did not switch it on.
	Listening bool
}

// Run shows the terminal until the user leaves or ctx ends. It takes SIGINT over, and returns ErrInterrupted if that ends it.
func Run(ctx context.Context, options Options) (Outcome, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	m := newModel(ctx, options)
	m.history.load()
	m.catchInterrupts(cancel)
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(120)).Run()
	if cause := context.Cause(ctx); errors.Is(cause, ErrInterrupted) {
		err = cause
	}
	// What was typed and not sent is one key away at the next start.
	m.history.add(m.editor.Draft())
	return Outcome{
		Session: m.session, Working: m.turn.running, Paused: m.turn.paused, Refused: m.card != nil && m.card.approval != "",
		Listening: m.staysOn(),
	}, errors.Join(err, m.history.save())
}
