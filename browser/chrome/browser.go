package chrome

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/oa/oa/internal/proc"
)

const (
	startLimit = 60 * time.Second
	// closeLimit is how long Chrome may take to write its profile.
	closeLimit = 3 * time.Second
)

// Options say how to start a Browser.
type Options struct {
	// Path is the program, as install finds Program.
	Path     string
	Children *proc.Manager
	// Environ is the caller's. Chrome gets only what it needs of it: display, locale, proxies and certificate authorities.
	Environ []string
	Visible bool
	// Profile is the folder of the default context. If empty, a throw-away one is made in Scratch, or else in the system's temporary folder.
	Profile, Scratch string
	// Width and Height are a window's size, 1280 by 800 if zero.
	Width, Height int
	// Flags are added to the command line.
	Flags []string
}

// A Browser is a running Chrome, and the session for commands such as those of Target, Browser and Storage. It starts with no window.
type Browser struct {
	*Session
	// Product is such as "Chrome/140.0.7339.80".
	Product string

	child   *proc.Child
	stderr  *proc.Tail
	profile *Context
	// stopped is closed when the processes are gone and a throw-away profile is removed.
	stopped chan struct{}

	mu       sync.Mutex
	contexts map[cdp.BrowserContextID]*Context
}

// Launch starts Chrome. ctx bounds only the start.
func Launch(ctx context.Context, o Options) (*Browser, error) {
	folder, release, err := claimProfile(o)
	if err != nil {
		return nil, err
	}
	b := &Browser{stderr: new(proc.Tail), stopped: make(chan struct{}), contexts: map[cdp.BrowserContextID]*Context{}}
	b.profile = &Context{Browser: b}
	cmd := exec.Command(o.Path, flags(o, folder)...) //nolint:noctx // It outlives ctx.
	cmd.Env, cmd.Stderr = environ(o, folder), b.stderr
	pipe, err := b.start(o.Children, cmd)
	if err != nil {
		release()
		return nil, err
	}
	b.Session = newConn(pipe).root
	go func() {
		// A Chrome that has lost its pipe is of no use, and a dead one's pipe may be held open by its children.
		select {
		case <-b.Done():
			b.awaitExit(closeLimit)
			b.child.Stop(0)
		case <-b.child.Done():
			_ = pipe.Close()
			<-b.Done()
		}
		release()
		close(b.stopped)
	}()
	if err := b.greet(ctx); err != nil {
		b.Kill()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, startError(o, err, b.stderr.String())
	}
	return b, nil
}

func (b *Browser) start(children *proc.Manager, cmd *exec.Cmd) (*chromedp.PipeConn, error) {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirCommands.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, commands.Close())
	}
	defer theirReplies.Close()
	pipe := chromedp.NewPipeConn(replies, commands)
	givePipes(cmd, theirCommands, theirReplies)
	if b.child, err = children.Start(cmd); err != nil {
		return nil, errors.Join(err, pipe.Close())
	}
	return pipe, nil
}

func (b *Browser) greet(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	On(b.Session, target.AttachedToTarget, b.attached)
	attach := Send(b.Session, target.SetAutoAttach, target.SetAutoAttachParams{
		AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: target.Filter{{Type: "page"}},
	})
	version, err := cdp.Call(ctx, b, browser.GetVersion, cdp.Empty{})
	if err != nil {
		return err
	}
	b.Product = version.Product
	_, err = attach.Wait(ctx)
	return err
}

// Pid returns the process id of the browser.
func (b *Browser) Pid() int { return b.child.Pid() }

// Close lets Chrome write its profile, and returns when it has gone.
func (b *Browser) Close() {
	Send(b.Session, browser.Close, cdp.Empty{})
	b.awaitExit(closeLimit)
	b.Kill()
}

// Kill ends Chrome at once, and returns when it has gone.
func (b *Browser) Kill() {
	b.child.Stop(0)
	_ = b.conn.pipe.Close()
	<-b.stopped
}

func (b *Browser) awaitExit(limit time.Duration) {
	select {
	case <-b.child.Done():
	case <-time.After(limit):
	}
}

func startError(o Options, err error, stderr string) error {
	says := func(text string) bool { return strings.Contains(stderr, text) }
	switch {
	case says("non-default data directory"):
		return fmt.Errorf("%s will not be driven in its usual profile folder; copy that folder and name the copy", o.Path)
	case says("No usable sandbox"), says("SUID sandbox"):
		return fmt.Errorf("%s cannot set up its sandbox, and is not run without; install your system's own package of Chromium or Chrome", o.Path)
	case says("Missing X server"), says("platform failed to initialize"):
		return fmt.Errorf("%s cannot open a window on this display; run it headless, or from the desktop", o.Path)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s did not answer within %v; run `oa doctor`", o.Path, startLimit)
	}
	lines := strings.Split(cmp.Or(stderr, "it gave no reason"), "\n")
	return fmt.Errorf("%s did not start: %s; run `oa doctor`", o.Path, strings.Join(lines[max(len(lines)-2, 0):], " "))
}
