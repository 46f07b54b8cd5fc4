package desktop

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/desktop/macro"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/feature"
)

type recording struct {
	macro.Draft
	name string
	// stop is nil once it has been called.
	stop  func()
	limit *time.Timer
}

// longestRecording ends one that was forgotten, which would go on writing down all that the owner types.
const longestRecording = 30 * time.Minute

func (s *Service) recordingNow() *recording {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.recording
}

func (c call) record(step macro.Step, deed hands.Deed) {
	if r := c.recordingNow(); r != nil {
		r.Add(step, deed)
	}
}

// recorded is report for an act that a macro can repeat.
func (c call) recorded(step macro.Step, deed hands.Deed, err error) (tool.Result, error) {
	if err == nil {
		c.record(step, deed)
	}
	return report(deed, err)
}

func (s *Service) beginRecording(ctx context.Context, c *feature.Caller, name string) (string, error) {
	if _, err := s.shelf.Path(name); err != nil {
		return "", feature.Usagef("%v", err)
	}
	s.starting.Lock()
	defer s.starting.Unlock()
	if old := s.recordingNow(); old != nil {
		return "", feature.Usagef("%s is being recorded; /macro stop saves it, and /macro cancel drops it", old.name)
	}
	at, err := s.seatOf(ctx, c)
	if err != nil {
		return "", err
	}
	r, whose := &recording{name: name, stop: func() { s.leave(at) }}, "the steps that oa takes (this desktop does not show it your own)"
	if recorder, ok := at.display.(screen.Recorder); ok {
		unwatch, err := r.Watch(context.WithoutCancel(ctx), s.eyes(ctx, c, at), recorder, at.wake)
		if err != nil {
			s.leave(at)
			return "", err
		}
		r.stop = func() { unwatch(); s.leave(at) }
		whose = "your clicks and typing outside terminals, and the steps that oa takes"
	}
	r.limit = time.AfterFunc(longestRecording, s.saveUnasked)
	defer s.host.Changed()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recording = r
	return fmt.Sprintf("Recording %s: %s. /macro stop saves it.", name, whose), nil
}

// saveUnasked ends a recording that the owner has not, since what was shown so far is worth more than nothing.
func (s *Service) saveUnasked() {
	if !s.busy() {
		return
	}
	if _, err := s.endRecording(true); err != nil {
		log.Print("desktop: ", err)
	}
}

func (s *Service) endRecording(save bool) (string, error) {
	defer s.host.Changed()
	s.mu.Lock()
	r := s.recording
	s.recording = nil
	s.mu.Unlock()
	if r == nil {
		return "", feature.Usagef("no macro is being recorded; /macro record NAME begins")
	}
	if r.limit.Stop(); r.stop != nil {
		r.stop()
	}
	steps, notes := r.Steps()
	if !save || len(steps) == 0 {
		return strings.Join(append(notes, fmt.Sprintf("Nothing was saved as %s; %d steps had been recorded.", r.name, len(steps))), "\n"), nil
	}
	path, err := s.shelf.Save(r.name, steps)
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		r.stop, s.recording = nil, r
		return "", fmt.Errorf("%w; the steps are kept, and /macro stop tries again", err)
	}
	return strings.Join(append([]string{"Saved as " + path + ":", macro.List(steps)}, notes...), "\n"), nil
}
