package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/daemon"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/internal/tui"
	"github.com/oa/oa/internal/version"
	"github.com/oa/oa/models/chat"
)

// runTerminal opens the terminal UI. What is wrong with the flags or the settings is said before it takes the screen.
func (a *app) runTerminal(ctx context.Context, task string) error {
	// A fault in the settings is the daemon's to report, since it may hold good ones.
	c, err := a.caller()
	if c == nil {
		return err
	}
	if c.Getenv("TERM") == "dumb" {
		return feature.Usagef(`this terminal (TERM=dumb) cannot show the full-screen UI; give the task in quotes, as in oa "list the TODOs"`)
	}
	if _, err := readImages(a.images); err != nil {
		return err
	}
	if err := a.trustIfTold(); err != nil {
		return err
	}
	options := tui.Options{
		Host: terminalHost{a}, Project: c.Project, Commands: daemon.Commands(), Images: a.images, Version: version.Name(),
		Task: task, HistoryFile: func(root string) string { return filepath.Join(c.Home.ProjectDir(root), "input-history.jsonl") },
	}
	if a.voice {
		if err := a.checkVoice(ctx); err != nil {
			return err
		}
		options.Command = listenCommand
	}
	// With an unreadable store these are still the environment's, and the daemon reports the store.
	options.Secrets, _ = secrets.NewStore(c.Home).Known(c.Environ)
	options.Secrets = append(options.Secrets, a.apiKey)
	if options.Place, err = a.place(); err != nil {
		return err
	}
	err = a.withDaemon(ctx, func(client *api.Client) (err error) {
		options.Session, err = a.sessionToShow(ctx, client, options.Place)
		return err
	})
	if err != nil {
		return err
	}
	outcome, err := tui.Run(ctx, options)
	a.notify(farewell(outcome)...)
	if errors.Is(err, tui.ErrInterrupted) {
		return exitStatus(exitInterrupted)
	}
	return err
}

// sessionToShow returns the conversation that the flags name. With none it is the project's
// unfinished one: a running one, or the newest if a crash or a restart cut that short.
func (a *app) sessionToShow(ctx context.Context, client *api.Client, place api.Place) (string, error) {
	if a.session != "" {
		named, err := client.Transcript(ctx, api.SessionQuery{Place: place, ID: a.session})
		return named.ID, err
	}
	sessions, err := client.Sessions(ctx, api.SessionQuery{Place: place})
	sessions = slices.DeleteFunc(sessions, func(s history.Session) bool { return !tui.Own(s.Origin) })
	running := slices.IndexFunc(sessions, func(s history.Session) bool { return s.Status == history.Running || s.Status == history.Paused })
	switch {
	case len(sessions) == 0:
		return "", err
	case running >= 0 && !a.carryOn:
		return sessions[running].ID, nil
	case a.carryOn, sessions[0].Status == history.Interrupted:
		return sessions[0].ID, nil
	}
	return "", nil
}

func farewell(left tui.Outcome) []string {
	var lines []string
	if left.Refused {
		lines = append(lines, "The open approval counts as refused, unless another terminal shows it.")
	}
	switch again := "oa --session " + left.Session; {
	case left.Working:
		lines = append(lines, "The task goes on. To attach: "+again, "To stop it: "+again+" /stop")
	case left.Paused:
		lines = append(lines, "The task is paused. To attach: "+again)
	case left.Session != "":
		lines = append(lines, "To go on with this conversation: "+again)
	}
	if left.Listening {
		lines = append(lines, `The microphone is still on. To switch it off: oa "/listen stop"`)
	}
	return lines
}

// A terminalHost lends the terminal UI the command line's ways.
type terminalHost struct{ *app }

func (terminalHost) Call(ctx context.Context, start bool, request func(tui.Daemon) error) error {
	if start {
		// A notice on stderr would be drawn over the screen.
		return (&app{stderr: io.Discard}).withDaemon(ctx, func(client *api.Client) error { return request(client) })
	}
	h, err := home()
	if err != nil {
		return err
	}
	client, err := api.OwnerClient(h)
	if err != nil {
		return err
	}
	return request(client)
}

func (terminalHost) Trust(root string) error {
	h, err := home()
	if err != nil {
		return err
	}
	return project.NewTrust(h).Grant(root)
}

func (h terminalHost) Setup(ctx context.Context, subject string) error {
	part, _, _ := strings.Cut(subject, " ")
	if part != "voice" {
		part = "the " + part
	}
	fmt.Fprintf(h.stderr, "Setting up %s. oa then goes on with what you sent.\n", part)
	return h.setupNeeded(ctx, subject)
}

func (terminalHost) ReadImage(path string) (chat.Image, error) { return readImage(path) }
