package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/internal/proc"
)

// check starts the browser, since one that is installed may still lack its sandbox or a library.
func check(ctx context.Context, c *feature.Caller) []doctor.Finding {
	found, err := try(ctx, c)
	if err != nil {
		level := doctor.Fail
		if _, missing := errors.AsType[*feature.NeedsSetup](err); missing {
			level = doctor.Warn
		}
		detail, repair, _ := strings.Cut(strings.TrimSuffix(err.Error(), "; run `oa doctor`"), "; ")
		if repair == "" {
			repair = "install it again, or name another with `oa config set " + program.Name() + " PATH`"
		}
		return []doctor.Finding{{Name: featureName, Level: level, Detail: detail, Repair: repair}}
	}
	findings := []doctor.Finding{{Name: featureName, Level: doctor.OK, Detail: found}}
	if !headless.Get(c.Settings) && !hasDisplay(c) {
		findings = append(findings, doctor.Finding{
			Name: featureName, Level: doctor.Warn, Detail: "there is no display, so it stays headless", Repair: "run oa from the desktop",
		})
	}
	return findings
}

func try(ctx context.Context, c *feature.Caller) (string, error) {
	o, err := launchOptions(ctx, c, false, "")
	if err != nil {
		return "", err
	}
	if o.Children, err = proc.Open(""); err != nil {
		return "", err
	}
	defer o.Children.Close()
	if o.Scratch == scratchIn(c.Home) {
		// That is the daemon's to sweep.
		o.Scratch = ""
	}
	b, err := chrome.Launch(ctx, o)
	if err != nil {
		return "", err
	}
	defer b.Kill()
	p, err := startProxy(c.Getenv, netenv.Network{}, true)
	if err != nil {
		return "", err
	}
	defer p.close()
	ctx, cancel := context.WithTimeout(ctx, loadTimeout.Get(c.Settings))
	defer cancel()
	if _, err := p.newContext(ctx, b); err != nil {
		return "", err
	}
	return fmt.Sprintf("%s (%s) starts and opens a tab", b.Product, o.Path), nil
}

func setUp(ctx context.Context, c *feature.Caller, console feature.Console) error {
	_, err := Locate(ctx, c)
	if _, missing := errors.AsType[*feature.NeedsSetup](err); missing {
		in := installer(c)
		in.Confirm, in.Out, in.Terminal = console.Confirm, console.Out, console.Terminal
		_, err = in.Ensure(ctx, chrome.Program())
	}
	if err != nil {
		return err
	}
	found, err := try(ctx, c)
	if err == nil {
		_, err = fmt.Fprintln(console.Out, found+".")
	}
	return err
}
