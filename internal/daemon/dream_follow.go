package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/mailbox"
	jobs "github.com/oa/oa/scheduler/desk"
)

// A follower is a one-shot client that follows long work to its end.
type follower struct {
	work   *desk.Followed
	canAsk bool
	events *mailbox.Box[agent.Event]

	mu     sync.Mutex
	asking bool
	held   []agent.Event
}

// followerKey holds the follower that a slash command is running for.
type followerKey struct{}

// following holds the followers, by the ID of their work's maker.
type following struct {
	mu      sync.Mutex
	byMaker map[string]*follower
}

func (s *following) add(m desk.Maker, f *follower) {
	kept, err := keptOf(m)
	if err != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byMaker == nil {
		s.byMaker = map[string]*follower{}
	}
	s.byMaker[kept.ID] = f
}

func (s *following) of(maker string) *follower {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byMaker[maker]
}

func (s *following) remove(f *follower) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.byMaker, func(_ string, other *follower) bool { return other == f })
}

// followed reports whether a client is given the work's approvals, so that no notice need tell of them.
func (o *overnight) followed() bool { return o != nil && o.follower() != nil }

// pass hands the client an event. It takes any event for the end of an open question, so progress waits for that end.
func (f *follower) pass(e agent.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case e.Type == agent.EventNotice && f.asking:
		f.held = append(f.held, e)
	case e.Type == agent.EventApproval:
		f.asking = true
		f.events.Put(e)
	default:
		for _, due := range append(f.held, e) {
			if due.Type != agent.EventSettled {
				f.events.Put(due)
			}
		}
		f.asking, f.held = false, nil
	}
}

// longCommand is a command that may start long work. A one-shot client follows that, and a terminal is shown its progress.
func (d *daemon) longCommand(c feature.Command) command {
	c.Long = false
	start := d.featureCommand(c)
	if !strings.Contains(c.Usage, "--detach") {
		c.Usage = strings.TrimSpace(c.Usage + " [--detach]")
	}
	return command{c.Name, c.Usage, c.Doc, func(ctx context.Context, o order, args string) (response, error) {
		args, detach := cutDetach(args)
		if detach {
			ctx = desk.Detach(ctx)
		}
		if detach || o.Spoken || o.party != nil || o.caller.Chat != "" {
			return start.run(ctx, o, args)
		}
		ctx, started := desk.WithFollower(ctx)
		if o.attached {
			r, err := start.run(ctx, o, args)
			if work := started(); work != nil && err == nil {
				go d.showProgress(context.WithoutCancel(ctx), o.Terminal, work)
				r.text = strings.TrimSpace(r.text + "\nIt goes on if you leave; `/stop` ends it.")
			}
			return r, err
		}
		f := &follower{canAsk: o.CanAsk, events: mailbox.New[agent.Event](maxUpdates)}
		r, err := start.run(context.WithValue(ctx, followerKey{}, f), o, args)
		if f.work = started(); f.work == nil || err != nil {
			d.following.remove(f)
			return r, err
		}
		d.following.add(f.work.Maker, f)
		r.follower = f
		return r, nil
	}}
}

// stopAll is /stop. Alone, it also ends the project's long work.
func (d *daemon) stopAll(ctx context.Context, o order, args string) (response, error) {
	if args != "" {
		return d.stop(ctx, o, args)
	}
	// Blessed mode ends first, so that it begins nothing new, and a loop before its turn, which it would make again.
	var lines []string
	wasOn, blessErr := d.scheduler.Unbless()
	if wasOn {
		lines = append(lines, "Blessed mode is off.")
	}
	stopped, stopErr := d.dreams.Stop(ctx, o.caller.Project.Root)
	lines = append(lines, stopped...)
	r, err := d.stop(ctx, o, args)
	if _, noTask := errors.AsType[*config.Error](err); len(lines) > 0 && (noTask || errors.Is(err, agent.ErrIdle)) {
		r, err = response{}, nil
	}
	r.text = strings.TrimSpace(r.text + "\n" + strings.Join(lines, "\n"))
	return r, cmp.Or(blessErr, stopErr, err)
}

// cutDetach takes the word --detach out of a command's arguments, unless it stands in quotes.
func cutDetach(args string) (rest string, found bool) {
	const flag = "--detach"
	var quote rune
	startsWord, escaped := true, false
	for i, r := range args {
		after, isFlag := strings.CutPrefix(args[i:], flag)
		switch {
		case escaped:
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"', r == '\'' && startsWord:
			quote = r
		case r == '“':
			quote = '”'
		case r == '‘' && startsWord:
			quote = '’'
		case startsWord && isFlag && (after == "" || unicode.IsSpace(rune(after[0]))):
			return strings.TrimSpace(args[:i] + strings.TrimSpace(after)), true
		}
		startsWord, escaped = unicode.IsSpace(r) || r == '=', r == '\\' && !escaped && quote != '\''
	}
	return args, false
}

// showProgress ends with the work, whose report then comes as a notice.
func (d *daemon) showProgress(ctx context.Context, terminal string, work *desk.Followed) {
	t := &d.reach.terminals
	_, _ = work.Wait(ctx, func(line string) {
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, s := range t.screens {
			if s.terminal == terminal {
				s.send(api.Notice{Text: d.redact(line), Progress: true})
				return
			}
		}
	})
}

// relayLong writes long work's events until its end. As a task does, the work stops with its client.
func (d *daemon) relayLong(ctx context.Context, r response, notices []string, out *json.Encoder, control *http.ResponseController) {
	f := r.follower
	defer d.following.remove(f)
	say := func(line string) { f.pass(agent.Event{Type: agent.EventNotice, Text: new(d.redact(line))}) }
	for _, line := range append(notices[:len(notices):len(notices)], r.text) {
		if line != "" {
			say(line)
		}
	}
	waiting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stop := sync.OnceFunc(f.work.Stop)
	defer context.AfterFunc(ctx, stop)()
	go func() {
		for _, e := range d.endingEvents(f.work.Wait(waiting, say)) {
			f.pass(e)
		}
	}()
	for seq := 1; ; {
		_ = control.Flush()
		events, err := f.events.Next(waiting)
		if err != nil {
			// The client has read nothing for long, and gets the report as a notice.
			return
		}
		for _, e := range events {
			e.Seq, e.Time, seq = seq, time.Now(), seq+1
			if e.Type == agent.EventDone && e.Said() != "" && f.work.Notice != "" && ctx.Err() == nil {
				// This comes first, since the client asks for the notices that wait as soon as it has the report.
				logError(d.reach.arrived(f.work.Notice, jobs.Terminal))
			}
			if _ = out.Encode(e); e.Type == agent.EventDone {
				return
			}
		}
	}
}

func (d *daemon) endingEvents(end desk.Ending, err error) []agent.Event {
	if errors.Is(err, desk.ErrClosing) {
		end = desk.Ending{Error: "oa is shutting down; the work goes on when it starts again, and its report comes as a notice"}
	} else if err != nil {
		end = desk.Ending{Error: err.Error()}
	}
	report := d.redact(strings.TrimSpace(end.Report))
	status := map[desk.State]history.Status{desk.Complete: history.Complete, desk.Limit: history.Limit, desk.Stopped: history.Stopped}[end.State]
	done := agent.Event{Type: agent.EventDone, Status: cmp.Or(status, history.Failed), Text: &report, Error: d.redact(end.Error)}
	if report == "" {
		return []agent.Event{done}
	}
	return []agent.Event{{Type: agent.EventText, Text: &report}, done}
}
