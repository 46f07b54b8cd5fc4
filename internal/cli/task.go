package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/suggest"
)

func (a *app) runTask(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	view := a.newView()
	var err error
	switch a.voice, err = a.wantsVoice(cmd, args); {
	case err != nil:
	case a.voice:
		err = a.runVoice(cmd, args, view)
	case len(args) == 0 && !cmd.Flags().Changed("prompt") && a.hasScreen():
		return a.runTerminal(ctx, "")
	default:
		err = a.runOnce(cmd, args, view)
	}
	if _, shown := errors.AsType[exitStatus](err); err != nil && !shown {
		view.abort(ctx, err)
	}
	return err
}

func (a *app) hasScreen() bool { return !a.asJSON && isTerminal(os.Stdin) && isTerminal(os.Stdout) }

func (a *app) taskIn(args []string) string {
	return strings.TrimSpace(strings.Join(append([]string{a.prompt}, args...), " "))
}

func (a *app) runOnce(cmd *cobra.Command, args []string, view *view) error {
	ctx := cmd.Context()
	request, err := a.readTask(cmd, args)
	if err == nil {
		err = a.submit(ctx, request, view)
	}
	if err == nil && view.planned(request) {
		err = a.offerPlan(ctx, request, view)
	}
	if errors.Is(err, api.ErrLost) {
		err = fmt.Errorf("%w. %s", err, view.wayOn())
	}
	if view.seq > 0 {
		// They come last, where they are read, and after a daemon that has only just started has found what is due.
		a.showOwed(ctx, request.Place)
	}
	return err
}

func (a *app) readTask(cmd *cobra.Command, args []string) (api.Submit, error) {
	if err := refuseMisspelt(cmd, args); err != nil {
		return api.Submit{}, err
	}
	place, err := a.place()
	if err != nil {
		return api.Submit{}, err
	}
	request := api.Submit{Place: place, Session: a.session, Continue: a.carryOn, CanAsk: a.person.present()}
	request.Text = a.taskIn(args)
	if request.Images, err = readImages(a.images); err != nil {
		return request, err
	}
	if name, _, slash := api.SplitCommand(request.Text); !slash || name == "plan" && !settlesPlan(request.Text) {
		piped, err := a.readPiped(cmd.Context())
		if err != nil {
			return request, err
		}
		request.Text, request.Literal = task.WithInput(request.Text, piped), request.Text == ""
		if request.Literal {
			request.Pasted = task.Mentions(piped)
		}
	}
	if request.Text == "" && !a.carryOn && a.session == "" {
		return request, feature.Usagef(`there is no task; give one in quotes, as in oa "list the TODOs", or see oa --help`)
	}
	return request, nil
}

// refuseMisspelt keeps `oa stauts` from going to the model as a task.
func refuseMisspelt(root *cobra.Command, args []string) error {
	if len(args) == 0 || len(args[0]) < 5 || strings.Contains(args[0], " ") || strings.HasPrefix(args[0], "/") {
		return nil
	}
	var names []string
	for _, sub := range root.Commands() {
		names = append(names, sub.Name())
	}
	nearest, distance := suggest.Nearest(args[0], names)
	sorted := func(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }
	if distance == 1 || distance == 2 && sorted(nearest) == sorted(args[0]) {
		return feature.Usagef("there is no command %q; did you mean `oa %s`? To give it as a task, use -p", args[0], nearest)
	}
	return nil
}

// submit sends a message and shows its events. What the daemon needs first, trust or an install, is seen to here.
func (a *app) submit(ctx context.Context, request api.Submit, view *view) error {
	if err := a.trustIfTold(); err != nil {
		return err
	}
	var done agent.Event
	send := func(client *api.Client) (err error) {
		asker := asker{app: a, client: client, place: request.Place}
		defer asker.withdraw()
		done, err = client.Submit(ctx, request, func(e agent.Event) {
			asker.notice(ctx, e, view.show)
		})
		return err
	}
	err := a.meetNeeds(ctx, &request.Regardless, func() error { return a.withDaemon(ctx, send) })
	if err != nil || done.Status == history.Complete {
		return err
	}
	return map[history.Status]exitStatus{history.Failed: exitFailed, history.Limit: exitLimit, history.Stopped: exitInterrupted}[done.Status]
}

// meetNeeds sends a request, and sends it again after each thing that the daemon needs first.
// It sets regardless if an optional thing cannot be had.
func (a *app) meetNeeds(ctx context.Context, regardless *bool, send func() error) error {
	err := send()
	for met := (api.Needs{}); ; {
		need := met.Next(err)
		if need == nil {
			return err
		}
		if err = a.provide(ctx, need); err != nil && need.Optional && ctx.Err() == nil {
			a.notify("Going on without that: " + err.Error())
			*regardless, err = true, nil
		}
		if err == nil {
			err = send()
		}
	}
}

func (a *app) provide(ctx context.Context, need *api.Error) error {
	if need.Code == api.NeedsSetup {
		return a.setupNeeded(ctx, need.Subject)
	}
	h, err := home()
	if err != nil {
		return err
	}
	question := "Trust " + need.Subject + "? oa will read its settings and instructions, change its files and run its commands."
	if !a.yes && !a.trust && (!a.person.present() || !a.person.agrees(ctx, question)) {
		return need
	}
	return project.NewTrust(h).Grant(need.Subject)
}

// trustIfTold acts on --trust-project and --yes, before the project's settings are first read.
func (a *app) trustIfTold() error {
	if !a.yes && !a.trust || runByOA() {
		return nil
	}
	// A fault in the settings is the daemon's to report, since it may hold good ones.
	c, err := a.caller()
	if c == nil {
		return err
	}
	return project.NewTrust(c.Home).Grant(c.Project.Root)
}

func settlesPlan(text string) bool {
	_, args, _ := api.SplitCommand(text)
	return args == "" || args == "approve" || args == "cancel"
}

// offerPlan asks whether to carry out the plan that has just been shown.
func (a *app) offerPlan(ctx context.Context, request api.Submit, view *view) error {
	request.Text, request.Session, request.Images = "/plan approve", view.session, nil
	if a.asJSON || !a.person.present() || !a.person.agrees(ctx, "Carry this plan out?") {
		a.notify("Nothing was changed. `oa /plan approve` carries the plan out, `oa --continue \"…\"` revises it, and `oa /plan cancel` drops it.")
		return nil
	}
	return a.submit(ctx, request, view)
}
