package talk

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/hear"
	"github.com/oa/oa/senses/intent"
	"github.com/oa/oa/senses/narrate"
	"github.com/oa/oa/senses/wire"
)

const (
	// wordTime is how long the scripted voice takes for a word, and lag how long to its first sound.
	wordTime = 250 * time.Millisecond
	lag      = 200 * time.Millisecond
)

var errCrash = errors.New("oa-senses ended")

// A room is a Talk between a scripted desk and scripted senses, on a clock of its own.
type room struct {
	*testing.T
	talk     *Talk
	caller   *feature.Caller
	settings Settings

	mu sync.Mutex
	// acts is what was asked of the desk, words what was said aloud, and chimes what was played.
	acts, words, chimes []string
	updates             []Update
	tunings             []time.Duration
	running             func(Event)
	calling             bool
	refusal             error
	listeners           int
	microphone          chan wire.Listened
	// person is open while someone speaks. crash ends the calls of oa-senses.
	person, crash chan struct{}
	finish        chan struct{}
	deafness      error
}

func inRoom(t *testing.T, test func(*room)) {
	home := config.Home{Dir: t.TempDir()}
	c := &feature.Caller{Home: home, Dir: t.TempDir()}
	if err := c.Locate(config.NewLoader(config.NewSchema(), home), c.Dir, nil); err != nil {
		t.Fatal(err)
	}
	c.Project.Root, c.Project.Workspace = "/code/shop", false
	synctest.Test(t, func(t *testing.T) {
		r := &room{T: t, caller: c, microphone: make(chan wire.Listened), crash: make(chan struct{}), finish: make(chan struct{}, 1)}
		r.settings = Settings{Speak: true, Cues: true, Pause: 3 * time.Second, FollowUp: 8 * time.Second}
		r.talk = New(desk{r}, senses{r}, func() {})
		r.talk.View(nil, func(u Update) { r.locked(func() { r.updates = append(r.updates, u) }) })
		test(r)
		r.talk.Close()
		time.Sleep(time.Minute)
	})
}

func (r *room) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *room) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *room) listen(mode Mode) {
	r.Helper()
	if _, _, err := r.talk.Listen(r.Context(), r.caller, mode, func(*feature.Caller) error { return nil }); err != nil {
		r.Fatal(err)
	}
	synctest.Wait()
	r.acts, r.chimes = nil, nil
}

// terminal opens one, from which the next commands come.
func (r *room) terminal(name string) (leave func()) {
	r.caller = new(*r.caller)
	r.caller.Terminal = name
	return r.talk.View(r.caller, func(Update) {})
}

func (r *room) heard(e hear.Event) {
	r.microphone <- wire.Listened{Event: &e}
	synctest.Wait()
}

func (r *room) begins() {
	r.locked(func() { r.person = make(chan struct{}) })
	r.heard(hear.Event{Type: hear.Speech})
	r.pass(time.Second)
}

func (r *room) ends(words string) {
	e := hear.Event{Type: hear.Heard, Final: true, Text: words}
	if words == "" {
		e = hear.Event{Type: hear.Dropped}
	}
	var person chan struct{}
	r.locked(func() { person, r.person = r.person, nil })
	r.heard(e)
	close(person)
	synctest.Wait()
}

func (r *room) says(utterances ...string) {
	for _, words := range utterances {
		r.begins()
		r.ends(words)
	}
}

// does lets the running task take steps.
func (r *room) does(events ...Event) {
	for _, e := range events {
		follow := r.running
		r.locked(func() {
			if r.calling = r.calling || e.Step == Called; e.Step == Ended {
				r.running, r.calling = nil, false
			}
		})
		follow(e)
	}
	synctest.Wait()
}

func (r *room) answers(text string) { r.does(Event{Step: Wrote, Text: text}, Event{Step: Ended}) }

func (r *room) wantActs(want ...string) {
	r.Helper()
	if synctest.Wait(); !slices.Equal(r.acts, want) {
		r.Fatalf("the desk was asked %q, want %q", r.acts, want)
	}
	r.acts = nil
}

// said lets the voice finish, and returns its words since the last time.
func (r *room) said() (text string) {
	r.pass(40 * time.Second)
	r.locked(func() { text, r.words = strings.Join(r.words, " "), nil })
	return text
}

func (r *room) wantSaid(want string) {
	r.Helper()
	if got := r.said(); got != want {
		r.Fatalf("it said %q, want %q", got, want)
	}
}

func (r *room) wantLine(want string) {
	r.Helper()
	got := ""
	for _, u := range r.updates {
		if u.Edit != nil {
			got = u.Edit.Now
		}
	}
	if got != want {
		r.Fatalf("the input line is %q, want %q", got, want)
	}
}

func (r *room) told(fits func(Update) bool) bool { return slices.ContainsFunc(r.updates, fits) }

type desk struct{ *room }

func (d desk) act(words ...string) {
	d.locked(func() { d.acts = append(d.acts, strings.Join(words, " ")) })
}

func (desk) Admit(*feature.Caller) error { return nil }

func (d desk) Submit(_ context.Context, c *feature.Caller, m Message) (Outcome, error) {
	outcome := Outcome{Session: c.Session}
	switch {
	case d.refusal != nil:
		return outcome, d.refusal
	case m.Command:
		if d.act(m.Text); m.Text == "/stop task" {
			d.end()
		}
		outcome.Text = map[string]string{"/undo": "Took back one file."}[m.Text]
		return outcome, nil
	case m.Anew:
		d.act("anew", m.Text)
	default:
		d.act(append([]string{"send", m.Text}, c.Allow...)...)
	}
	if c.Session == "" {
		c.Session = "in " + c.Project.Root
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if outcome.Session, outcome.Steered = c.Session, d.running != nil; d.running == nil {
		c.Spoken = true
		d.running = d.talk.Follow(c, narrate.Style{})
		d.running(Event{Step: Working})
	}
	d.running(Event{Step: Told})
	return outcome, nil
}

func (d desk) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.running != nil {
		d.running(Event{Step: Ended, Failed: true})
	}
	d.running, d.calling = nil, false
}

func (d desk) Answer(_ *feature.Caller, id string, verdict intent.Verdict) error {
	d.act("answer", id, verdict.String())
	return nil
}

func (d desk) CutOff(_ context.Context, _, heard string) (bool, error) {
	d.act("cut after", heard)
	d.end()
	return true, nil
}

func (d desk) Withdraw(context.Context, string) (bool, error) {
	if d.calling || d.running == nil {
		return false, nil
	}
	d.act("withdraw")
	d.end()
	return true, nil
}

func (d desk) Warm(context.Context, *feature.Caller) error {
	d.act("warm")
	return nil
}

func (desk) Commands() []intent.Command { return []intent.Command{{Name: "status"}} }

func (desk) Projects() []string { return []string{"/code/shop", "/code/open-agents"} }

func (desk) Enter(c *feature.Caller, root string) (*feature.Caller, error) {
	c.Project.Root, c.Project.Workspace, c.Session, c.Allow = root, false, "", nil
	return c, nil
}

type senses struct{ *room }

func (s senses) Settings(*feature.Caller) (settings Settings) {
	s.locked(func() { settings = s.settings })
	return settings
}

func (s senses) Listen(ctx context.Context, _ *feature.Caller, _ bool, _ []string, on func(wire.Listened)) error {
	var crash chan struct{}
	s.locked(func() { s.listeners, crash = s.listeners+1, s.crash })
	if s.deafness != nil {
		return s.deafness
	}
	for on(wire.Listened{Open: true}); ; {
		select {
		case l := <-s.microphone:
			on(l)
		case <-s.finish:
			return nil
		case <-crash:
			return errCrash
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *room) crashes() {
	r.locked(func() {
		close(r.crash)
		r.crash = make(chan struct{})
	})
	synctest.Wait()
}

func (s senses) Attune(_ context.Context, tuning wire.Tuning) error {
	if tuning.Finish {
		s.finish <- struct{}{}
	} else {
		s.locked(func() { s.tunings = append(s.tunings, *tuning.AwakeFor) })
	}
	return nil
}

func (senses) Expect(context.Context, *feature.Caller, []string) error { return nil }

func (senses) Ready(context.Context, *feature.Caller) error { return nil }

func (s senses) Learn(_ *feature.Caller, heard, meant string) error {
	desk(s).act(fmt.Sprintf("learn %q for %q", meant, heard))
	return nil
}

func (senses) SoundAlike(a, b string) bool { return a[0] == b[0] }

func (s senses) Cue(_ context.Context, _ *feature.Caller, chime wire.Chime) error {
	s.locked(func() { s.chimes = append(s.chimes, string(chime)) })
	return nil
}

// Say takes each sentence as a clause, and is silent while a person speaks.
func (s senses) Say(ctx context.Context, _ *feature.Caller, text io.Reader, begun func(wire.Clause)) (said wire.Said, err error) {
	var crash chan struct{}
	s.locked(func() { crash = s.crash })
	wait := func(d time.Duration) error {
		for timer := time.After(d); ; {
			var person chan struct{}
			select {
			case <-timer:
			case <-crash:
				return errCrash
			case <-ctx.Done():
				return ctx.Err()
			}
			if s.locked(func() { person = s.person }); person == nil {
				return nil
			}
			timer = time.After(wordTime)
		}
	}
	if err := wait(lag); err != nil {
		return said, err
	}
	for sentences := bufio.NewReader(text); ; {
		sentence, ended := sentences.ReadString('.')
		if ended != nil && !errors.Is(ended, io.EOF) {
			return said, ended
		}
		words := strings.Fields(sentence)
		if len(words) > 0 {
			begun(wire.Clause{Seconds: (time.Duration(len(words))*wordTime + time.Millisecond).Seconds()})
		}
		rest := sentence
		for _, word := range words {
			if err := wait(wordTime); err != nil {
				return said, err
			}
			_, rest, _ = strings.Cut(rest, word)
			said.Reached = said.Heard + len(sentence) - len(rest)
			s.locked(func() { s.words = append(s.words, word) })
		}
		if said.Heard += len(sentence); ended != nil {
			return said, nil
		}
	}
}
