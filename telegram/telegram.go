package telegram

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/supervise"
	"github.com/oa/oa/telegram/access"
	"github.com/oa/oa/telegram/chats"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/media"
	"github.com/oa/oa/telegram/outbox"
	"github.com/oa/oa/telegram/remote"
)

// A Service is the bridge. The daemon sets its fields before the feature starts.
type Service struct {
	Desk   desk.Desk
	Senses media.Senses
	// Opened, if set, is called when Notify has begun to work. Zone, if set, is as in remote.Config.
	Opened func()
	Zone   func(*config.Values) *time.Location
	// AdminStopped, if set, is as in chats.Config.
	AdminStopped func() string

	host   feature.Host
	media  *media.Media
	pasted pastedKeys
	parts  supervise.Supervisor
	// changed has the settings read again, and chosen tells that there is another line to run.
	changed, chosen bell

	// switching keeps on in step with the record.
	switching sync.Mutex
	on        atomic.Bool
	// revived is when the daemon started with the bridge on, until the next /telegram at the computer.
	revived atomic.Pointer[time.Time]
	// running is set while a line runs, which outlasts on by its last replies.
	running atomic.Bool

	mu sync.Mutex
	// line is the one that the settings call for. When they call for one that cannot be had, trouble says why.
	line    *line
	trouble error
}

// Feature describes the bridge.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Name:     "telegram",
		Settings: slices.Concat([]config.Setting{apiURL}, access.Settings(), chats.Settings(), media.Settings(), remote.Settings()),
		Tables:   []store.Tables{access.Tables, chats.Tables, media.Tables, outbox.Tables, remote.Tables},
		Commands: []feature.Command{s.command()},
		Check:    check,
		Start:    s.open,
	}
}

func (s *Service) open(host feature.Host) (feature.Parts, error) {
	s.host, s.media = host, media.New(host.DB, s.Desk, s.Senses)
	s.changed, s.chosen, s.parts.Name = newBell(), newBell(), "telegram"
	// A damaged record leaves the bridge off, and says so. It is no reason to keep the daemon from starting.
	kept, err := readRecord(host.Home)
	if s.on.Store(kept.On); kept.On {
		s.revived.Store(new(time.Now()))
	}
	s.trouble = err
	return feature.Parts{
		Tools:       s.media.Tools(),
		Status:      s.status,
		AlwaysOn:    func() bool { return s.on.Load() || s.running.Load() },
		Unattended:  s.on.Load,
		Waiting:     func() []string { return waiting(s.on.Load()) },
		Reconfigure: func(*config.Values) { s.Changed() },
		Supervisor:  &s.parts,
		Services:    []feature.Service{{Name: "settings", Serve: s.followSettings}, {Name: "connection", Serve: s.runLines}, {Name: "file sweep", Serve: s.media.Serve}},
	}, nil
}

// Changed tells the bridge that a setting may have changed. It does not block.
func (s *Service) Changed() { s.changed.ring() }

// owner returns whoever switched the bridge on, with the settings as they are now.
func (s *Service) owner() (*feature.Caller, error) {
	return s.Desk.Caller(desk.Party{Rank: desk.Admin})
}

func (s *Service) current() (*line, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.line, s.trouble
}

func (s *Service) followSettings(ctx context.Context) error {
	for ctx.Err() == nil {
		if s.on.Load() {
			s.choose(false)
		}
		if _, trouble := s.current(); trouble != nil && s.on.Load() {
			// No poll is running whose end would notice the repair.
			sleep(ctx, longestRetry, s.changed)
			continue
		}
		select {
		case <-s.changed:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// choose makes the line the one that the switch and the settings call for, and reports whether that is another.
// hurry says that no chat's command is waiting to be answered over the old one.
func (s *Service) choose(hurry bool) (replaced bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var next *line
	s.trouble = nil
	if s.on.Load() {
		r, err := s.wantedRoute()
		// A file that cannot be read for now is no reason to hang up.
		if s.line != nil && (r == s.line.route || err != nil && !errors.Is(err, errNoKey)) {
			s.line.menuDue.ring()
			return false
		}
		if s.trouble = err; err == nil {
			next, s.trouble = s.newLine(r)
		}
	}
	if s.line != nil {
		s.line.retire(hurry)
	}
	s.line = next
	s.chosen.ring()
	return true
}

func (s *Service) wantedRoute() (route, error) {
	owner, err := s.owner()
	if err != nil {
		return route{}, err
	}
	return savedRoute(owner)
}

// apply makes a command's change count, and has a link that is down tried at once. It waits a little to see how that goes.
func (s *Service) apply(ctx context.Context, c *feature.Caller) {
	replaced := s.choose(c.Chat == "")
	s.Changed()
	l, _ := s.current()
	// A new line begins when the old one has ended, and that waits for the answer to a chat's command.
	if l == nil || replaced && c.Chat != "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	l.gauge.settle(ctx, l.retry)
}

// awaitFirstPoll spares the command that has started the daemon the answer "connecting".
func (s *Service) awaitFirstPoll(ctx context.Context, c *feature.Caller) {
	replaced := s.choose(c.Chat == "")
	if l, _ := s.current(); l != nil && (!replaced || c.Chat == "") {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		l.gauge.settle(ctx, nil)
	}
}

// runLines runs one line after another, since two at once could send the same letter.
func (s *Service) runLines(ctx context.Context) error {
	for ctx.Err() == nil {
		if l, _ := s.current(); l != nil {
			if err := s.runLine(ctx, l); err != nil {
				return err
			}
			continue
		}
		select {
		case <-s.chosen:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (s *Service) runLine(ctx context.Context, l *line) error {
	s.running.Store(true)
	defer s.host.Changed()
	defer s.running.Store(false)
	return l.serve(ctx)
}
