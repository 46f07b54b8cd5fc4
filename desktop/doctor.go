package desktop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/session"
	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/trusted"
)

// finding parts an error's cause from its repair.
func finding(level doctor.Level, err error) doctor.Finding {
	detail, repair, _ := strings.Cut(err.Error(), "; ")
	return doctor.Finding{Name: featureName, Level: level, Detail: detail, Repair: repair}
}

func fine(format string, args ...any) doctor.Finding {
	return doctor.Finding{Name: featureName, Level: doctor.OK, Detail: fmt.Sprintf(format, args...)}
}

// check takes a real picture, since a display that connects may still show nothing.
func check(ctx context.Context, c *feature.Caller) (findings []doctor.Finding) {
	// A portal may be waiting for the owner's consent.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	children, err := proc.Open("")
	if err != nil {
		return []doctor.Finding{finding(doctor.Fail, err)}
	}
	defer children.Close()
	at, err := openSeat(ctx, c, session.Complete(ctx, c.Environ), children)
	if errors.Is(err, errNoDisplay) {
		return []doctor.Finding{finding(doctor.Warn, err)}
	}
	if err != nil {
		return []doctor.Finding{finding(doctor.Fail, err)}
	}
	defer at.close()
	if err := at.wake(ctx); err != nil {
		return []doctor.Finding{finding(doctor.Fail, err)}
	}
	tree, treeFault := at.accessibility(ctx)
	s, err := (&scene.Eyes{Display: at.display, Tree: tree, Caller: c, Private: privateOf(c)}).Look(ctx)
	var shot screen.Shot
	if err == nil {
		shot, err = capture(ctx, s, s.Layout.Bounds())
	}
	if err != nil && !errors.Is(err, errEmptyScreen) {
		return []doctor.Finding{finding(doctor.Fail, err)}
	}
	findings = append(findings, fine("%s: took a %d×%d picture; monitors: %d, windows: %d", at.display.Name(), shot.Size.X, shot.Size.Y, len(s.Layout), len(listed(s).Windows)))
	if treeFault != nil {
		findings = append(findings, finding(doctor.Warn, treeFault))
	} else if tree != nil {
		findings = append(findings, fine("the accessibility bus answers"))
	}
	return findings
}

func accessibilityBus() install.Program {
	return install.Program{
		Name: "at-spi2-core", Size: 1e6, Commands: []string{"at-spi-bus-launcher"},
		Dirs: []string{"/usr/libexec", "/usr/lib", "/usr/lib/at-spi2-core", "/usr/libexec/at-spi2", "/usr/lib/at-spi2"},
		Apt:  "at-spi2-core", Dnf: "at-spi2-core", Pacman: "at-spi2-core",
	}
}

// setUp succeeds with no display too, as on a machine that is being prepared over ssh.
func setUp(ctx context.Context, c *feature.Caller, console feature.Console) error {
	if hasTree {
		getenv := func(name string) string {
			if name == "PATH" {
				return trusted.Path(c)
			}
			return c.Getenv(name)
		}
		in := install.Installer{Cache: c.Home.Cache, Getenv: getenv, Confirm: console.Confirm, Out: console.Out, Terminal: console.Terminal}
		if _, err := in.Ensure(ctx, accessibilityBus()); err != nil {
			fmt.Fprintf(console.Out, "Without at-spi2-core, controls are found by OCR alone: %v.\n", err)
		}
	}
	for _, f := range check(ctx, c) {
		fmt.Fprintln(console.Out, "Desktop:", strings.TrimSuffix(f.Detail+"; "+f.Repair, "; ")+".")
	}
	return ctx.Err()
}
