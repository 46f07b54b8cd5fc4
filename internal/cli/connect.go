package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/logfile"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/version"
)

// running returns the daemon that is running and its status, or api.ErrNotRunning.
func running(ctx context.Context) (*api.Client, api.Status, error) {
	client := api.NewClient(os.Getenv(api.SocketVariable), os.Getenv(api.TokenVariable))
	if !runByOA() {
		h, err := config.FindHome(os.Getenv)
		if err != nil {
			return nil, api.Status{}, err
		}
		if _, err := os.Stat(h.Dir); err != nil {
			// Asking for the status creates nothing.
			return nil, api.Status{}, api.ErrNotRunning
		}
		if h, err = home(); err == nil {
			client, err = api.OwnerClient(h)
		}
		if err != nil {
			return nil, api.Status{}, err
		}
	}
	status, err := client.Status(ctx)
	if errors.Is(err, api.ErrLost) || missedDaemon(err) {
		err = api.ErrNotRunning
	}
	return client, status, err
}

// missedDaemon reports whether a request fell between two daemons, so that none acted on it.
// The owner is refused only for a token that was read just before a restart.
func missedDaemon(err error) bool {
	code := codeOf(err)
	return errors.Is(err, api.ErrNotRunning) || code == api.Closing || code == api.Forbidden && !runByOA()
}

// withDaemon runs a request, starting the daemon first if it must, and again if one was just exiting.
func (a *app) withDaemon(ctx context.Context, request func(*api.Client) error) (err error) {
	for range 4 {
		var client *api.Client
		if client, err = a.connect(ctx); err == nil {
			err = request(client)
		}
		if !missedDaemon(err) {
			return err
		}
	}
	return err
}

// drainPatience is how long a newer oa waits for an older daemon's work, before it uses that daemon.
const drainPatience = 10 * time.Second

func (a *app) connect(ctx context.Context) (*api.Client, error) {
	client, status, err := running(ctx)
	if runByOA() || err == nil && (status.Draining || !version.Current().Newer(status.Build)) {
		return client, err
	}
	if err != nil && !errors.Is(err, api.ErrNotRunning) {
		return nil, err
	}
	h, homeErr := home()
	if homeErr != nil {
		return nil, homeErr
	}
	self, selfErr := os.Executable()
	if selfErr != nil {
		return nil, selfErr
	}
	if err == nil && client.Shutdown(ctx, api.Shutdown{Drain: true}) == nil && !awaitExit(ctx, h, drainPatience) &&
		client.Shutdown(ctx, api.Shutdown{Drain: true, Successor: self}) == nil {
		a.notify("An older oa is still at work; it will be replaced when it has finished.")
		return client, nil
	}
	if err := launch(ctx, h, self); err != nil {
		return nil, err
	}
	return api.OwnerClient(h)
}

// awaitExit reports whether the home's daemon has let go of its lock in time.
func awaitExit(ctx context.Context, h config.Home, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := flock.New(api.LockPath(h))
	locked, _ := lock.TryLockContext(ctx, 5*time.Millisecond)
	return locked && lock.Unlock() == nil
}

// daemonVariables are all that a daemon inherits: what finds its files and programs, and the settings that it reads at its start.
var daemonVariables = strings.Fields(`HOME PATH USER LOGNAME LANG TZ XDG_RUNTIME_DIR XDG_CACHE_HOME DBUS_SYSTEM_BUS_ADDRESS OA_LINGER OA_SANDBOX
	USERPROFILE LOCALAPPDATA APPDATA SYSTEMROOT WINDIR COMSPEC PATHEXT TEMP TMP GOCOVERDIR GORACE`)

func daemonEnviron(h config.Home) []string {
	environ := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(daemonVariables, strings.ToUpper(name))
	})
	return append(environ, "OA_HOME="+h.Dir, "OA_CACHE="+h.Cache)
}

// spawn starts a daemon that outlives this process, and waits for its one line on stdout: null, or why it cannot start.
func spawn(h config.Home, program string) error {
	report, write, err := os.Pipe()
	if err != nil {
		return err
	}
	defer report.Close()
	cmd := exec.Command(program, "serve", "--"+spawnedFlag)
	cmd.Dir, cmd.Env, cmd.Stdout = h.Dir, daemonEnviron(h), write
	// That there can be no log must not hide the reason from the daemon's own report.
	if log, err := logfile.Append(api.LogPath(h)); err == nil {
		defer log.Close()
		cmd.Stderr = log
	}
	err = proc.Detach(cmd)
	_ = write.Close()
	if err != nil {
		return fmt.Errorf("start the daemon: %w", err)
	}
	line, _ := bufio.NewReader(report).ReadBytes('\n')
	var refusal *api.Error
	if json.Unmarshal(line, &refusal) != nil {
		return errors.New("the daemon died as it started; see `oa logs`, or run `oa serve` to watch it")
	}
	if refusal != nil {
		return refusal
	}
	return nil
}
