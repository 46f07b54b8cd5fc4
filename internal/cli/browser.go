package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/oa/oa/browser/share"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/project"
)

const browserExamples = `  oa browser open --as admin
  oa browser open --as customer --device "iPhone 15" /basket
  oa browser open --as customer --phone`

func (a *app) browserCommand() *cobra.Command {
	return group("browser", "Share a browser window with the agent", a.openCommand(),
		&cobra.Command{Use: "status", Short: "Show this checkout's window and identities", Args: takes(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error { return a.browserStatus(cmd.Context()) }},
		&cobra.Command{Use: "close", Short: "Save the sign-in and close this checkout's window", Args: takes(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error { return a.closeWindow(cmd.Context()) }},
		&cobra.Command{Use: "devices", Short: "List the names that --device takes", Args: takes(0, 0),
			RunE: func(*cobra.Command, []string) error {
				return printAs(a, share.Devices(), strings.Join(share.Devices(), "\n"))
			}},
	)
}

// printAs prints the value with --json, and else the text.
func printAs[T any](a *app, value T, text string) error {
	if a.asJSON {
		return printJSON(a.stdout, value)
	}
	_, err := fmt.Fprintln(a.stdout, printable(text))
	return err
}

// phoneFlags have no variables: a link is never made on the strength of something left in a shell's profile.
type phoneFlags struct{ wanted, confirmed, qr bool }

func (a *app) openCommand() *cobra.Command {
	var request share.Request
	var phone phoneFlags
	cmd := &cobra.Command{
		Use: "open [--as IDENTITY] [--device NAME | --viewport WxH | --phone] [URL]", Short: "Open this checkout's window, or change it",
		Example: browserExamples, Args: takes(0, 1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.URL = strings.Join(args, "")
			switch {
			case phone.wanted && request.Device+request.Viewport != "":
				return feature.Usagef("--phone opens no window, so it takes no --device or --viewport")
			case phone.wanted:
				return a.handToPhone(cmd.Context(), request, phone)
			case phone.confirmed || phone.qr:
				return feature.Usagef("--confirm and --qr go with --phone")
			}
			return a.openWindow(cmd.Context(), request)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Identity, "as", "", "sign in as this `identity` of the project")
	flags.StringVar(&request.Device, "device", "", "look to pages like the device of this `name`, such as \"iPhone 15\"")
	flags.StringVar(&request.Viewport, "viewport", "", "give pages this `size`, such as 1024x768")
	flags.BoolVar(&request.Refresh, "refresh", false, "run the identity's prepare command even if its sign-in looks good")
	flags.BoolVar(&phone.wanted, "phone", false, "hand the identity to your phone by a one-time link, and open no window")
	flags.BoolVar(&phone.confirmed, "confirm", false, "make the phone's link without asking; --yes does not")
	flags.BoolVar(&phone.qr, "qr", false, "show the phone's link as a QR code even if a notifier is set")
	_ = cmd.RegisterFlagCompletionFunc("as", func(*cobra.Command, []string, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
		if c, err := a.caller(); err == nil {
			names = share.Names(c)
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	})
	_ = cmd.RegisterFlagCompletionFunc("device", func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return share.Devices(), cobra.ShellCompDirectiveNoFileComp
	})
	return cmd
}

// trustedCaller asks for the project's trust if it must, and returns the caller with the project's settings.
func (a *app) trustedCaller(ctx context.Context) (*feature.Caller, error) {
	c, err := a.caller()
	if err != nil {
		return nil, err
	}
	root := c.Project.Root
	trusted, err := project.NewTrust(c.Home).Trusted(root)
	if err == nil && !trusted {
		err = a.provide(ctx, &api.Error{Code: api.NeedsTrust, Subject: root,
			Message: root + " is not trusted yet; pass --trust-project (or --yes) to let oa read its identities and run their commands"})
	}
	if err != nil {
		return nil, err
	}
	if c, err = c.Refreshed(); err == nil {
		a.notify(c.Settings.Notices...)
	}
	return c, err
}

func (a *app) openWindow(ctx context.Context, request share.Request) error {
	if _, err := a.trustedCaller(ctx); err != nil {
		return err
	}
	place, err := a.place()
	if err != nil {
		return err
	}
	var opened share.Opened
	send := func(client *api.Client) (err error) {
		slow := time.AfterFunc(5*time.Second, func() { a.notify("Waiting for the prepare command, Chrome or the site. Ctrl-C stops.") })
		defer slow.Stop()
		opened, err = client.OpenWindow(ctx, api.OpenWindow{Place: place, Request: request})
		return err
	}
	if err := a.meetNeeds(ctx, new(bool), func() error { return a.withDaemon(ctx, send) }); err != nil {
		return err
	}
	a.notify(opened.Warnings...)
	return printAs(a, opened, opened.String())
}

// askIfRunning starts no daemon, since with none there is no window.
func (a *app) askIfRunning(ctx context.Context, ask func(*api.Client, api.Place) error) error {
	place, err := a.place()
	if err != nil {
		return err
	}
	client, _, err := running(ctx)
	if err == nil {
		err = ask(client, place)
	}
	if missedDaemon(err) {
		return nil
	}
	return err
}

func (a *app) browserStatus(ctx context.Context) error {
	if err := a.trustIfTold(); err != nil {
		return err
	}
	c, err := a.caller()
	if err != nil {
		return err
	}
	var window *share.Window
	if err := a.askIfRunning(ctx, func(client *api.Client, place api.Place) (err error) {
		window, err = client.Window(ctx, place)
		return err
	}); err != nil {
		return err
	}
	a.notify(c.Settings.Notices...)
	if trusted, _ := project.NewTrust(c.Home).Trusted(c.Project.Root); !trusted {
		a.notify("This project is not trusted yet, so its identities are not read; `oa trust` changes that.")
	}
	status := share.StatusOf(c, window)
	return printAs(a, status, status.String())
}

func (a *app) closeWindow(ctx context.Context) error {
	var result api.ClosedWindow
	if err := a.askIfRunning(ctx, func(client *api.Client, place api.Place) (err error) {
		result, err = client.CloseWindow(ctx, place)
		return err
	}); err != nil {
		return err
	}
	return printAs(a, result, share.Closed(result.Closed))
}

// A handedOver is what `oa browser open --phone --json` prints. The link is not in it.
type handedOver struct {
	Identity string `json:"identity"`
	// Via is "qr" or "notifier".
	Via string `json:"via"`
}

// handToPhone refuses all that it can before the link is made, since a link that reaches nobody is still valid.
func (a *app) handToPhone(ctx context.Context, request share.Request, flags phoneFlags) error {
	c, err := a.trustedCaller(ctx)
	if err != nil {
		return err
	}
	handoff, err := share.NewHandoff(c, request.Identity, request.URL)
	if err != nil {
		return err
	}
	if flags.qr {
		handoff.Notifier = ""
	}
	switch {
	case !flags.confirmed && !a.person.present():
		return feature.Usagef("a phone's link signs in whoever holds it, and there is no terminal to ask you in; pass --confirm to make one (--yes does not count)")
	case handoff.Notifier == "" && !isTerminal(os.Stderr):
		return feature.Usagef("a QR code is shown only on a terminal, never in a file or a pipe; run this in one, or set browser.notifier to a command that takes the link on stdin")
	case !flags.confirmed && !a.agreesToAll(ctx, handoff.Question()):
		return errors.New("no link was made")
	}
	children, err := proc.Open("")
	if err != nil {
		return err
	}
	defer children.Close()
	link, err := handoff.Link(ctx, children, request.Refresh)
	if err != nil {
		return err
	}
	if warning := link.Warning(); warning != "" {
		a.notify(warning)
	}
	if handoff.Notifier != "" {
		if err := handoff.Notify(ctx, children, link); err != nil {
			return err
		}
		return printAs(a, handedOver{handoff.Identity(), "notifier"}, "The notifier has the link.")
	}
	if err := a.showCode(ctx, link); err != nil {
		return err
	}
	return printAs(a, handedOver{handoff.Identity(), "qr"}, "The link was shown as a QR code.")
}

// agreesToAll asks the last line of a text, below the others.
func (a *app) agreesToAll(ctx context.Context, text string) bool {
	lines := strings.Split(text, "\n")
	a.notify(lines[:len(lines)-1]...)
	return a.person.agrees(ctx, lines[len(lines)-1])
}

// showCode uses the alternate screen where a person can say when they are done, so that the code is in no scrollback.
func (a *app) showCode(ctx context.Context, link share.Link) error {
	code, err := link.Code()
	if err != nil {
		return err
	}
	if !a.person.present() {
		_, err := fmt.Fprint(a.stderr, code.Text)
		return err
	}
	for {
		// A code that wraps or scrolls cannot be read. A terminal that tells no size is given the benefit of the doubt.
		columns, lines, _ := term.GetSize(int(os.Stderr.Fd()))
		if columns == 0 || columns >= code.Columns && lines > code.Lines {
			break
		}
		question := fmt.Sprintf("The code needs %d columns and %d lines, and this terminal has %d and %d. Make it larger or its letters smaller. Try again?", code.Columns, code.Lines+1, columns, lines)
		if !a.person.agrees(ctx, question) {
			return errors.New("the link was made, but not shown")
		}
	}
	const enter, leave = "\x1b[?1049h\x1b[H\x1b[2J", "\x1b[H\x1b[2J\x1b[?1049l"
	fmt.Fprint(a.stderr, enter+code.Text)
	defer fmt.Fprint(a.stderr, leave)
	question := "Scan it, then press Enter."
	if link.Warning() != "" {
		question = "A phone cannot reach this link. Press Enter."
	}
	a.person.ask(ctx, question)
	return ctx.Err()
}
