package daemon

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/memory"
	"github.com/oa/oa/dream"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/swarm/training"
	"github.com/oa/oa/internal/awake"
	"github.com/oa/oa/internal/config"
	jobs "github.com/oa/oa/scheduler/desk"
)

func (f *features) addDreams() {
	f.dreams = &dream.Service{Blessing: f.scheduler}
	f.scheduler.Idle = f.dreams.Idle
	f.all = append(f.all, f.dreams.Feature(), training.Feature())
}

// A dreamDesk is the daemon as unattended work meets it. That work runs as a job does, within narrower bounds.
type dreamDesk struct{ *daemon }

var _ desk.Desk = dreamDesk{}

func (d dreamDesk) MakerOf(ctx context.Context) (desk.Maker, error) {
	m, err := jobDesk(d).MakerOf(ctx, nil)
	if f, ok := ctx.Value(followerKey{}).(*follower); ok && err == nil {
		// The work's first question may come before its command has returned.
		d.following.add(m, f)
	}
	return m, err
}

func (d dreamDesk) Settings(m desk.Maker) (*config.Values, error) { return jobDesk(d).Settings(m) }

func (d dreamDesk) Fate(key string) (desk.Result, error) { return jobDesk(d).Fate(key) }

// Tell also sends the notice to the owner's phone, since they are away from where they asked.
func (d dreamDesk) Tell(n desk.Notice) error {
	if n.At.IsZero() {
		n.At = time.Now()
	}
	if n.To.Via != jobs.Telegram && n.To.Via != "" && n.Priority != "low" && !isUrgent(n) {
		// Under the notice's own key it would count as seen, and no terminal would show it.
		sent := n
		sent.Key += "/phone"
		told, err := d.reach.told.of(sent.Key)
		if err == nil {
			err = round{daemon: d.daemon, notice: sent, told: told}.toTelegram(context.Background(), "")
		}
		logError(err)
	}
	return d.scheduler.Tell(n)
}

func (dreamDesk) OnBattery() bool { return !awake.OnMains(context.Background()) }

func (d dreamDesk) Facts(m desk.Maker) (facts []desk.Fact, _ error) {
	notes, err := d.memory.Notes(m.Project)
	for _, note := range notes {
		note.Text = d.redact(note.Text)
		facts = append(facts, desk.Fact(note))
	}
	return facts, err
}

func (d dreamDesk) Remember(m desk.Maker, f desk.Fact, source string) error {
	return d.Merge(m, nil, f, source)
}

func (d dreamDesk) Merge(m desk.Maker, topics []string, into desk.Fact, source string) error {
	note := memory.Note{Topic: d.redact(into.Topic), Text: d.redact(into.Text), Source: source}
	return d.memory.Merge(m.Project, memory.Merger{Topics: topics, Into: note, Untrusted: m.Untrusted})
}

func (d dreamDesk) Undo(m desk.Maker, source string) ([]string, error) {
	return d.memory.Undo(m.Project, source)
}

func (d dreamDesk) Talks(m desk.Maker, after time.Time) (talks []desk.Talk, _ error) {
	if m.Project == "" {
		return nil, errors.New("the maker has no project")
	}
	found, err := d.memory.Talks(m.Project, after, d.redact)
	for _, t := range found {
		failed := t.Status == history.Failed || t.Status == history.Limit
		talks = append(talks, desk.Talk{Session: t.ID, Title: d.redact(t.Title), Summary: t.Summary, Failed: failed, Last: t.Updated})
	}
	return talks, err
}

// A presence knows when the owner last did something.
type presence struct {
	mu        sync.Mutex
	last      time.Time
	listeners map[*func(project string)]bool
}

func (p *presence) move(project string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.last = time.Now()
	for moved := range p.listeners {
		(*moved)(project)
	}
}

// command passes over one that only asks how work stands, which would else hold that work up, or wake it.
func (p *presence) command(project, name, args string) {
	if !strings.HasSuffix(name, "status") && args != "status" && name != "dmn" {
		p.move(project)
	}
}

// companion follows a turn of the owner's.
func (p *presence) companion(project string) agent.Companion {
	return agent.Companion{Observe: func(e agent.Event) {
		if e.Type == agent.EventUser || e.Type == agent.EventDone {
			p.move(project)
		}
	}}
}

// LastActive counts the daemon's start, since what came before is not known.
func (d dreamDesk) LastActive() time.Time {
	d.presence.mu.Lock()
	defer d.presence.mu.Unlock()
	if d.presence.last.IsZero() {
		return d.started
	}
	return d.presence.last
}

func (d dreamDesk) OnActive(moved func(project string)) (stop func()) {
	p := &d.presence
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.listeners == nil {
		p.listeners = map[*func(string)]bool{}
	}
	p.listeners[&moved] = true
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.listeners, &moved)
	}
}
