package share

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
)

// maxState is far above the 5 MiB that Chrome lets one origin store.
const maxState = 64 << 20

const lockRetry = 50 * time.Millisecond

// A Standing says how good an identity's saved sign-in is.
type Standing string

// The standings.
const (
	Saved   Standing = "saved"
	Missing Standing = "missing"
	Expired Standing = "expired"
	Damaged Standing = "damaged"
)

// A signIn is the file of one identity in one checkout.
type signIn struct {
	Identity
	// start is nil for an identity with no URL.
	start *url.URL
	path  string
}

// signInOf gives nobody, the zero Identity, a signIn with no path, which keeps nothing.
func signInOf(c *feature.Caller, id Identity) (s signIn, err error) {
	if id.Name != "" {
		// In the project, a sandbox that has only Landlock could not hide it.
		s = signIn{Identity: id, path: filepath.Join(c.Home.ProjectDir(c.Project.Root), "identities", id.Name+".json")}
	}
	s.start, err = id.start(c.Getenv)
	return s, err
}

func readState(path string) (state, error) {
	data, cut, err := statefile.Head(path, maxState)
	switch {
	case err != nil:
		return state{}, err
	case cut:
		return state{}, fmt.Errorf("it is larger than %d MiB", maxState>>20)
	case len(data) == 0:
		return state{}, fs.ErrNotExist
	}
	return parseState(data)
}

// read returns an error only with Damaged.
func (s signIn) read() (state, Standing, error) {
	saved, err := readState(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && saved.empty():
		return saved, Missing, nil
	case err != nil:
		return saved, Damaged, err
	case saved.expired(s.Cookie, s.start, time.Now()), s.tooOld():
		return saved, Expired, nil
	}
	return saved, Saved, nil
}

// stampPath names a file as old as the last prepare. The sign-in's own time moves whenever the window saves it.
func (s signIn) stampPath() string { return s.path + ".prepared" }

func (s signIn) lockPath() string { return s.path + ".lock" }

func (s signIn) preparedAt() time.Time {
	info, err := os.Stat(s.stampPath())
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (s signIn) tooOld() bool {
	return s.MaxAge > 0 && s.Prepare != "" && time.Since(s.preparedAt()) > time.Duration(s.MaxAge)
}

// makeFolder makes one that ignores itself, since a home folder may be a repository too.
func (s signIn) makeFolder() error {
	ignore := filepath.Join(filepath.Dir(s.path), ".gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o600)
}

func (s signIn) write(data []byte) error {
	err := s.makeFolder()
	if err == nil {
		err = atomicfile.Write(s.path, data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("save the sign-in of %s: %w; check that the disk has free space", s.Name, err)
	}
	return nil
}

// ready runs the prepare command if the sign-in needs it or refresh is set, and reports whether it did.
func (s signIn) ready(ctx context.Context, c *feature.Caller, children *proc.Manager, refresh bool) (prepared bool, err error) {
	if s.Prepare == "" {
		if refresh {
			return false, feature.Usagef("--refresh needs an identity with a prepare command; without one, sign in in the window")
		}
		if _, _, err := s.read(); err != nil {
			return false, fmt.Errorf("%s is damaged: %w; delete it, and sign in again in the window", s.path, err)
		}
		return false, nil
	}
	if err := s.makeFolder(); err != nil {
		return false, err
	}
	// The daemon and a client with --phone may both come here, and the second then finds the work done.
	lock := flock.New(s.lockPath())
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return false, err
	}
	defer lock.Close()
	old, standing, _ := s.read()
	if standing == Saved && !refresh {
		return false, nil
	}
	if err := s.prepare(ctx, c, children, old); err != nil {
		return false, err
	}
	return true, nil
}

// prepare has the command write beside the old file, which is replaced only by a good one.
func (s signIn) prepare(ctx context.Context, c *feature.Caller, children *proc.Manager, old state) error {
	draft := s.path + ".new"
	defer os.Remove(draft)
	// Made here, the file is the owner's alone whatever the command's umask.
	if err := atomicfile.Write(draft, nil, 0o600); err != nil {
		return err
	}
	ran := s.command(c, s.Prepare, draft).run(ctx, children)
	fresh, err := readState(draft)
	switch {
	case ran.err != nil:
		err = ran.err
	case errors.Is(err, fs.ErrNotExist):
		err = errors.New("wrote nothing to $" + stateVariable)
	case err != nil:
		err = fmt.Errorf("wrote no storage state to $%s: %w", stateVariable, err)
	case fresh.empty():
		err = errors.New("wrote no cookie and no local storage, so it did not sign in")
	case s.Cookie != "" && fresh.expired(s.Cookie, s.start, time.Now()):
		err = fmt.Errorf("wrote no live cookie %q, so it did not sign in", s.Cookie)
	}
	if err != nil {
		return fmt.Errorf("the prepare command of %s %w. Nothing was replaced.%s", s.Name, err, quote(ran.output(), c, append(old.values(), fresh.values()...)...))
	}
	if err := s.write(fresh.encode()); err != nil {
		return err
	}
	return atomicfile.Write(s.stampPath(), nil, 0o600)
}
