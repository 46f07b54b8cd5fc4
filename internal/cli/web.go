package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/web"
)

func (a *app) webCommand() *cobra.Command {
	var port int
	var noOpen bool
	cmd := &cobra.Command{
		Use: "web [--port N] [--no-open]", Short: "Open the morning page: reports, changes to review, charts and conversations", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serveWeb(cmd.Context(), port, !noOpen) },
	}
	cmd.Flags().IntVar(&port, "port", 0, "listen on this `port` of 127.0.0.1, and not on a free one")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only print the link")
	return cmd
}

func (a *app) serveWeb(ctx context.Context, port int, open bool) error {
	if runByOA() {
		return api.ErrOwnerOnly
	}
	if port < 0 || port > 65535 {
		return feature.Usagef("--port takes a number from 1 to 65535, not %d", port)
	}
	c, err := a.caller()
	if err != nil {
		return err
	}
	if err := a.trustIfTold(); err != nil {
		return err
	}
	options := web.Options{Home: c.Home, Project: c.Project.Root, Port: port, WithDaemon: a.withDaemon}
	if options.Place, err = a.place(); err != nil {
		return err
	}
	// What keeps a daemon from starting is best said here.
	if err := a.withDaemon(ctx, func(*api.Client) error { return nil }); err != nil {
		return err
	}
	server, err := web.Listen(options)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := a.offerLink(server, open); err != nil {
		return err
	}
	if !isTerminal(os.Stdin) {
		a.notify("The link works once. The page is served until this command ends.")
		return server.Serve(ctx)
	}
	a.notify("The link works once; Enter makes another. Ctrl-C closes the page, and oa's work goes on.")
	go func() {
		for lines := bufio.NewScanner(os.Stdin); awaitForeground(ctx) && lines.Scan(); {
			if err := a.offerLink(server, false); err != nil {
				a.notify(err.Error())
			}
		}
	}()
	return server.Serve(ctx)
}

func (a *app) offerLink(server *web.Server, open bool) error {
	link, err := server.NewLink()
	if err != nil {
		return err
	}
	if err := printAs(a, link, link.URL); err != nil {
		return err
	}
	// The browser is given a file that leads to the link, since anyone can read a process's arguments.
	if opener := openerOf(link.File); open && opener != nil {
		failed := func(err error) {
			if err != nil {
				a.notify(fmt.Sprintf("No browser could be opened (%v); open the link yourself.", err))
			}
		}
		failed(proc.DetachThen(opener, failed))
	}
	return nil
}

// openerOf returns the command that shows a file in the owner's browser, or nil where there is no display.
func openerOf(file string) *exec.Cmd {
	switch {
	case runtime.GOOS == "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", file)
	case runtime.GOOS == "darwin" && os.Getenv("SSH_CONNECTION") == "":
		return exec.Command("open", file)
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		return exec.Command("xdg-open", file)
	}
	return nil
}
