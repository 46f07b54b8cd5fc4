package cli

import (
	"context"
	"errors"
	"log"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/autostart"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/daemon"
	"github.com/oa/oa/internal/feature"
)

// serveForSystem is `oa serve` as an installed entry runs it.
func serveForSystem(ctx context.Context, h config.Home, mode autostart.Mode) error {
	service := autostart.For(h)
	setenv(service.Environ())
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program := service.Newest(self)
	switch mode {
	case autostart.Supervised:
		if program != self {
			// If that one cannot be run, this one is better than none.
			log.Print(becomeService(program))
		}
		return serveSupervised(ctx, h)
	case autostart.Start, autostart.Revive:
		if isServed(h) || mode == autostart.Revive && !daemon.Crashed(h) {
			return nil
		}
		return spawn(h, program)
	}
	return feature.Usagef("--service=%s is unknown to this oa; run `oa service install` again", mode)
}

func setenv(environ []string) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
}

func isServed(h config.Home) bool {
	lock := flock.New(api.LockPath(h))
	defer lock.Close()
	free, err := lock.TryLock()
	return err == nil && !free
}

// serveSupervised ends well only when the daemon should stay down, since the manager starts it again after all else.
func serveSupervised(ctx context.Context, h config.Home) error {
	becomeDaemon(h)
	var successor string
	options := daemon.Options{Home: h, Getenv: os.Getenv, Foreground: true, Ready: func() {}, HandOver: func(program string) error {
		successor = program
		return nil
	}}
	err := daemon.Run(ctx, options)
	for errors.Is(err, daemon.ErrRunning) {
		if !relieve(ctx, h) {
			return nil
		}
		err = daemon.Run(ctx, options)
	}
	if err == nil && successor != "" {
		autostart.For(h).Adopt(successor)
		err = becomeService(successor)
	}
	if err == nil || ctx.Err() != nil {
		return nil
	}
	log.Print("oa cannot serve: ", printable(err.Error()))
	if exitOf(ctx, err) == exitUsage {
		return exitStatus(autostart.ExitBadSettings)
	}
	return exitStatus(exitFailed)
}

// relieve lets a daemon that nothing supervises finish its work, and reports whether to serve in its place.
func relieve(ctx context.Context, h config.Home) bool {
	log.Print("the service takes over when the running daemon has finished its work")
	if client, err := api.OwnerClient(h); err == nil {
		_ = client.Shutdown(ctx, api.Shutdown{Drain: true})
	}
	lock := flock.New(api.LockPath(h))
	defer lock.Close()
	_, _ = lock.TryLockContext(ctx, 100*time.Millisecond)
	return ctx.Err() == nil && !daemon.WasShutDown(h)
}

// launch starts a daemon at least as new as program. Where a manager supervises one it is asked first, so that a crash is still mended.
// Whatever keeps that from working, a daemon of the client's own either serves or says what is wrong.
func launch(ctx context.Context, h config.Home, program string) error {
	service := autostart.For(h)
	if service.Adopt(program) && service.Supervises() && startSupervised(ctx, service) {
		return nil
	}
	return spawn(h, program)
}

func startSupervised(ctx context.Context, service autostart.Service) bool {
	const patience, pause, pausesPerLook = 20 * time.Second, 10 * time.Millisecond, 25
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// The first request does nothing if the last daemon has yet to exit.
	for range 2 {
		if service.Start(ctx) != nil {
			return false
		}
		for n := 1; n%pausesPerLook != 0 || service.Running(ctx); n++ {
			if _, _, err := running(ctx); err == nil {
				return true
			}
			time.Sleep(pause)
		}
	}
	return false
}
